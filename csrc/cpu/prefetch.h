/* For skeletons that take short pieces of many rows, which the processor does not fetch ahead. */
#ifndef LC_CPU_PREFETCH_H
#define LC_CPU_PREFETCH_H

#include "cpu/job.h"

/* Starts bringing these bytes into the L2 cache. Any address will do, as a prefetch never faults.
 */
static inline void lc_prefetch(uintptr_t first, ptrdiff_t size)
{
    enum { LINE = 64 };
    for (uintptr_t at = first / LINE * LINE; at < first + size; at += LINE)
        __builtin_prefetch((const void *)at, 0, 2);
}

/* Likewise for n pixels from (x, y) of the last stage. */
static inline void lc_prefetch_result(const lc_worker *worker, int x, int y, int n)
{
    const lc_stage *after = &worker->pass->after;
    if (y < after->height && x < after->width)
        lc_prefetch((uintptr_t)lc_result_pixel(worker, x, y),
                    n * after->expr.output_count * lc_types[after->type].size);
}

/* The first image that a stage reads. */
typedef struct {
    lc_source source;
    ptrdiff_t pixel;   /* its bytes */
    int width, height; /* of the stage; 0 if it reads no image whose pixels are adjacent */
} lc_prefetched;

static inline lc_prefetched lc_prefetched_by(const lc_stage *stage)
{
    const lc_load *load = stage->loads;
    if (stage->load_count == 0 || !load->image || load->is_lookup || abs(load->map.dx) > 1)
        return (lc_prefetched){0};
    return (lc_prefetched){lc_load_source(load), (ptrdiff_t)lc_pixel_size(load->image->shape),
                           stage->width, stage->height};
}

/* Prefetches what its stage reads of that image for a rectangle. */
static inline void lc_prefetch_input(const lc_prefetched *image, lc_rect rect)
{
    const lc_source *source = &image->source;
    if (rect.x < 0 || rect.x >= image->width)
        return;
    int left = lc_map_x(source->map, source->map.dx < 0 ? rect.x + rect.width - 1 : rect.x);
    for (int y = LC_MAX(rect.y, 0); y < LC_MIN(rect.y + rect.height, image->height); y++)
        lc_prefetch(source->address + lc_map_y(source->map, y) * source->pitch +
                        left * image->pixel,
                    rect.width * image->pixel);
}

#endif
