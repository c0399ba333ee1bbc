#include "base/copy.h"

#include <string.h>

enum { TASK_BYTES = 512 << 10 };

typedef struct {
    const lc_pixels *pixels;
    lc_window window;
    bool into_window;
} copy_job;

static void copy_part(void *context, size_t task, int worker)
{
    (void)worker;
    const copy_job *job = context;
    const lc_window *window = &job->window;
    size_t at = window->begin + task * TASK_BYTES, end = LC_MIN(at + TASK_BYTES, window->end);
    size_t row_size = lc_row_size(job->pixels->shape);
    bool same_pitch = window->pitch == row_size && job->pixels->pitch == row_size;

    for (size_t y = at / window->pitch; at < end; at = ++y * window->pitch) {
        size_t x = at - y * window->pitch;
        if (x >= row_size)
            continue;
        size_t size = same_pitch ? end - at : LC_MIN(row_size - x, end - at);
        uint8_t *here = window->data + (at - window->begin);
        uint8_t *there = lc_row(job->pixels, (int)y) + x;
        memcpy(job->into_window ? here : there, job->into_window ? there : here, size);
        if (same_pitch)
            break;
    }
}

void lc_copy_window(lc_workers *workers, const lc_pixels *pixels, lc_window window,
                    bool into_window)
{
    copy_job job = {pixels, window, into_window};
    lc_workers_run(workers, LC_DIV_UP(window.end - window.begin, TASK_BYTES), copy_part, &job);
}
