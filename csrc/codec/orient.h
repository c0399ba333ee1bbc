/* EXIF orientation: a number from 1 to 8 that says how a file's pixels must be flipped and
 * transposed to be upright. 1 means that they already are. */
#ifndef LC_CODEC_ORIENT_H
#define LC_CODEC_ORIENT_H

#include "base/shape.h"

/* What makes stored pixels upright, in this order. */
typedef struct {
    bool flip_x;    /* reverse each row */
    bool flip_y;    /* reverse the order of the rows */
    bool transpose; /* exchange rows and columns */
} lc_upright_steps;

/* Indexed by orientation. */
extern const lc_upright_steps lc_orientations[9];

/* The upright shape of a picture that is stored in `shape`; or, equally, the other way round. */
lc_shape lc_oriented_shape(lc_shape shape, int orientation);

/* Copies pixels that are stored with this orientation, making them upright. */
void lc_orient_pixels(const lc_pixels *stored, int orientation, const lc_pixels *upright);

#endif
