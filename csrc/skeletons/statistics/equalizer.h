#ifndef LC_SKELETONS_STATISTICS_EQUALIZER_H
#define LC_SKELETONS_STATISTICS_EQUALIZER_H

#include "plan/skeleton.h"

extern const lc_skeleton lc_skeleton_equalizer;

#endif
