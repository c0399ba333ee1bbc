/* The loops are written so that the compiler vectorises them, once their switches are constants. */
#include "cpu/measure.h"

#include "cpu/interpreter.h"
#include "cpu/vector/lanes.h"

LC_INLINE unsigned rank_of(unsigned bits, lc_type type)
{
    return lc_rank_of(bits, lc_types[type].size, lc_types[type].is_float);
}

/* All ones if sample i counts, and otherwise 0. */
LC_INLINE unsigned counted(const lc_word *mask, lc_type type, int i)
{
    return !mask ? ~0u : -(unsigned)((type == LC_I32 ? mask[i] : mask[i] << 1) != 0);
}

LC_INLINE unsigned unless_nan(unsigned bits, lc_type type)
{
    return -(unsigned)(!lc_types[type].is_float || (bits & 0x7fffffff) <= 0x7f800000);
}

LC_INLINE void take_ranks_of(lc_raw_stats *stats, const lc_word *samples, const lc_word *mask,
                             lc_type type, int n, uint64_t place)
{
    unsigned extreme[2] = {0}, count = 0, small_sum = 0, small_squares = 0;
    uint64_t sum = 0, squares = 0, high_squares = 0;
    for (int i = 0; i < n; i++) {
        unsigned kept = counted(mask, type, i) & unless_nan(samples[i], type);
        unsigned rank = rank_of(samples[i], type) & kept;
        extreme[0] = LC_MAX(extreme[0], ~rank & kept);
        extreme[1] = LC_MAX(extreme[1], rank);
        count -= kept;
        small_sum += rank;
        small_squares += rank * rank;
        sum += rank;
        squares += (unsigned)(rank * rank);
        high_squares += (uint64_t)rank * rank >> 32;
    }
    for (int which = 0; count > 0 && which < 2; which++) {
        if (stats->place[which] && extreme[which] <= stats->extreme[which])
            continue;
        unsigned wanted = which ? extreme[1] : ~extreme[0], first = n;
        for (int i = 0; i < n; i++) {
            unsigned matches = -(unsigned)(rank_of(samples[i], type) == wanted);
            first = LC_MIN(first, i | ~(matches & counted(mask, type, i)));
        }
        lc_merge_extreme(stats, which, extreme[which], place + first);
    }
    if (lc_types[type].is_float)
        return;
    stats->count += count;
    lc_add_wide(stats->whole.sum, type == LC_I32 ? sum : small_sum, 0);
    lc_add_wide(stats->whole.squares, type == LC_U8 ? small_squares : squares, 0);
    if (type == LC_I32)
        lc_add_wide(stats->whole.squares, high_squares << 32, high_squares >> 32);
}

/* Makes the type a constant. */
LC_INLINE void take_ranks_by_type(lc_raw_stats *stats, const lc_word *samples, const lc_word *mask,
                                  lc_type type, int n, uint64_t place)
{
    switch (type) {
    case LC_U8: take_ranks_of(stats, samples, mask, LC_U8, n, place); break;
    case LC_U16: take_ranks_of(stats, samples, mask, LC_U16, n, place); break;
    case LC_I32: take_ranks_of(stats, samples, mask, LC_I32, n, place); break;
    default: take_ranks_of(stats, samples, mask, LC_F32, n, place);
    }
}

static void take_ranks(lc_raw_stats *stats, const lc_word *samples, const lc_word *mask,
                       lc_type type, int n, uint64_t place)
{
    if (mask)
        take_ranks_by_type(stats, samples, mask, type, n, place);
    else
        take_ranks_by_type(stats, samples, NULL, type, n, place);
}

/* 255 if byte i counts, and otherwise 0. */
LC_INLINE uint8_t counted_byte(const uint8_t *mask, int i)
{
    return !mask || mask[i] != 0 ? 255 : 0;
}

/* The first byte that counts and is `wanted`. There must be one. */
LC_INLINE int find_byte(const uint8_t *samples, const uint8_t *mask, int n, uint8_t wanted)
{
    enum { BLOCK = 64 };
    int first = 0;
    for (; first + BLOCK < n; first += BLOCK) {
        uint8_t found = 0;
        for (int i = 0; i < BLOCK; i++)
            found |= (samples[first + i] == wanted) & counted_byte(mask, first + i);
        if (found)
            break;
    }
    while (samples[first] != wanted || !counted_byte(mask, first))
        first++;
    return first;
}

LC_INLINE void take_bytes_of(lc_raw_stats *stats, const uint8_t *samples, const uint8_t *mask,
                             int n, uint64_t place)
{
    uint8_t least = 255, greatest = 0;
    unsigned count = 0, sum = 0, squares = 0;
    int i = 0;
#ifdef LC_BUILD_V3
    typedef uint8_t bytes __attribute__((vector_size(32)));
    const __m256i zero = {0};
    __m256i low = ~zero, high = zero, hidden_sums = zero, sums = zero, pairs = zero;
    for (; i + 32 <= n; i += 32) {
        __m256i own = _mm256_loadu_si256((const __m256i *)(samples + i)), hidden = zero;
        if (mask)
            hidden = _mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)(mask + i)), zero);
        low = _mm256_min_epu8(low, own | hidden);
        own &= ~hidden;
        high = _mm256_max_epu8(high, own);
        hidden_sums += _mm256_sad_epu8(hidden, zero);
        sums += _mm256_sad_epu8(own, zero);
        __m256i even = own & _mm256_set1_epi16(255), odd = _mm256_srli_epi16(own, 8);
        pairs += _mm256_madd_epi16(even, even) + _mm256_madd_epi16(odd, odd); /* none carries */
    }
    count = i;
    for (int k = 0; k < 4; k++) {
        count -= (unsigned)hidden_sums[k] / 255;
        sum += sums[k];
        squares += pairs[k] + (pairs[k] >> 32);
    }
    for (int k = 0; k < 32; k++) {
        least = LC_MIN(least, ((bytes)low)[k]);
        greatest = LC_MAX(greatest, ((bytes)high)[k]);
    }
#endif
    for (; i < n; i++) {
        uint8_t kept = counted_byte(mask, i), or_zero = samples[i] & kept;
        least = LC_MIN(least, (uint8_t)(samples[i] | ~kept));
        greatest = LC_MAX(greatest, or_zero);
        count += kept & 1;
        sum += or_zero;
        squares += or_zero * or_zero;
    }
    for (int which = 0; count > 0 && which < 2; which++) {
        unsigned extreme = which ? greatest : ~(unsigned)least;
        if (!stats->place[which] || extreme > stats->extreme[which])
            lc_merge_extreme(stats, which, extreme,
                             place + find_byte(samples, mask, n, which ? greatest : least));
    }
    stats->count += count;
    lc_add_wide(stats->whole.sum, sum, 0);
    lc_add_wide(stats->whole.squares, squares, 0);
}

static void take_bytes(lc_raw_stats *stats, const uint8_t *samples, const uint8_t *mask, int n,
                       uint64_t place)
{
    if (mask)
        take_bytes_of(stats, samples, mask, n, place);
    else
        take_bytes_of(stats, samples, NULL, n, place);
}

LC_INLINE void take_run(lc_raw_stats *to, const float *samples, const float *mask, int n)
{
    lc_raw_stats lane = {.count = to->count, .real = to->real};
    for (int i = n - 1; lane.count == 0 && i >= 0; i--)
        if (!mask || mask[i] != 0)
            lane.real.pivot = samples[i];
    for (int i = 0; i < n; i++) {
        if (!mask || mask[i] != 0) {
            lc_add_real(&lane, samples[i]);
            lane.count++;
        }
    }
    to->count = lane.count;
    to->real = lane.real;
}

static void take_reals(lc_raw_stats *lanes, const float *samples, const float *mask, int run, int n)
{
    int first = 0;
    for (; !mask && run == LC_FLOAT_RUN(1) && first + run <= n; first += run)
        take_run(lanes++, samples + first, NULL, LC_FLOAT_RUN(1));
    for (; !mask && run == LC_FLOAT_RUN(2) && first + run <= n; first += run)
        take_run(lanes++, samples + first, NULL, LC_FLOAT_RUN(2));
    for (; first < n; first += run)
        take_run(lanes++, samples + first, mask ? mask + first : NULL, LC_MIN(run, n - first));
}

LC_INLINE void pick_by(unsigned *restrict out, const lc_word *samples, lc_counting counting,
                       int method, bool is_float, int c, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = lc_counter_of(&counting, method, is_float, c, samples[i]);
}

static void pick_counters(unsigned *out, const lc_word *samples, const lc_word *mask, lc_type type,
                          const lc_counting *counting, int c, int n)
{
    bool is_float = lc_types[type].is_float, by_bin = counting->method == LC_BY_BIN;
    if (by_bin && is_float)
        pick_by(out, samples, *counting, LC_BY_BIN, true, c, n);
    else if (by_bin)
        pick_by(out, samples, *counting, LC_BY_BIN, false, c, n);
    else if (is_float)
        pick_by(out, samples, *counting, LC_BY_DIGIT, true, c, n);
    else
        pick_by(out, samples, *counting, LC_BY_DIGIT, false, c, n);
    for (int i = 0; mask && i < n; i++)
        out[i] |= ~counted(mask, type, i);
}

LC_INLINE double value_of(unsigned bits, lc_type type)
{
    return lc_types[type].computes_as_int ? (double)(int)bits : lc_float(bits);
}

/* The least or the greatest sample, found by rank; NaN if they all are. */
LC_INLINE double extreme_of(const lc_word *samples, lc_type type, bool least, int n)
{
    unsigned flip = least ? ~0u : 0, best = 0;
    for (int i = 0; i < n; i++)
        best = LC_MAX(best, (lc_rank_of(samples[i], 4, type != LC_I32) ^ flip) &
                                unless_nan(samples[i], type));
    int rank = (int)(best ^ flip ^ LC_RANK_BIAS);
    return type == LC_I32 ? (double)rank : lc_from_rank(rank);
}

LC_INLINE void add_along_of(double *lanes, const lc_word *samples, lc_type type, int how, int n)
{
    if (how >= LC_LEAST) {
        lanes[0] = lc_combine(how, lanes[0], extreme_of(samples, type, how == LC_LEAST, n));
    } else if (type == LC_F32) {
        enum { TURN = 32 * LC_PROJECT_RUN };
        int i = 0;
        for (; i + TURN <= n; i += TURN)
            for (int lane = 0; lane < 32; lane++)
                for (int k = 0; k < LC_PROJECT_RUN; k++)
                    lanes[lane] += lc_float(samples[i + lane * LC_PROJECT_RUN + k]);
        for (; i < n; i++)
            lanes[i % TURN / LC_PROJECT_RUN] += lc_float(samples[i]);
    } else {
        int64_t sum = 0;
        for (int i = 0; i < n; i++)
            sum += (int)samples[i];
        lanes[0] += (double)sum;
    }
}

static void add_along(double *lanes, const lc_word *samples, lc_type type, int how, int n)
{
    if (type == LC_I32)
        add_along_of(lanes, samples, LC_I32, how, n);
    else
        add_along_of(lanes, samples, LC_F32, how, n);
}

LC_INLINE void add_each_of(double *restrict totals, const lc_word *samples, lc_type type, int how,
                           int n)
{
    for (int i = 0; how < LC_LEAST && i < n; i++)
        totals[i] += value_of(samples[i], type);
    for (int i = 0; how == LC_LEAST && i < n; i++)
        totals[i] = lc_combine(LC_LEAST, totals[i], value_of(samples[i], type));
    for (int i = 0; how == LC_GREATEST && i < n; i++)
        totals[i] = lc_combine(LC_GREATEST, totals[i], value_of(samples[i], type));
}

static void add_each(double *totals, const lc_word *samples, lc_type type, int how, int n)
{
    if (lc_types[type].computes_as_int)
        add_each_of(totals, samples, LC_I32, how, n);
    else
        add_each_of(totals, samples, LC_F32, how, n);
}

LC_INLINE uint32_t combine_whole(int how, uint32_t a, uint32_t b)
{
    return how < LC_LEAST ? a + b : how == LC_LEAST ? LC_MIN(a, b) : LC_MAX(a, b);
}

LC_INLINE void add_runs(uint32_t *restrict totals, const uint8_t *const *runs, int count,
                        bool is_u8, int how, int n)
{
    for (int i = 0; i < n; i++) {
        uint32_t own = is_u8 ? runs[0][i] : ((const uint16_t *)runs[0])[i];
        for (int k = 1; k < count; k++)
            own = combine_whole(how, own, is_u8 ? runs[k][i] : ((const uint16_t *)runs[k])[i]);
        totals[i] = combine_whole(how, totals[i], own);
    }
}

/* Makes the count and the type constants. */
LC_INLINE void add_packed_by(uint32_t *totals, const uint8_t *const *runs, int count, lc_type type,
                             int how, int n)
{
    if (count == LC_PACKED_RUNS && type == LC_U8)
        add_runs(totals, runs, LC_PACKED_RUNS, true, how, n);
    else if (count == LC_PACKED_RUNS)
        add_runs(totals, runs, LC_PACKED_RUNS, false, how, n);
    for (int k = 0; count < LC_PACKED_RUNS && k < count; k++) {
        if (type == LC_U8)
            add_runs(totals, runs + k, 1, true, how, n);
        else
            add_runs(totals, runs + k, 1, false, how, n);
    }
}

static void add_packed(uint32_t *totals, const uint8_t *const *runs, int count, lc_type type,
                       int how, int n)
{
    switch (how) {
    case LC_LEAST: add_packed_by(totals, runs, count, type, LC_LEAST, n); break;
    case LC_GREATEST: add_packed_by(totals, runs, count, type, LC_GREATEST, n); break;
    default: add_packed_by(totals, runs, count, type, LC_SUM, n);
    }
}

static uint32_t sum_bytes(const uint8_t *bytes, int n)
{
    uint32_t sum = 0;
    int i = 0;
#ifdef LC_BUILD_V3
    __m256i sums = {0};
    for (; i + 32 <= n; i += 32)
        sums += _mm256_sad_epu8(_mm256_loadu_si256((const __m256i *)(bytes + i)), (__m256i){0});
    sum = (uint32_t)(sums[0] + sums[1] + sums[2] + sums[3]);
#endif
    for (; i < n; i++)
        sum += bytes[i];
    return sum;
}

const lc_measure_loops_table LC_VARIANT(lc_measure_loops) = {
    take_ranks, take_bytes, take_reals, pick_counters, add_along, add_each, add_packed, sum_bytes};
