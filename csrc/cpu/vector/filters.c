/* Each loop keeps a block of totals in vector registers while it runs through the taps. */
#include "cpu/filters.h"

#include "cpu/vector/lanes.h"
#include "filters/box.h"
#include "geometry/sampling.h"
#include "wavelets/lifting.h"

typedef int __attribute__((may_alias)) rank;

enum { VECTORS = LC_LOOP_WIDTH / LC_LANES };

static void sum(void *to, const void *const *taps, const float *weights, int count, bool fresh,
                int n)
{
    for (int x = 0; x < n; x += LC_LOOP_WIDTH) {
        lc_floats totals[VECTORS], *out = (lc_floats *)((float *)to + x);
#pragma GCC unroll 8
        for (int i = 0; i < VECTORS; i++)
            totals[i] = fresh ? (lc_floats){0} : out[i];
        for (int t = 0; t < count; t++)
#pragma GCC unroll 8
            for (int i = 0; i < VECTORS; i++)
                lc_add_weighted(&totals[i], weights[t],
                                (const lc_floats *)((const float *)taps[t] + x) + i);
#pragma GCC unroll 8
        for (int i = 0; i < VECTORS; i++)
            out[i] = totals[i];
    }
}

static void carry(float *restrict high, float *restrict low, int n)
{
    for (int i = 0; i < n; i++)
        lc_carry_sum(&high[i], &low[i]);
}

enum { DOWN_VECTORS = 2 }; /* of each row; with more, the totals do not stay in registers */

/* Adds input row i into those totals whose windows hold it; if `in_all`, all do. */
LC_INLINE void add_to_sums(lc_floats totals[LC_SUMS_AT_ONCE][DOWN_VECTORS], const float *row,
                           const float *weights, int i, int count, bool in_all)
{
    lc_floats values[DOWN_VECTORS];
#pragma GCC unroll 4
    for (int v = 0; v < DOWN_VECTORS; v++)
        values[v] = ((const lc_floats *)row)[v];
#pragma GCC unroll 4
    for (int m = 0; m < LC_SUMS_AT_ONCE; m++)
        if (in_all || (i >= m && i - m < count))
#pragma GCC unroll 4
            for (int v = 0; v < DOWN_VECTORS; v++)
                lc_add_weighted(&totals[m][v], weights[i - m], &values[v]);
}

static void sum_down(float *out, size_t stride, const void *const *rows, size_t offset,
                     const float *weights, int count, int n)
{
    enum { EXTRA = LC_SUMS_AT_ONCE - 1 };
    if (count < EXTRA)
        __builtin_unreachable();
    for (int x = 0; x < n; x += DOWN_VECTORS * LC_LANES) {
        lc_floats totals[LC_SUMS_AT_ONCE][DOWN_VECTORS] = {0};
#pragma GCC unroll 4
        for (int i = 0; i < EXTRA; i++)
            add_to_sums(totals, (const float *)rows[i] + offset + x, weights, i, count, false);
        for (int i = EXTRA; i < count; i++)
            add_to_sums(totals, (const float *)rows[i] + offset + x, weights, i, count, true);
#pragma GCC unroll 4
        for (int i = 0; i < EXTRA; i++)
            add_to_sums(totals, (const float *)rows[count + i] + offset + x, weights, count + i,
                        count, false);
#pragma GCC unroll 4
        for (int m = 0; m < LC_SUMS_AT_ONCE; m++)
#pragma GCC unroll 4
            for (int v = 0; v < DOWN_VECTORS; v++)
                ((lc_floats *)(out + m * stride + x))[v] = totals[m][v];
    }
}

static void double_sum(void *to, const void *const *taps, const float *weights, int count,
                       bool fresh, int n)
{
    double *restrict totals = to;
    if (fresh)
        memset(totals, 0, n * sizeof *totals);
    for (int t = 0; t < count; t++)
        for (int i = 0; i < n; i++)
            totals[i] = fma(weights[t], ((const float *)taps[t])[i], totals[i]);
}

LC_INLINE void extreme(void *to, const void *const *taps, int count, bool fresh, int n, bool lesser)
{
    const lc_ints start = (lc_ints){0} + (lesser ? INT32_MAX : INT32_MIN);
    for (int x = 0; x < n; x += LC_LOOP_WIDTH) {
        lc_ints totals[VECTORS], *out = (lc_ints *)((rank *)to + x);
#pragma GCC unroll 8
        for (int i = 0; i < VECTORS; i++)
            totals[i] = *(fresh ? &start : &out[i]);
        for (int t = 0; t < count; t++)
#pragma GCC unroll 8
            for (int i = 0; i < VECTORS; i++)
                lc_keep_extreme(&totals[i], lesser,
                                (const lc_ints *)((const rank *)taps[t] + x) + i);
#pragma GCC unroll 8
        for (int i = 0; i < VECTORS; i++)
            out[i] = totals[i];
    }
}

static void least(void *to, const void *const *taps, const float *weights, int count, bool fresh,
                  int n)
{
    (void)weights;
    extreme(to, taps, count, fresh, n, true);
}

static void greatest(void *to, const void *const *taps, const float *weights, int count, bool fresh,
                     int n)
{
    (void)weights;
    extreme(to, taps, count, fresh, n, false);
}

static void sharpen(float *restrict blurred, const float *restrict samples, float amount, int n)
{
    for (int i = 0; i < n; i++)
        blurred[i] = lc_sharpened(samples[i], blurred[i], amount);
}

static void add_whole(int *restrict sums, const float *restrict values, int sign, int n)
{
    for (int i = 0; i < n; i++)
        sums[i] += sign * lc_whole_number(values[i]);
}

/* The running sum has a loop of its own, so that the compiler can vectorise the other. */
static void box_means(float *restrict means, const int *restrict sums, int radius, int n)
{
    float scale = lc_box_scale(radius);
    long long sum = 0, boxes[LC_LOOP_WIDTH];
    for (int i = 0; i < 2 * radius; i++)
        sum += sums[i];
    for (int x = 0; x < n; x += LC_LOOP_WIDTH) {
        int count = LC_MIN(n - x, LC_LOOP_WIDTH);
        for (int i = 0; i < count; i++) {
            boxes[i] = sum + sums[x + i + 2 * radius];
            sum += sums[x + i + 2 * radius] - sums[x + i];
        }
        for (int i = 0; i < count; i++)
            means[x + i] = lc_box_mean(boxes[i], scale);
    }
}

static void sobel(void *to, const void *const *rows, int n)
{
    float *restrict out = to;
    const float *a = rows[0], *b = rows[1], *c = rows[2];
    for (int i = 0; i < n; i++) {
        float gx = lc_smooth(a[i + 2], b[i + 2], c[i + 2]) - lc_smooth(a[i], b[i], c[i]);
        float gy = lc_smooth(c[i] - a[i], c[i + 1] - a[i + 1], c[i + 2] - a[i + 2]);
        out[i] = sqrtf(fmaf(gx, gx, gy * gy));
    }
}

LC_INLINE int lowest(int a, int b, int c)
{
    int ab = LC_MIN(a, b);
    return LC_MIN(ab, c);
}

LC_INLINE int highest(int a, int b, int c)
{
    int ab = LC_MAX(a, b);
    return LC_MAX(ab, c);
}

LC_INLINE int middle(int a, int b, int c)
{
    return a ^ b ^ c ^ lowest(a, b, c) ^ highest(a, b, c);
}

static void median_of_nine(void *to, const void *const *rows, int n)
{
    rank *restrict out = to;
    const rank *a = rows[0], *b = rows[1], *c = rows[2];
#define COLUMNS(f)                                                                                 \
    f(a[i], b[i], c[i]), f(a[i + 1], b[i + 1], c[i + 1]), f(a[i + 2], b[i + 2], c[i + 2])
    for (int i = 0; i < n; i++)
        out[i] =
            middle(highest(COLUMNS(lowest)), middle(COLUMNS(middle)), lowest(COLUMNS(highest)));
}

LC_INLINE void lift_by(lc_word *restrict self, const lc_word *restrict before,
                       const lc_word *restrict after, int wavelet, int step, int sign, int n)
{
    for (int i = 0; i < n; i++)
        self[i] = lc_lift(wavelet, step, sign, self[i], before[i], after[i]);
}

static void lift(lc_word *self, const lc_word *before, const lc_word *after, int wavelet, int step,
                 int sign, int n)
{
    switch (wavelet) {
    case LC_HAAR: lift_by(self, before, after, LC_HAAR, step, sign, n); break;
    case LC_5_3: lift_by(self, before, after, LC_5_3, step, sign, n); break;
    default: lift_by(self, before, after, LC_9_7, step, sign, n);
    }
}

static void gain(lc_word *self, int wavelet, int sign, int odd, int n)
{
    for (int i = 0; wavelet == LC_9_7 && i < n; i++)
        self[i] = lc_lift_gain(LC_9_7, sign, odd, self[i]);
}

const lc_filters LC_VARIANT(lc_filters) = {
    .combine = {[LC_SUM] = sum,
                [LC_DOUBLE_SUM] = double_sum,
                [LC_CARRIED_SUM] = sum,
                [LC_LEAST] = least,
                [LC_GREATEST] = greatest},
    .carry = carry,
    .sum_down = sum_down,
    .add_whole = add_whole,
    .box_means = box_means,
    .sharpen = sharpen,
    .sobel = sobel,
    .median_of_nine = median_of_nine,
    .lift = lift,
    .gain = gain,
};
