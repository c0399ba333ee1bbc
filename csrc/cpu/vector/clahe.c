#include "cpu/clahe.h"

#include "cpu/interpreter.h"

LC_INLINE void make_curve_of(const lc_clahe *clahe, int levels, const uint32_t *counts,
                             lc_target curves, int tile, int c)
{
    counts += (ptrdiff_t)c * levels;
    unsigned excess = (unsigned)clahe->tile_size[0] * clahe->tile_size[1], kept = 0;
    for (int v = 0; v < levels; v++)
        excess -= LC_MIN(counts[v], clahe->ceiling);
    enum { BATCH = 256 }; /* the running total has a loop to itself, so the others vectorise */
    for (int first = 0; first < levels; first += BATCH) {
        unsigned entries[BATCH];
        for (int i = 0; i < BATCH; i++)
            entries[i] = kept += LC_MIN(counts[first + i], clahe->ceiling);
        for (int i = 0; i < BATCH; i++)
            entries[i] = lc_curve_entry(clahe, levels, first + i, entries[i], excess);
        for (int i = 0; i < BATCH; i++)
            lc_store_curve_entry(clahe, levels, curves.address, curves.pitch, tile,
                                 c * levels + first + i, entries[i]);
    }
}

/* Makes the levels a constant. Stores cannot change the copy of the params, so divisions are done
 * outside the loops. */
static void make_curve(lc_clahe clahe, const uint32_t *counts, lc_target curves, int tile, int c)
{
    if (clahe.levels == 256)
        make_curve_of(&clahe, 256, counts, curves, tile, c);
    else
        make_curve_of(&clahe, 65536, counts, curves, tile, c);
}

static void blend_curves(float *restrict out, const float *samples, const lc_curve_row *row, int c,
                         int n)
{
    const lc_clahe *clahe = row->clahe;
    const float *across = row->weights;
    const int *cells = row->cells;
    float down;
    int cell_y = lc_cell_of(clahe, 1, row->y, &down), index[LC_CHUNK];
    if (clahe->levels == 256) {
        int pitch = (int)row->curves.pitch / 4;
        const uint32_t *table =
            (const uint32_t *)row->curves.address +
            ((ptrdiff_t)cell_y * (clahe->tiles[0] + 1) * pitch + (ptrdiff_t)c * 256);
        for (int i = 0; i < n; i++)
            index[i] = cells[i] * pitch + (int)samples[i];
        unsigned weights = lc_byte_weights(down);
        for (int i = 0; i < n; i++)
            out[i] = lc_blend_bytes(table[index[i]], weights, across[i]);
        return;
    }
    uint16_t corner[4][LC_CHUNK];
    for (int i = 0; i < n; i++)
        index[i] = c * 65536 + (int)samples[i];
    for (int first = 0, end; first < n; first = end) {
        for (end = first + 1; end < n && cells[end] == cells[first];)
            end++;
        for (int k = 0; k < 4; k++) {
            int tile = lc_corner_tile(clahe, cells[first], cell_y, k);
            const uint16_t *table =
                (const uint16_t *)(row->curves.address + tile * row->curves.pitch);
            for (int i = first; i < end; i++)
                corner[k][i] = table[index[i]];
        }
    }
    for (int i = 0; i < n; i++)
        out[i] = lc_blend_corners((float[]){corner[0][i], corner[1][i], corner[2][i], corner[3][i]},
                                  across[i], down);
}

const lc_clahe_loops_table LC_VARIANT(lc_clahe_loops) = {make_curve, blend_curves};
