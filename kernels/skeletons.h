/* The skeletons, and the numbers that each is given. A skeleton is the part of a pass in which a
 * pixel depends on pixels elsewhere. Each has a kernel here, its launch in csrc/cuda/skeletons and
 * a twin with the same arithmetic in csrc/cpu/skeletons. */
#ifndef LC_KERNELS_SKELETONS_H
#define LC_KERNELS_SKELETONS_H

#include "layout.h"

typedef enum {
    LC_SKELETON_POINT, /* none: the pass is its expressions */
    LC_SKELETON_PAD,
    LC_SKELETON_COUNT
} lc_skeleton_kind;

typedef struct {
    int left, top;
} lc_pad;

typedef struct {
    int kind; /* an lc_skeleton_kind */
    lc_border border;
    union {
        lc_pad pad;
    };
} lc_skeleton;

#endif
