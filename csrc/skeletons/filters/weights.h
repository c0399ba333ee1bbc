#ifndef LC_SKELETONS_FILTERS_WEIGHTS_H
#define LC_SKELETONS_FILTERS_WEIGHTS_H

#include "filters/filter.h"

/* Rounds weights that add up to 1 to floats. A weight too small to matter becomes 0, so that no
 * product of two weights underflows. For LC_DOUBLE_SUM, each weight's rounding error is carried
 * into the next, and the remainder goes to the smallest weight, where floats are most precise. The
 * sum then stays 1, so a flat image stays flat. */
void lc_round_weights(const double *weights, int count, lc_combine combine, float *out);

#endif
