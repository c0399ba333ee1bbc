/* The params of the skeletons that pick one sample of a window by its order. They take u8, u16 and
 * i32; f32 goes through them as ints that are in the same order. */
#ifndef LC_KERNELS_RANK_RANK_H
#define LC_KERNELS_RANK_RANK_H

typedef enum { LC_RANK_LEAST, LC_RANK_MEDIAN, LC_RANK_GREATEST } lc_rank;

typedef struct {
    int rank; /* an lc_rank */
    int x_radius, y_radius;
} lc_rank_window;

/* The largest radius that `rank_strip` takes. */
#define LC_RANK_STRIP_RADIUS 15

#endif
