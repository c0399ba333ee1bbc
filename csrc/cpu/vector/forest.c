#include "cpu/forest.h"

#include "cpu/vector/lanes.h"

/* A bit for each of 32 samples that is above `level`, which is from -1 to 255. */
LC_INLINE unsigned bits_above(const uint8_t *samples, int level)
{
#ifdef LC_BUILD_V3
    __m256i excess = _mm256_subs_epu8(_mm256_loadu_si256((const __m256i *)samples),
                                      _mm256_set1_epi8((char)level));
    unsigned rest = _mm256_movemask_epi8(_mm256_cmpeq_epi8(excess, _mm256_setzero_si256()));
    return level < 0 ? ~0u : ~rest;
#else
    unsigned bits = 0;
    for (int i = 0; i < 32; i++)
        bits |= (unsigned)(samples[i] > level) << i;
    return bits;
#endif
}

/* Whether a word has enough runs for a special case to repay its branch. */
LC_INLINE bool has_many_runs(unsigned bits)
{
    return lc_count_bits(lc_run_starts(bits)) > 3;
}

/* Does what lc_plant_runs and lc_unite_down do. One thread has the whole band, so a run can start
 * with its neighbour's parent, and most other contacts then turn out to need no union. */
LC_INLINE void join_above(lc_parents parents, unsigned word, const lc_forest_params *p,
                          unsigned bits, unsigned strong, unsigned above)
{
    unsigned *own = parents.planes + word;
    unsigned contacts = lc_contacts(bits, above, p->diagonal), id = 16 * word;
    const unsigned *over = above ? own - p->across : own;
    if (has_many_runs(bits) && bits == above && !strong) { /* each run touches only its twin */
        for (int slot = 0; slot < lc_count_bits(lc_run_starts(bits)); slot++)
            own[slot * parents.stride] = over[slot * parents.stride];
        return;
    }
    for (unsigned starts = lc_run_starts(bits), *link = own; starts != 0; link += parents.stride) {
        unsigned span = lc_first_span(starts), touching = contacts & span;
        unsigned slot = touching ? lc_slot_at(above, touching) : 0;
        unsigned inherited = over[slot * parents.stride];
        *link = strong & span ? LC_SEED : touching ? inherited : id;
        contacts ^= strong & span ? 0 : touching & -touching;
        starts &= starts - 1, id++;
    }
    for (; contacts != 0; contacts &= contacts - 1) {
        unsigned *link = own + lc_slot_at(bits, contacts) * parents.stride;
        unsigned other = over[lc_slot_at(above, contacts) * parents.stride];
        if (*link != other)
            *link = lc_unite(parents, *link, other);
    }
}

static void add_pixels(const lc_forest *whole, const lc_forest_params *params,
                       const uint8_t *samples, int x, int y, int n, bool has_above)
{
    const lc_forest forest = *whole;
    const lc_forest_params p = *params;
    unsigned word = y * p.across + x / 32, left = x > 0 ? forest.bits[word - 1] : 0;
    unsigned above_left = x > 0 && has_above ? forest.bits[word - 1 - p.across] : 0;
    for (int i = 0; i < n; i += 32, word++) {
        unsigned bits = bits_above(samples + i, p.low) & ~0u >> LC_MAX(i + 32 - n, 0);
        unsigned strong = p.is_numbered ? 0 : bits & bits_above(samples + i, p.high);
        unsigned above = has_above ? forest.bits[word - p.across] : 0;
        forest.bits[word] = bits;
        if (bits != 0)
            join_above(forest.parents, word, &p, bits, strong, above);
        lc_unite_across(forest.parents, word, p.across, left, bits, above_left, above, p.diagonal);
        left = bits, above_left = above;
    }
}

/* A parent comes before its child, so one sweep is enough. */
static void flatten(const lc_forest *whole, unsigned first, int count)
{
    const lc_forest forest = *whole;
    for (unsigned word = first; word < first + count; word++) {
        unsigned roots = 0, *link = forest.parents.planes + word;
        int runs = lc_count_bits(lc_run_starts(forest.bits[word]));
        for (int slot = 0; slot < runs; slot++, link += forest.parents.stride) {
            roots |= (unsigned)(*link == 16 * word + slot) << slot;
            if (*link != LC_SEED)
                *link = *lc_parent_of(forest.parents, *link);
        }
        forest.roots[word] = roots;
    }
}

/* Clears those of 32 pixels whose bit is not set. */
LC_INLINE void keep_pixels(unsigned *pixels, unsigned bits)
{
    static const unsigned eight_bits[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    for (int first = 0; first < 32; first += 8, bits >>= 8)
        for (int i = 0; i < 8; i++)
            pixels[first + i] &= -(unsigned)((bits & eight_bits[i]) != 0);
}

LC_INLINE void fill(unsigned *pixels, int n, unsigned value)
{
    for (int i = 0; i < n; i++)
        pixels[i] = value;
}

LC_INLINE bool has_run_of_8(unsigned bits)
{
    bits &= bits >> 1, bits &= bits >> 2;
    return (bits & bits >> 4) != 0;
}

/* Each label is written from its run's start onwards, whatever the run's length, which needs no
 * branch. The next run overwrites the excess. */
static void paint_labels(const lc_forest *whole, unsigned first, int count, void *out)
{
    const lc_forest forest = *whole;
    unsigned *labels = out, last = LC_SEED, number = 0;
    for (int i = 0; i < count; i++) {
        const unsigned *link = forest.parents.planes + first + i;
        unsigned bits = forest.bits[first + i], starts = lc_run_starts(bits);
        bool are_short = has_many_runs(bits) && !has_run_of_8(bits);
        for (; are_short && starts != 0; starts &= starts - 1, link += forest.parents.stride) {
            unsigned grandparent = *lc_parent_of(forest.parents, *link); /* nearly always a root */
            if (grandparent != last)
                number = lc_number_of(forest, lc_root_of(forest, last = grandparent));
            fill(labels + 32 * i + __builtin_ctz(starts), 8, number);
        }
        for (; starts != 0; starts &= starts - 1, link += forest.parents.stride) {
            if (*link != last)
                number = lc_number_of(forest, lc_root_of(forest, last = *link));
            fill(labels + 32 * i + __builtin_ctz(starts), 32, number);
        }
    }
    for (int i = 0; i < count; i++)
        keep_pixels(labels + 32 * i, forest.bits[first + i]);
}

static void paint_bytes(const lc_forest *forest, unsigned first, int count, void *out)
{
    const uint64_t ones = 0x0101010101010101;
    for (int i = 0; i < count; i++) {
        unsigned kept = lc_seeded_bits(*forest, first + i);
        for (int k = 0; k < 4; k++, kept >>= 8) {
            uint64_t spread = (kept & 255) * ones & 0x8040201008040201; /* bit j, in byte j */
            uint64_t bytes = ((spread + 127 * ones) >> 7 & ones) * 255;
            memcpy((uint8_t *)out + 32 * i + 8 * k, &bytes, sizeof bytes);
        }
    }
}

static void paint_floats(const lc_forest *forest, unsigned first, int count, void *out)
{
    for (int i = 0; i < count; i++) {
        fill((unsigned *)out + 32 * i, 32, lc_bits(255));
        keep_pixels((unsigned *)out + 32 * i, lc_seeded_bits(*forest, first + i));
    }
}

const lc_forest_loops LC_VARIANT(lc_forest_loops) = {add_pixels, flatten, paint_labels, paint_bytes,
                                                     paint_floats};
