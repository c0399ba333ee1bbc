/* A u8 image under a matrix of integer weights, giving u8. Its params are an lc_fixed_matrix, and
 * its table_source is the weights as int16_t, row by row. Each row has a 0 after it, so that the
 * weights make whole pairs. */
#ifndef LC_SKELETONS_FIXED_MATRIX_H
#define LC_SKELETONS_FIXED_MATRIX_H

#include "fixed/matrix.h"
#include "plan/skeleton.h"

extern const struct lc_cpu_skeleton lc_cpu_matrix;

#endif
