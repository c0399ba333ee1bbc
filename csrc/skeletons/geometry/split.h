#ifndef LC_SKELETONS_GEOMETRY_SPLIT_H
#define LC_SKELETONS_GEOMETRY_SPLIT_H

#include "plan/skeleton.h"

extern const lc_skeleton lc_skeleton_split;

#endif
