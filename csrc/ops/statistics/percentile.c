/* Exact percentiles, by radix selection. A histogram of the ranks' top bits says which digit the
 * wanted sample has there. Only samples with that digit go into a histogram of the next bits, and
 * so on. For u8 and u16, the first digit is the whole sample. */
#include "ops/statistics/counts.h"

/* The search for one percentile of one channel. */
typedef struct {
    uint32_t prefix; /* the top `bits` of its rank */
    int bits;
    uint64_t before; /* how many samples with that prefix come before it */
} search;

/* Adds the next digit, from the counts of the samples that have the prefix. */
static void narrow(search *s, const uint64_t *counts, int bits)
{
    uint32_t digit = 0;
    while (digit + 1 < 1u << bits && s->before >= counts[digit])
        s->before -= counts[digit++];
    s->prefix = s->prefix << bits | digit;
    s->bits += bits;
}

/* Starts one channel's searches from its first histogram. False if that is empty. The place of a
 * percentile is rounded as in NumPy. */
static bool begin(search *searches, const double *percents, int count, const uint64_t *counts,
                  int bits)
{
    uint64_t samples = 0;
    for (int i = 0; i < 1 << bits; i++)
        samples += counts[i];
    for (int i = 0; i < count; i++) {
        searches[i].before = (uint64_t)fmax(ceil((double)samples * (percents[i] / 100) - 1), 0);
        narrow(&searches[i], counts, bits);
    }
    return samples > 0;
}

/* Where a prefix is in a channel's list, or LC_PREFIXES. */
static int slot_of(const unsigned *prefixes, uint32_t prefix)
{
    int slot = 0;
    while (slot < LC_PREFIXES && prefixes[slot] != prefix)
        slot++;
    return slot;
}

static lc_counting by_digit(int known_bits, int bits, int prefixes)
{
    lc_counting counting = {LC_BY_DIGIT, prefixes << bits, .shift = 32 - known_bits - bits, bits};
    memset(counting.prefixes, 0xff, sizeof counting.prefixes); /* which no sample has */
    return counting;
}

/* Lists the prefixes of the searches that know so many bits, as far as there is room. False if
 * there are none. */
static bool choose_prefixes(lc_counting *counting, const search *searches, int channels, int count,
                            int known_bits)
{
    bool has_any = false;
    for (int c = 0; c < channels; c++) {
        for (int i = 0, used = 0; i < count && used < LC_PREFIXES; i++) {
            const search *s = &searches[c * count + i];
            if (s->bits == known_bits && slot_of(counting->prefixes[c], s->prefix) == LC_PREFIXES) {
                counting->prefixes[c][used++] = s->prefix;
                has_any = true;
            }
        }
    }
    return has_any;
}

/* Adds `bits` to every search. Each pass over the image serves LC_PREFIXES of each channel. */
static lc_status find_digits(lc_call *call, lc_measured pixels, search *searches, int count,
                             int known_bits, int bits)
{
    int channels = pixels.image->shape.channels;
    for (;;) {
        lc_counting counting = by_digit(known_bits, bits, LC_PREFIXES);
        if (!choose_prefixes(&counting, searches, channels, count, known_bits))
            return LC_OK;
        const uint64_t *counts;
        LC_TRY(lc_count(call, pixels, &counting, &counts));
        for (int i = 0; i < channels * count; i++) {
            int c = i / count, slot = slot_of(counting.prefixes[c], searches[i].prefix);
            if (searches[i].bits == known_bits && slot < LC_PREFIXES)
                narrow(&searches[i], counts + ((c * LC_PREFIXES + slot) << bits), bits);
        }
    }
}

lc_status lc_percentiles(lc_call *call, lc_measured pixels, const double *percents, int count,
                         double *out)
{
    enum { FIRST_BITS = 12, LATER_BITS = 10 };
    lc_shape shape = pixels.image->shape;
    bool is_wide = !lc_types[shape.type].levels, has_samples[LC_MAX_CHANNELS] = {false};
    int bits = is_wide ? FIRST_BITS : 8 * lc_types[shape.type].size;
    lc_counting first = by_digit(0, bits, 1);
    for (int c = 0; c < shape.channels; c++)
        first.prefixes[c][0] = 0;
    const uint64_t *counts;
    LC_TRY(is_wide ? lc_count(call, pixels, &first, &counts)
                   : lc_count_values(call, pixels, &counts));
    search *searches = lc_scratch(call, (size_t)shape.channels * count, sizeof *searches);
    if (!searches)
        return call->err->status;
    for (ptrdiff_t c = 0; c < shape.channels; c++)
        has_samples[c] = begin(searches + c * count, percents, count, counts + (c << bits), bits);
    for (; is_wide && bits < 32; bits += LATER_BITS)
        LC_TRY(find_digits(call, pixels, searches, count, bits, LATER_BITS));
    for (int i = 0; i < shape.channels * count; i++)
        out[i] = has_samples[i / count] ? lc_sample_of_rank(searches[i].prefix, shape.type) : NAN;
    return LC_OK;
}
