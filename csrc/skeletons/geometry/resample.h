/* What the files of the `resample` and `resample_columns` skeletons share. The table_source of the
 * first is two lc_axis, down and then across. That of the second is only the first of them. */
#ifndef LC_SKELETONS_GEOMETRY_RESAMPLE_H
#define LC_SKELETONS_GEOMETRY_RESAMPLE_H

#include "geometry/resample.h"
#include "skeletons/geometry/axis.h"
#include "skeletons/parts.h"

/* Completes the params that describe the table, and returns its words. `across` is NULL for
 * resample_columns. */
size_t lc_resample_measure(lc_resample *params, const lc_axis_part *down,
                           const lc_axis_part *across);
void lc_resample_recipe(const lc_resample *params, const lc_axis_part *down,
                        const lc_axis_part *across, lc_table_recipe *recipe);

lc_resample_input lc_resample_input_of(const lc_stage *stage);

/* If the vertical filter takes no more registers than this, three blocks fit on an SM. */
#define LC_DOWN_REGISTERS 128

/* Gives the settings of kernels/geometry/resample_down.cuh, for threads that each take `run`
 * columns and load up to `most_batch` rows at once, in up to `most_bytes`. Returns the registers
 * that it needs. */
int lc_configure_down(const lc_pass *pass, int run, int most_batch, int most_bytes,
                      lc_config *config);

extern const lc_cpu_skeleton lc_cpu_resample, lc_cpu_resample_columns;

#endif
