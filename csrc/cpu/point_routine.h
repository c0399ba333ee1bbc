/* Runs a pass of only per-pixel work as a routine (cpu/routine.h), where that beats the
 * interpreter: the image is large, and its pixels are read in order. Samples of u8 and u16 then
 * stay narrow for as long as that is exact. */
#ifndef LC_CPU_POINT_ROUTINE_H
#define LC_CPU_POINT_ROUTINE_H

#include "plan/pass.h"

typedef struct lc_point_routine lc_point_routine;

/* Sets *made to NULL if the pass would not gain. False if out of memory. */
bool lc_point_routine_new(const lc_pass *pass, lc_point_routine **made);
void lc_point_routine_free(lc_point_routine *point);

/* Like lc_interpret, but each output's row is in the form of the type that it is stored in. */
const void *const *lc_point_routine_rows(const lc_point_routine *point, int x, int y, int n);

/* Like lc_interpret_into. */
void lc_run_point_routine(const lc_point_routine *point, int x, int y, int n, uint8_t *out);

#endif
