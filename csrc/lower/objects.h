/* The transforms that find and measure objects. */
#ifndef LC_LOWER_OBJECTS_H
#define LC_LOWER_OBJECTS_H

#include "lower/lower.h"
#include "objects/forest.h"
#include "objects/totals.h"

/* The definition of each is an lc_forest_params. The first makes a forest from a u8 mask, as an
 * image with no padding. The second makes labels, or the result of hysteresis, from that. */
extern const lc_transform lc_transform_forest, lc_transform_paint;

/* The definition of each is an lc_totals_params. The first makes a record for each label, from the
 * labels and perhaps an image. The second takes two images of labels, and gives each pixel of the
 * first the area that its label has in the second. */
extern const lc_transform lc_transform_totals, lc_transform_areas;

/* Keeps the bytes of each record that an lc_trim_params names. Only for a card. */
extern const lc_transform lc_transform_trim;

#endif
