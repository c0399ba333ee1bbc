/* Copying rows between two pitches, on several cores. */
#ifndef LC_BASE_COPY_H
#define LC_BASE_COPY_H

#include <stdbool.h>

#include "base/shape.h"
#include "base/workers.h"

/* Bytes `begin` to `end` of an image as it lies with rows `pitch` apart; byte `begin` is at `data`.
 * A window may start and stop in the middle of a row. */
typedef struct {
    uint8_t *data;
    size_t pitch, begin, end;
} lc_window;

/* The bytes from the first of an image's first row to the last of its last. */
static inline size_t lc_extent(lc_shape shape, size_t pitch)
{
    return (size_t)(shape.height - 1) * pitch + lc_row_size(shape);
}

/* Copies the samples that fall in `window` from `pixels` into it, or else back. */
void lc_copy_window(lc_workers *workers, const lc_pixels *pixels, lc_window window,
                    bool into_window);

#endif
