#ifndef LC_KERNELS_GEOMETRY_PAD_H
#define LC_KERNELS_GEOMETRY_PAD_H

/* The params of `pad`: where the input lies in the result. */
typedef struct {
    int left, top;
} lc_margin;

#endif
