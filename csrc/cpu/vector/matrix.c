#include "cpu/matrix.h"

#include "cpu/vector/pair_lanes.h"

/* For sums that may wrap round on their way to a value that fits. */
typedef unsigned wrapping __attribute__((vector_size(sizeof(lc_ints))));

enum {
    VECTORS = LC_LOOP_WIDTH / LC_LANES,
    SAFE_TAPS = LC_WIDEST_FIXED_MATRIX, /* so many of the largest terms fit in 32 bits */
};

static void make_pairs(lc_word *restrict pairs, const uint8_t *restrict samples, int channels,
                       int n)
{
    for (int i = 0; i < n - channels; i++)
        pairs[i] = samples[i] | samples[i + channels] << 16;
    for (int i = n - channels; i < n; i++)
        pairs[i] = samples[i];
}

/* The sums of rows `first` to `end` (exclusive) of the matrix, for LC_LOOP_WIDTH samples from x. */
LC_INLINE void sum_rows(lc_ints *out, const lc_pair_rows *rows, const lc_window *window,
                        const int16_t *weights, int first, int end, int x)
{
    int width = 2 * window->x_radius + 2, height = 2 * window->y_radius + 1;
    lc_ints totals[VECTORS] = {0};
    for (int j = first; j < end; j++) {
        int slot = rows->top + j < height ? rows->top + j : rows->top + j - height;
        const lc_word *pairs = rows->ring + slot * rows->stride + x;
        for (int i = 0; i < width; i += 2, pairs += 2 * rows->channels) {
            lc_word both;
            memcpy(&both, weights + j * width + i, sizeof both);
#pragma GCC unroll 8
            for (int v = 0; v < VECTORS; v++)
                lc_add_pairs(&totals[v], (const lc_ints *)pairs + v, both);
        }
    }
#pragma GCC unroll 8
    for (int v = 0; v < VECTORS; v++)
        out[v] = totals[v];
}

/* The sums of all the rows, shifted right, where they would not fit in 32 bits unshifted. The bits
 * that each group of rows drops are added up apart, so the result is that of one exact sum. */
static void sum_and_shift(lc_ints *out, const lc_pair_rows *rows, const lc_fixed_matrix *matrix,
                          const int16_t *weights, int x)
{
    int bits = matrix->dropped_bits, height = 2 * matrix->window.y_radius + 1;
    int group = SAFE_TAPS / (2 * matrix->window.x_radius + 1);
    wrapping kept[VECTORS] = {0}, dropped[VECTORS] = {0};
    lc_ints part[VECTORS];
    for (int j = 0; j < height; j += group) {
        sum_rows(part, rows, &matrix->window, weights, j, LC_MIN(j + group, height), x);
        for (int v = 0; v < VECTORS; v++) {
            kept[v] += (wrapping)(part[v] >> bits);
            dropped[v] += (wrapping)part[v] & ((1U << bits) - 1);
        }
    }
    for (int v = 0; v < VECTORS; v++)
        out[v] = (lc_ints)(kept[v] + (dropped[v] >> bits));
}

LC_INLINE void round_to_bytes(uint8_t *restrict out, const lc_ints *totals,
                              const lc_fixed_matrix *matrix)
{
#ifdef LC_BUILD_V3
    for (int v = 0; v < VECTORS; v += 4) {
        __m256i whole[4];
        for (int i = 0; i < 4; i++) {
            __m256 value =
                _mm256_fmadd_ps(_mm256_cvtepi32_ps((__m256i)totals[v + i]),
                                _mm256_set1_ps(matrix->factor), _mm256_set1_ps(matrix->offset));
            /* What is too far below 0 converts to the least int, and saturates as it should. */
            whole[i] = _mm256_cvtps_epi32(_mm256_min_ps(value, _mm256_set1_ps(255)));
        }
        __m256i bytes = _mm256_packus_epi16(_mm256_packs_epi32(whole[0], whole[1]),
                                            _mm256_packs_epi32(whole[2], whole[3]));
        _mm256_storeu_si256(
            (__m256i *)(out + v * LC_LANES),
            _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
    }
#else
    for (int i = 0; i < LC_LOOP_WIDTH; i++)
        out[i] =
            (uint8_t)lc_saturate_u8(lc_matrix_result(matrix, totals[i / LC_LANES][i % LC_LANES]));
#endif
}

static void sum(uint8_t *out, const lc_pair_rows *rows, const lc_fixed_matrix *matrix,
                const int16_t *weights, int n)
{
    for (int x = 0; x < n; x += LC_LOOP_WIDTH) {
        lc_ints totals[VECTORS];
        if (matrix->dropped_bits)
            sum_and_shift(totals, rows, matrix, weights, x);
        else
            sum_rows(totals, rows, &matrix->window, weights, 0, 2 * matrix->window.y_radius + 1, x);
        uint8_t last[LC_LOOP_WIDTH];
        bool is_whole = n - x >= LC_LOOP_WIDTH;
        round_to_bytes(is_whole ? out + x : last, totals, matrix);
        if (!is_whole)
            memcpy(out + x, last, n - x);
    }
}

const lc_matrix_loops LC_VARIANT(lc_matrix_loops) = {make_pairs, sum};
