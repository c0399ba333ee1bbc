/* Adds up the totals of totals.h for each label. With C channels, the stage makes the image and the
 * labels are the step's other input; with none, the stage makes the labels.
 *
 * Traffic  The labels and the image once, or twice for floats.
 * Work     A thread walks down a strip of PIXELS x ROWS, and keeps one label's totals in registers.
 *          When it meets another label, it adds them to the block's hash table in shared memory.
 *          That goes to global memory once for each tile, so even one huge object takes few
 *          atomics there. Labels that find no room in the table go there directly.
 * Launch   Any grid; blocks of THREADS x 1. */
#include "objects/totals.h"
#include "stage/cover.cuh"
#include "stage/stage.cuh"

typedef unsigned long long u64;

constexpr bool FLOATS = PARTS == LC_FLOAT_PARTS;
constexpr int SUMS = LC_SUMS(C, PARTS), MAXIMA = LC_MAXIMA(C, PARTS);
constexpr int SLOTS = THREADS, PROBES = 4;

/* Which totals this phase adds to. */
constexpr int FIRST_SUM = PHASE == 0 ? 0 : LC_SUM_SAMPLES;
constexpr int END_SUM = TALLY ? 1 : FLOATS && PHASE == 0 ? LC_SUM_SAMPLES : SUMS;
constexpr int END_MAXIMUM = TALLY || PHASE == 1 ? 0 : MAXIMA;

/* Within one tile, where 32 bits are enough. The sums of x and y are from the tile's corner. */
struct Totals {
    int sums[SUMS];
    unsigned maxima[MAXIMA];
};
static_assert(PIXELS * ROWS * THREADS <= 1 << 15 && PIXELS <= 4);

struct Tile {
    const lc_target &records;
    int x, y;
};

LC_INLINE u64 *sums_of(const lc_target &records, int label)
{
    return (u64 *)row_address(records.address, records.pitch, label - 1);
}

LC_INLINE unsigned *maxima_of(const lc_target &records, int label)
{
    return (unsigned *)(sums_of(records, label) + SUMS);
}

LC_INLINE void add_to_record(const Tile &tile, int label, const Totals &totals)
{
    if constexpr (TALLY) {
        unsigned *area = (unsigned *)tile.records.address + label;
        if (__ldcg(area) < LC_MAX_TALLY)
            atomicAdd(area, (unsigned)totals.sums[LC_SUM_AREA]);
        return;
    }
#pragma unroll
    for (int i = FIRST_SUM; i < END_SUM; i++) {
        long long corner = i == LC_SUM_X ? tile.x : i == LC_SUM_Y ? tile.y : 0;
        atomicAdd(sums_of(tile.records, label) + i,
                  (u64)(totals.sums[i] + corner * totals.sums[LC_SUM_AREA]));
    }
#pragma unroll
    for (int i = 0; i < END_MAXIMUM; i++)
        atomicMax(maxima_of(tile.records, label) + i, totals.maxima[i]);
}

struct Table {
    int labels[SLOTS]; /* 0 in a free slot */
    int sums[SUMS][SLOTS];
    unsigned maxima[MAXIMA][SLOTS];

    LC_METHOD void clear(int slot)
    {
        labels[slot] = 0;
#pragma unroll
        for (int i = FIRST_SUM; i < END_SUM; i++)
            sums[i][slot] = 0;
#pragma unroll
        for (int i = 0; i < END_MAXIMUM; i++)
            maxima[i][slot] = 0;
    }

    /* -1 if there is no room. */
    LC_METHOD int find(int label)
    {
#pragma unroll 1
        for (unsigned probe = 0; probe < PROBES; probe++) {
            int slot = ((label * 0x9e3779b1u >> 16) + probe) % SLOTS;
            int holder = atomicCAS(labels + slot, 0, label);
            if (holder == 0 || holder == label)
                return slot;
        }
        return -1;
    }

    LC_METHOD void add(const Tile &tile, int label, const Totals &totals)
    {
        int slot = find(label);
        if (slot < 0)
            return add_to_record(tile, label, totals);
#pragma unroll
        for (int i = FIRST_SUM; i < END_SUM; i++)
            atomicAdd(&sums[i][slot], totals.sums[i]);
#pragma unroll
        for (int i = 0; i < END_MAXIMUM; i++)
            atomicMax(&maxima[i][slot], totals.maxima[i]);
    }

    LC_METHOD void pass_on(const Tile &tile, int slot) const
    {
        Totals totals = {};
#pragma unroll
        for (int i = FIRST_SUM; i < END_SUM; i++)
            totals.sums[i] = sums[i][slot];
#pragma unroll
        for (int i = 0; i < END_MAXIMUM; i++)
            totals.maxima[i] = maxima[i][slot];
        if (labels[slot] != 0)
            add_to_record(tile, labels[slot], totals);
    }
};

LC_INLINE void keep_greater(unsigned &maximum, unsigned value)
{
    maximum = max(maximum, value);
}

/* `exponent` is the object's, for summing floats. */
LC_INLINE void add_sample(Totals &totals, int c, Before::Value sample, int exponent)
{
    unsigned *maxima = totals.maxima + LC_MOST_SAMPLES + c * LC_CHANNEL_MAXIMA(PARTS);
    unsigned rank = lc_rank_of_int(FLOATS ? lc_to_rank(sample) : (int)sample);
    if (sample == sample) {
        keep_greater(maxima[LC_LOWEST_RANK], ~rank);
        keep_greater(maxima[LC_HIGHEST_RANK], rank);
    }
    if constexpr (FLOATS)
        keep_greater(maxima[LC_MAGNITUDE], lc_magnitude(sample));
    long long whole = FLOATS ? lc_to_fixed(sample, exponent) : (int)sample;
#pragma unroll
    for (int k = 0; k < PARTS; k++)
        totals.sums[LC_SUM_SAMPLES + c * PARTS + k] +=
            (int)(whole >> 16 * k) & (k + 1 < PARTS ? 0xffff : -1);
}

/* Adds the pixels of a row of the strip at (x, y) that have their bits set in `pixels`. */
LC_INLINE void add_places(Totals &totals, const Tile &tile, int x, int y, unsigned pixels)
{
    int count = __popc(pixels);
    totals.sums[LC_SUM_AREA] += count;
    totals.sums[LC_SUM_X] += count * (x - tile.x) + __popc(pixels & 10) + 2 * __popc(pixels & 12);
    totals.sums[LC_SUM_Y] += count * (y - tile.y);
    keep_greater(totals.maxima[LC_MOST_LEFT], ~(x + __ffs(pixels) - 1));
    keep_greater(totals.maxima[LC_MOST_TOP], ~y);
    keep_greater(totals.maxima[LC_MOST_RIGHT], x + 31 - __clz(pixels));
    totals.maxima[LC_MOST_BOTTOM] = y;
}

/* The loads of one row of a strip. */
struct Row {
    Before::Raw<PIXELS> staged;
    Load<int, 1, PIXELS, 1, false, false> stored;

    LC_METHOD void fetch(const Before &before, const lc_step_args &step, int x, int y)
    {
        before.fetch(staged, x, y);
        if constexpr (C > 0)
            stored.fetch(step.images[0], x, y);
    }
};

LC_INLINE void walk_strip(const Before &before, const lc_step_args &step, int last_label,
                          const Tile &tile, int x, int top, Table &table)
{
    int end = min(top + ROWS, step.border.height), label = 0, exponents[C + 1] = {};
    Totals totals = {};
    Row next;
    next.fetch(before, step, x, top);
#pragma unroll 1
    for (int y = top; y < end; y++) {
        Row row = next;
        next.fetch(before, step, x, min(y + 1, end - 1));
        Before::Value samples[PIXELS * Before::channels];
        before.eval(row.staged, x, y, nullptr, samples);
        int labels[PIXELS];
        unsigned pending = 0;
#pragma unroll
        for (int i = 0; i < PIXELS; i++) {
            labels[i] = C > 0 ? row.stored.at(i, 0) : (int)samples[i];
            pending |= (labels[i] - 1u < last_label && x + i < step.border.width) << i;
        }
        auto having = [&](int wanted) {
            unsigned pixels = 0;
#pragma unroll
            for (int i = 0; i < PIXELS; i++)
                pixels |= (labels[i] == wanted) << i;
            return pixels & pending;
        };

        while (pending != 0) {
            unsigned pixels = having(label);
            if (pixels == 0) {
                if (label != 0)
                    table.add(tile, label, totals);
                totals = {};
#pragma unroll
                for (int i = 0; i < PIXELS; i++)
                    label = pending >> i & 1 ? labels[i] : label;
                pixels = having(label);
#pragma unroll
                for (int c = 0; c < C * PHASE; c++)
                    exponents[c] = lc_exponent(
                        maxima_of(tile.records, label)[LC_MOST_SAMPLES + 3 * c + LC_MAGNITUDE]);
            }
            pending ^= pixels;
            add_places(totals, tile, x, y, pixels);
#pragma unroll
            for (int i = 0; i < PIXELS; i++)
#pragma unroll
                for (int c = 0; c < C; c++)
                    if (pixels >> i & 1)
                        add_sample(totals, c, samples[i * C + c], exponents[c]);
        }
    }
    if (label != 0)
        table.add(tile, label, totals);
}

extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    lucida_totals(const After, const lc_target target, const lc_work_size work, const Before before,
                  const lc_step_args step, const lc_totals_params p)
{
    __shared__ Table table;
    for_each_tile(work, [&](int column, int row) {
        const Tile tile = {target, column * 32 * PIXELS, row * (THREADS / 32) * ROWS};
        table.clear(threadIdx.x);
        __syncthreads();
        int x = tile.x + lane_index() * PIXELS, y = tile.y + threadIdx.x / 32 * ROWS;
        if (x < step.border.width && y < step.border.height)
            walk_strip(before, step, p.labels, tile, x, y, table);
        __syncthreads();
        table.pass_on(tile, threadIdx.x);
    });
}
