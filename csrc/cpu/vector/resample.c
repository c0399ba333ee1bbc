/* The quick loops here multiply by weights of 0 too. Where that could make a NaN, a careful loop
 * skips them. */
#include "cpu/resample.h"

#include "cpu/vector/lanes.h"

enum { ROWS = LC_RESAMPLE_ROWS, VECTORS = LC_LOOP_WIDTH / LC_LANES };
_Static_assert(ROWS == 2 * LC_LANES, "a column is two vectors");

static void load_times_alpha(float *restrict planes, size_t stride, const uint8_t *restrict pixels,
                             int n)
{
    int x = 0;
    for (; __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && x + LC_LANES <= n; x += LC_LANES) {
        lc_ints words;
        memcpy(&words, pixels + 4 * x, sizeof words);
        lc_floats alpha = __builtin_convertvector(words >> 24 & 255, lc_floats);
        for (int c = 0; c < 3; c++)
            *(lc_floats *)(planes + c * stride + x) =
                __builtin_convertvector(words >> 8 * c & 255, lc_floats) * alpha;
        *(lc_floats *)(planes + 3 * stride + x) = alpha;
    }
    for (; x < n; x++)
        for (int c = 0; c < 4; c++)
            planes[c * stride + x] = (float)(pixels[4 * x + 3] * (c < 3 ? pixels[4 * x + c] : 1));
}

/* Four doubles, and the four floats that they are converted from or to. */
typedef double doubles __attribute__((vector_size(32), aligned(4), may_alias));
typedef float quarter __attribute__((vector_size(16), aligned(4), may_alias));

LC_INLINE void widen(doubles *out, const float *in)
{
    *out = (doubles){in[0], in[1], in[2], in[3]};
}

/* The product of two floats is exact as a double, so it makes no difference whether it is fused. */
LC_INLINE void add_doubles(doubles *total, double weight, const doubles *values)
{
#ifdef LC_BUILD_V3
    *total = _mm256_fmadd_pd(_mm256_set1_pd(weight), *values, *total);
#else
    *total += weight * *values;
#endif
}

/* Adds at least one row into all the results at once, so that each sample is loaded once. */
LC_INLINE void add_to_all(const lc_row_sums *sums, size_t offset, int totals)
{
    const float *const *last = sums->in + sums->rows;
    for (size_t x = offset, end = offset + sums->n; x < end; x += 2 * LC_LANES) {
        lc_floats total[2 * LC_MOST_HELD_ROWS];
#pragma GCC unroll 12
        for (int k = 0; k < 2 * totals; k++)
            total[k] = ((const lc_floats *)((const float *)sums->from[k / 2] + x))[k % 2];
        const float *weights = sums->weights, *const *row = sums->in;
#pragma GCC unroll 1
        do {
            const lc_floats *in = (const lc_floats *)(*row + x);
#pragma GCC unroll 12
            for (int k = 0; k < 2 * totals; k++)
                lc_add_weighted(&total[k], weights[k / 2], in + k % 2);
            weights += LC_SET_WORDS(totals);
        } while (++row < last);
#pragma GCC unroll 12
        for (int k = 0; k < 2 * totals; k++)
            ((lc_floats *)((float *)sums->to[k / 2] + x))[k % 2] = total[k];
    }
}

static void add_to_one(const lc_row_sums *sums, size_t offset, int j)
{
    const float *from = sums->from[j];
    float *to = sums->to[j];
    for (size_t x = offset, end = offset + sums->n; x < end; x += LC_LOOP_WIDTH) {
        lc_floats total[VECTORS];
#pragma GCC unroll 8
        for (int k = 0; k < VECTORS; k++)
            total[k] = ((const lc_floats *)(from + x))[k];
#pragma GCC unroll 1
        for (int i = 0; i < sums->rows; i++) {
            float weight = sums->weights[i * sums->stride + j];
            const lc_floats *in = (const lc_floats *)(sums->in[i] + x);
            if (weight != 0)
#pragma GCC unroll 8
                for (int k = 0; k < VECTORS; k++)
                    lc_add_weighted(&total[k], weight, in + k);
        }
#pragma GCC unroll 8
        for (int k = 0; k < VECTORS; k++)
            ((lc_floats *)(to + x))[k] = total[k];
    }
}

LC_INLINE void store_doubles(const lc_row_sums *sums, int j, size_t x, const doubles *total)
{
    if (j == 0 && sums->finishes)
        *(quarter *)((float *)sums->to[j] + x) = __builtin_convertvector(*total, quarter);
    else
        *(doubles *)((double *)sums->to[j] + x) = *total;
}

/* add_to_all in doubles, for Lanczos. */
static void add_to_six_doubles(const lc_row_sums *sums, size_t offset)
{
    double weights[LC_MOST_ROWS_ADDED][6];
    for (int k = 0; k < 6 * sums->rows; k++)
        weights[k / 6][k % 6] = sums->weights[k / 6 * sums->stride + k % 6];
    for (size_t x = offset, end = offset + sums->n; x < end; x += 8) {
        doubles total[12], v[2];
#pragma GCC unroll 12
        for (int k = 0; k < 12; k++)
            total[k] = ((const doubles *)((const double *)sums->from[k / 2] + x))[k % 2];
#pragma GCC unroll 1
        for (int i = 0; i < sums->rows; i++) {
            widen(&v[0], sums->in[i] + x);
            widen(&v[1], sums->in[i] + x + 4);
#pragma GCC unroll 12
            for (int k = 0; k < 12; k++)
                add_doubles(&total[k], weights[i][k / 2], &v[k % 2]);
        }
#pragma GCC unroll 12
        for (int k = 0; k < 12; k++)
            store_doubles(sums, k / 2, x + k % 2 * 4, &total[k]);
    }
}

static void add_to_doubles(const lc_row_sums *sums, size_t offset, int j)
{
    const double *from = sums->from[j];
    for (size_t x = offset, end = offset + sums->n; x < end; x += 32) {
        doubles total[8], v;
#pragma GCC unroll 8
        for (int k = 0; k < 8; k++)
            total[k] = ((const doubles *)(from + x))[k];
#pragma GCC unroll 1
        for (int i = 0; i < sums->rows; i++) {
            double weight = sums->weights[i * sums->stride + j];
            if (weight != 0)
#pragma GCC unroll 8
                for (int k = 0; k < 8; k++) {
                    widen(&v, sums->in[i] + x + 4 * k);
                    add_doubles(&total[k], weight, &v);
                }
        }
#pragma GCC unroll 8
        for (int k = 0; k < 8; k++)
            store_doubles(sums, j, x + 4 * k, &total[k]);
    }
}

static bool has_zero_weight(const lc_row_sums *sums)
{
    bool found = false;
    for (int i = 0; i < sums->rows; i++)
        for (int j = 0; j < sums->totals; j++)
            found |= sums->weights[i * sums->stride + j] == 0;
    return found;
}

static void add_rows(const lc_row_sums *sums, const lc_resample *params, int channels, size_t plane)
{
    bool in_doubles = params->combine == LC_DOUBLE_SUM;
    bool is_quick =
        sums->totals >= 4 && sums->rows > 0 && (params->finite || !has_zero_weight(sums));
    for (size_t offset = 0; offset < channels * plane; offset += plane) {
        if (is_quick && sums->totals == 6 && in_doubles)
            add_to_six_doubles(sums, offset);
        else if (is_quick && sums->totals == 6)
            add_to_all(sums, offset, 6);
        else if (is_quick && !in_doubles)
            add_to_all(sums, offset, 4);
        else
            for (int j = 0; j < sums->totals; j++)
                (in_doubles ? add_to_doubles : add_to_one)(sums, offset, j);
    }
}

static void to_columns(float *restrict columns, const float *restrict rows, size_t stride, int n)
{
    for (int x = 0; x < n; x += LC_LANES)
        for (int row = 0; row < ROWS; row += LC_LANES)
            lc_transpose_lanes(columns + x * ROWS + row, ROWS, rows + row * stride + x, stride);
}

/* Makes a group's four columns. Returns whether they are free of NaNs, if `checks`. */
LC_INLINE bool sum_group(float *out, const float *columns, const float *weights, int taps,
                         bool checks)
{
    lc_floats total[8] = {{0}};
    for (int t = 0; t < taps; t++, weights += 4, columns += ROWS) {
        const lc_floats *in = (const lc_floats *)columns;
#pragma GCC unroll 8
        for (int k = 0; k < 8; k++)
            lc_add_weighted(&total[k], weights[k / 2], in + k % 2);
    }
    lc_ints is_nan = {0};
#pragma GCC unroll 8
    for (int k = 0; k < 8; k++) {
        ((lc_floats *)out)[k] = total[k] + 0.0f; /* -0 becomes +0 */
        is_nan |= total[k] != total[k];          /* NOLINT(misc-redundant-expression) */
    }
    int any = 0;
    for (int i = 0; checks && i < LC_LANES; i++)
        any |= is_nan[i];
    return !any;
}

static void sum_carefully(float *out, const float *columns, const float *weights, int taps)
{
    for (int x = 0; x < 4; x++) {
        lc_floats total[2] = {{0}};
        for (int t = 0; t < taps; t++)
            for (int k = 0; k < 2 && weights[4 * t + x] != 0; k++)
                lc_add_weighted(&total[k], weights[4 * t + x],
                                (const lc_floats *)(columns + t * ROWS) + k);
        for (int k = 0; k < 2; k++)
            ((lc_floats *)(out + x * ROWS))[k] = total[k] + 0.0f;
    }
}

/* Only integers are added in doubles with so few taps, and they make no NaN. */
static void sum_in_doubles(float *out, const float *columns, const float *weights, int taps)
{
    for (int row = 0; row < ROWS; row += 8) {
        doubles total[8] = {{0}}, v[2];
        for (int t = 0; t < taps; t++) {
            widen(&v[0], columns + t * ROWS + row);
            widen(&v[1], columns + t * ROWS + row + 4);
#pragma GCC unroll 8
            for (int k = 0; k < 8; k++)
                add_doubles(&total[k], weights[4 * t + k / 2], &v[k % 2]);
        }
#pragma GCC unroll 8
        for (int k = 0; k < 8; k++)
            ((quarter *)(out + k / 2 * ROWS + row))[k % 2] =
                __builtin_convertvector(total[k], quarter);
    }
}

/* Splitting one sum among SIMD lanes would change the order of its additions. So each lane sums
 * along a row of its own. */
static void across(float *restrict rows, size_t stride, const float *restrict columns,
                   const float *records, int groups, const lc_resample *params)
{
    int taps = 4 * params->quads, first_quad = (int)lc_bits(records[0]);
    float done[LC_LANES][ROWS] = {{0}};
    for (int g = 0; g < groups; g++, records += LC_RECORD_WORDS(params->quads)) {
        const float *from = columns + 4 * ROWS * ((int)lc_bits(records[0]) - first_quad);
        float *out = done[g % 2 * 4];
        if (params->combine == LC_DOUBLE_SUM)
            sum_in_doubles(out, from, records + 4, taps);
        else if (params->finite)
            sum_group(out, from, records + 4, taps, false);
        else if (!sum_group(out, from, records + 4, taps, true))
            sum_carefully(out, from, records + 4, taps);
        for (int row = 0; (g % 2 == 1 || g == groups - 1) && row < ROWS; row += LC_LANES)
            lc_transpose_lanes(rows + row * stride + g / 2 * LC_LANES, stride, done[0] + row, ROWS);
    }
}

const lc_resample_loops LC_VARIANT(lc_resample_loops) = {load_times_alpha, add_rows, to_columns,
                                                         across};
