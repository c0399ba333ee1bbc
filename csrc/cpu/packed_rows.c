#include "cpu/packed_rows.h"

lc_packed_rows lc_packed_rows_of(const lc_worker *worker)
{
    const lc_stage *input = worker->input;
    lc_packed_rows rows = {worker, worker->channels * lc_types[input->type].size,
                           lc_stage_is_verbatim(input), lc_stage_is_verbatim(&worker->pass->after)};
    if (rows.verbatim_input && !worker->earlier)
        rows.source = lc_load_source(input->loads);
    const void *planes[LC_MAX_CHANNELS];
    for (int c = 0; c < LC_MAX_CHANNELS; c++)
        planes[c] = &worker->step.border.value[c];
    worker->loops->store[input->type](rows.constant, planes, worker->channels, 1);
    return rows;
}

static void repeat_pixel(const uint8_t *pixel, int size, int n, uint8_t *out)
{
    if (n > 0)
        memcpy(out, pixel, size);
    for (int done = size; done < n * size; done *= 2)
        memcpy(out + done, out, LC_MIN(done, n * size - done));
}

void lc_fill_border(const lc_packed_rows *rows, int n, uint8_t *out)
{
    repeat_pixel(rows->constant, rows->pixel_size, n, out);
}

const uint8_t *lc_read_packed(const lc_packed_rows *rows, int x, int y, int n, uint8_t *buffer)
{
    const lc_border *border = &rows->worker->step.border;
    const lc_source *source = &rows->source;
    int row = lc_border_index(border->mode, y, border->height), size = rows->pixel_size;
    bool is_constant = border->mode == LC_CONSTANT;
    /* Pixels `first` to `end` (exclusive) of the n are inside the image. */
    int first = lc_iclamp(-x, 0, n);
    int end = is_constant && row != y ? first : lc_iclamp(border->width - x, first, n);
    if (end - first == n && rows->verbatim_input)
        return (const uint8_t *)(source->address + lc_map_y(source->map, row) * source->pitch) +
               (size_t)lc_map_x(source->map, x) * size;

    if (first < end)
        lc_interpret_into(rows->worker->before, x + first, row, end - first, buffer + first * size);
    if (is_constant || (border->mode == LC_REPLICATE && first < end)) {
        uint8_t *right = buffer + end * size;
        repeat_pixel(is_constant ? rows->constant : buffer + first * size, size, first, buffer);
        repeat_pixel(is_constant ? rows->constant : right - size, size, n - end, right);
        return buffer;
    }
    for (int i = first > 0 ? 0 : end; i < n; i = i + 1 == first ? end : i + 1) {
        int from = lc_border_index(border->mode, x + i, border->width) - x;
        if (from >= first && from < end)
            memcpy(buffer + i * size, buffer + from * size, size);
        else
            lc_interpret_into(rows->worker->before, x + from, row, 1, buffer + i * size);
    }
    return buffer;
}

/* A plane for each channel of up to LC_CHUNK pixels. */
typedef struct {
    _Alignas(64) lc_word words[LC_MAX_CHANNELS][LC_CHUNK];
    void *planes[LC_MAX_CHANNELS];
} chunk;

/* Unpacks n of the pixels that a worker's skeleton has made, from number `first`. */
static const void *const *unpack(chunk *to, const lc_worker *maker, const uint8_t *made, int first,
                                 int n)
{
    lc_type type = maker->input->type;
    for (int c = 0; c < LC_MAX_CHANNELS; c++)
        to->planes[c] = to->words[c];
    maker->loops->load[type][maker->channels - 1](
        to->planes, made + first * maker->channels * lc_types[type].size, 1, n);
    return (const void *const *)to->planes;
}

void lc_run_between(const lc_packed_rows *rows, int x, int y, int n, const uint8_t *made,
                    uint8_t *out)
{
    const lc_worker *worker = rows->worker;
    chunk unpacked;
    for (int done = 0; done < n; done += LC_CHUNK) {
        int count = LC_MIN(n - done, LC_CHUNK);
        const void *const *planes =
            lc_interpret(worker->before, x + done, y, count,
                         unpack(&unpacked, worker->earlier, made, done, count));
        worker->loops->store[worker->input->type](out + done * rows->pixel_size, planes,
                                                  worker->channels, count);
    }
}

void lc_store_packed(const lc_packed_rows *rows, int x, int y, int n, const uint8_t *results)
{
    chunk unpacked;
    for (int done = 0; !rows->verbatim_result && done < n; done += LC_CHUNK) {
        int count = LC_MIN(n - done, LC_CHUNK);
        lc_store_result(rows->worker, x + done, y, count,
                        unpack(&unpacked, rows->worker, results, done, count));
    }
}
