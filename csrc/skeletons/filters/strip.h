/* The launch of kernels in which a warp slides down a strip: see kernels/filters/strip.cuh. */
#ifndef LC_SKELETONS_FILTERS_STRIP_H
#define LC_SKELETONS_FILTERS_STRIP_H

#include "skeletons/parts.h"

/* What a kernel's window costs. */
typedef struct {
    int x_radius;
    int rows;         /* held in registers, working space included */
    int instructions; /* for each sample */
    int run_bytes;    /* the most that a lane should take of each row */
    /* The most rows in a band: longer bands overlap less, and shorter ones balance better. */
    int band;
    bool in_pairs; /* unroll by two rows, because the window needs it or to save register moves */
    bool has_interior; /* the kernel gives slide_window one, and takes the setting TWO_LOOPS */
} lc_strip_window;

/* The pixels that a lane takes of each row: the most that keep within the limits, or else the
 * fewest that the kernel can work with. */
int lc_strip_pixels(const lc_pass *pass, const lc_strip_window *window, const lc_limits *limits);

/* Whether a lane with so many pixels keeps within the device's registers, and its
 * loop stays short. */
bool lc_strip_fits(const lc_pass *pass, const lc_strip_window *window, const lc_limits *limits,
                   int pixels);

lc_status lc_configure_strip(const lc_pass *pass, const lc_card *card,
                             const lc_strip_window *window, lc_config *config, lc_error *err);

#endif
