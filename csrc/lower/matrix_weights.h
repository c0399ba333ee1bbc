/* Turning a matrix into 16-bit integers, for a u8 image and a u8 result. */
#ifndef LC_LOWER_MATRIX_WEIGHTS_H
#define LC_LOWER_MATRIX_WEIGHTS_H

#include "fixed/matrix.h"
#include "lower/filters.h"

/* Fills `weights`, whose rows are one longer than the matrix's, and the fields of `fixed` that both
 * back ends use. False if some image could then give a result that is more than 1 from the
 * definition. The matrix must be within the limits of fixed/matrix.h. */
bool lc_round_matrix(const lc_convolution *matrix, int16_t *weights, lc_fixed_matrix *fixed);

#endif
