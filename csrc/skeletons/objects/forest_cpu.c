/* Building a forest on the CPU, in the phases of kernels/objects/forest.cuh. A tile is a band of
 * whole rows, so the only seams are between bands. */
#include "skeletons/objects/objects.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

static lc_forest forest_of(const lc_worker *worker)
{
    return lc_forest_at(worker->target.address, worker->params);
}

static lc_tiling bands(const lc_pass *pass)
{
    const lc_forest_params *p = lc_pass_params(pass);
    return (lc_tiling){p->width, LC_MAX(16, LC_DIV_UP(4 * LC_GROUP_WORDS, p->across))};
}

/* A bit for each of 32 samples that is above `level`, which is from -1 to 255. */
static inline unsigned bits_above(const uint8_t *samples, int level)
{
    unsigned bits = 0;
#ifdef __SSE2__
    for (int i = 0; i < 32; i += 16) {
        __m128i excess = _mm_subs_epu8(_mm_loadu_si128((const __m128i *)(samples + i)),
                                       _mm_set1_epi8((char)level));
        bits |= (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(excess, _mm_setzero_si128())) << i;
    }
    return level < 0 ? ~0u : ~bits;
#else
    for (int i = 0; i < 32; i++)
        bits |= (unsigned)(samples[i] > level) << i;
    return bits;
#endif
}

static void label_row(const lc_worker *worker, lc_forest forest, int y, bool has_above)
{
    enum { PIECE = 8 * LC_CHUNK };
    const lc_forest_params p = *(const lc_forest_params *)worker->params;
    uint8_t samples[PIECE];
    unsigned word = (unsigned)y * p.across, left = 0, above_left = 0;
    for (int x = 0; x < p.width; x += PIECE) {
        int n = LC_MIN(p.width - x, PIECE);
        lc_interpret_into(worker->before, x, y, n, samples);
        memset(samples + n, 0, -n & 31);
        for (int i = 0; i < n; i += 32, word++) {
            unsigned bits = bits_above(samples + i, p.low) & ~0u >> LC_MAX(i + 32 - n, 0);
            unsigned above = has_above ? forest.bits[word - p.across] : 0;
            forest.bits[word] = bits;
            if (bits != 0) {
                unsigned strong = p.is_numbered ? 0 : bits & bits_above(samples + i, p.high);
                unsigned contacts = lc_plant_runs(forest.parents, word, p.across, bits, strong,
                                                  above, lc_contacts(bits, above, p.diagonal));
                lc_unite_down(forest.parents, word, p.across, bits, above, contacts);
            }
            lc_unite_across(forest.parents, word, p.across, left, bits, above_left, above,
                            p.diagonal);
            left = bits, above_left = above;
        }
    }
}

/* A parent comes before its child, so one sweep points every run at its root. */
static void label_band(const lc_worker *worker, lc_rect band)
{
    const lc_forest_params *p = worker->params;
    lc_forest forest = forest_of(worker);
    for (int y = band.y; y < band.y + band.height; y++)
        label_row(worker, forest, y, y > band.y);
    for (int word = band.y * p->across, end = word + band.height * p->across; word < end; word++) {
        unsigned roots = 0, id = 16u * word;
        for (unsigned rest = lc_run_starts(forest.bits[word]); rest != 0; rest &= rest - 1, id++) {
            unsigned *parent = lc_parent_of(forest.parents, id);
            roots |= (unsigned)(*parent == id) << id % 16;
            if (*parent != LC_SEED)
                *parent = *lc_parent_of(forest.parents, *parent);
        }
        forest.roots[word] = roots;
    }
}

static void join_to_band_above(const lc_worker *worker, lc_rect band)
{
    const lc_forest_params *p = worker->params;
    lc_forest forest = forest_of(worker);
    unsigned left = 0, above_left = 0;
    for (int word = band.y * p->across, end = word + p->across; band.y > 0 && word < end; word++) {
        unsigned bits = forest.bits[word], above = forest.bits[word - p->across];
        lc_unite_down(forest.parents, word, p->across, bits, above,
                      lc_contacts(bits, above, p->diagonal));
        lc_unite_across(forest.parents, word, p->across, left, bits, above_left, above,
                        p->diagonal);
        left = bits, above_left = above;
    }
}

/* Takes the groups that start in the band. */
static void count_roots(const lc_worker *worker, lc_rect band)
{
    const lc_forest_params *p = worker->params;
    lc_forest forest = forest_of(worker);
    int end = LC_DIV_UP((band.y + band.height) * p->across, LC_GROUP_WORDS);
    for (int group = LC_DIV_UP(band.y * p->across, LC_GROUP_WORDS); group < end; group++) {
        unsigned count = 0;
        int first = group * LC_GROUP_WORDS, last = LC_MIN(first + LC_GROUP_WORDS, p->words);
        for (int word = first; word < last; word++) {
            if (forest.roots[word] == 0)
                continue;
            unsigned roots = lc_settle_roots(forest, word);
            forest.roots[word] = count << 16 | roots;
            count += lc_count_bits(roots);
        }
        forest.group_counts[group] = count;
    }
}

static lc_tiling one_tile(const lc_pass *pass)
{
    return (lc_tiling){lc_pass_work(pass)->width, lc_pass_work(pass)->height};
}

static void add_up_groups(const lc_worker *worker, lc_rect whole)
{
    (void)whole;
    lc_forest forest = forest_of(worker);
    *forest.count = 0;
    for (int group = 0; group < lc_forest_groups(worker->params); group++) {
        unsigned own = forest.group_counts[group];
        forest.group_counts[group] = *forest.count;
        *forest.count += own;
    }
}

const lc_cpu_skeleton lc_forest_on_cpu[] = {{bands, label_band},
                                            {bands, join_to_band_above},
                                            {bands, count_roots},
                                            {one_tile, add_up_groups}};
