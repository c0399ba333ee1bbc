#ifndef LC_SKELETONS_FILTERS_BOX_H
#define LC_SKELETONS_FILTERS_BOX_H

#include "plan/skeleton.h"

extern const lc_skeleton lc_skeleton_box_columns; /* running sums down the columns */
extern const lc_skeleton lc_skeleton_box_rows;    /* running sums of those along the rows */

#endif
