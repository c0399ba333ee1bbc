/* The steps of vector/pairs.c that have one version for AVX2 and one in plain C. */
#ifndef LC_CPU_VECTOR_PAIR_LANES_H
#define LC_CPU_VECTOR_PAIR_LANES_H

#include "cpu/pairs.h"
#include "cpu/vector/lanes.h"
#include "math/arith.h"

_Static_assert(LC_PAIR_ROWS == LC_LANES && LC_PAIR_BLOCK == 4 * LC_LANES, "whole vectors");

#ifdef LC_BUILD_V3

/* Adds to each total its pair's two values, each times its half of `weights`. */
LC_INLINE void lc_add_pairs(lc_ints *totals, const lc_ints *pairs, lc_word weights)
{
    __m256i products = _mm256_madd_epi16((__m256i)*pairs, _mm256_set1_epi32((int)weights));
    /* Given a plain addition, GCC puts off all those of a loop, and runs out of registers. */
    __asm__ volatile("vpaddd %1, %0, %0" : "+x"(*totals) : "x"(products));
}

/* Makes the columns of as many pixels as 16 bytes hold, in fours: 16, 8, 4 or 4 of them. */
LC_INLINE int lc_make_some_columns(lc_word *columns, size_t stride, const uint8_t *const *rows,
                                   int channels, int x)
{
    /* A shuffle gives each word four pixels of one channel, in the order 0, 2, 1, 3, so that its
     * low bytes are one pair and its high bytes the next. Then the words are transposed. */
    static const uint8_t orders[LC_MAX_CHANNELS][16] = {
        {0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11, 12, 14, 13, 15},
        {0, 4, 2, 6, 1, 5, 3, 7, 8, 12, 10, 14, 9, 13, 11, 15},
        {0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11},
        {0, 8, 4, 12, 1, 9, 5, 13, 2, 10, 6, 14, 3, 11, 7, 15}};
    const __m256i order =
        _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)orders[channels - 1]));
    __m256i row[4];
    for (int i = 0; i < 4; i++)
        row[i] = _mm256_shuffle_epi8(
            _mm256_set_m128i(_mm_loadu_si128((const __m128i *)(rows[i + 4] + x * channels)),
                             _mm_loadu_si128((const __m128i *)(rows[i] + x * channels))),
            order);
    __m256i low[] = {_mm256_unpacklo_epi32(row[0], row[1]), _mm256_unpacklo_epi32(row[2], row[3])};
    __m256i high[] = {_mm256_unpackhi_epi32(row[0], row[1]), _mm256_unpackhi_epi32(row[2], row[3])};
    __m256i words[] = {_mm256_unpacklo_epi64(low[0], low[1]), _mm256_unpackhi_epi64(low[0], low[1]),
                       _mm256_unpacklo_epi64(high[0], high[1]),
                       _mm256_unpackhi_epi64(high[0], high[1])};
    for (int k = 0; k < 4 / channels * channels; k++) {
        __m256i *out =
            (__m256i *)(columns + k % channels * stride + x * (LC_LANES / 2)) + k / channels * 2;
        _mm256_storeu_si256(out, _mm256_and_si256(words[k], _mm256_set1_epi16(0xff)));
        _mm256_storeu_si256(out + 1, _mm256_srli_epi16(words[k], 8));
    }
    return 4 / channels * 4;
}

/* Stores four columns of the middle from x on. Each is a vector of totals, one for each row. */
LC_INLINE void lc_store_middle(const lc_pairs_across *across, int x, const lc_ints *totals)
{
    __m256i shift = _mm256_set1_epi32(across->shift), column[4];
    for (int i = 0; i < 4; i++)
        column[i] = _mm256_srav_epi32((__m256i)totals[i], shift);
    __m256 left = _mm256_castsi256_ps(_mm256_packs_epi32(column[0], column[1]));
    __m256 right = _mm256_castsi256_ps(_mm256_packs_epi32(column[2], column[3]));
    __m256 rows[] = {_mm256_shuffle_ps(left, right, 0x88), _mm256_shuffle_ps(left, right, 0xdd)};
    for (int j = 0; j < 2; j++) {
        float *out = (float *)(across->middle + j * across->stride + x);
        _mm_storeu_ps(out, _mm256_castps256_ps128(rows[j]));
        _mm_storeu_ps(out + 2 * across->stride, _mm256_extractf128_ps(rows[j], 1));
    }
}

/* Scales, rounds and stores LC_PAIR_BLOCK totals, which are those of one result row from x on. */
LC_INLINE void lc_store_bytes(const lc_pairs_down *down, bool sharpens, int row, int x,
                              const lc_ints *totals)
{
    __m256 scale = _mm256_set1_ps(down->channel.scale), added[4] = {{0}};
    for (int i = 0; sharpens && i < 4; i++) {
        lc_ints own = {0};
        lc_add_pairs(&own, (const lc_ints *)(down->own[row] + x) + i,
                     1u << 16 * down->own_half[row]);
        added[i] = _mm256_cvtepi32_ps((__m256i)own) * down->channel.keep;
    }
    __m256i whole[4];
    for (int i = 0; i < 4; i++)
        whole[i] = _mm256_cvtps_epi32(
            _mm256_fmadd_ps(_mm256_cvtepi32_ps((__m256i)totals[i]), scale, added[i]));
    __m256i bytes = _mm256_packus_epi16(_mm256_packs_epi32(whole[0], whole[1]),
                                        _mm256_packs_epi32(whole[2], whole[3]));
    _mm256_storeu_si256(
        (__m256i *)(down->out[row] + x),
        _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

#else

LC_INLINE void lc_add_pairs(lc_ints *totals, const lc_ints *pairs, lc_word weights)
{
    typedef unsigned words __attribute__((vector_size(sizeof(lc_ints))));
    lc_ints low = (lc_ints)((words)*pairs << 16) >> 16, high = *pairs >> 16;
    *totals = (lc_ints)((words)*totals + (words)(low * (int)(int16_t)weights) +
                        (words)(high * (int)(int16_t)(weights >> 16)));
}

LC_INLINE int lc_make_some_columns(lc_word *columns, size_t stride, const uint8_t *const *rows,
                                   int channels, int x)
{
    for (int i = 0; i < LC_PAIR_ROWS; i++) {
        const uint8_t *in = rows[i] + x * channels;
        for (int c = 0; c < channels; c++)
            columns[c * stride + x * (LC_LANES / 2) + i] = in[c] | in[channels + c] << 16;
    }
    return 2;
}

LC_INLINE void lc_store_middle(const lc_pairs_across *across, int x, const lc_ints *totals)
{
    for (int i = 0; i < 4; i++) {
        lc_ints column = totals[i] >> across->shift & 0xffff;
        for (int j = 0; j < LC_PAIR_ROWS / 2; j++)
            across->middle[j * across->stride + x + i] = column[2 * j] | (lc_word)column[2 * j + 1]
                                                                             << 16;
    }
}

LC_INLINE void lc_store_bytes(const lc_pairs_down *down, bool sharpens, int row, int x,
                              const lc_ints *totals)
{
    int sums[LC_PAIR_BLOCK];
    float results[LC_PAIR_BLOCK];
    memcpy(sums, totals, sizeof sums);
    for (int i = 0; !sharpens && i < LC_PAIR_BLOCK; i++)
        results[i] = (float)sums[i] * down->channel.scale;
    for (int i = 0; sharpens && i < LC_PAIR_BLOCK; i++) {
        uint8_t own = down->own[row][x + i] >> 16 * down->own_half[row];
        results[i] = fmaf((float)sums[i], down->channel.scale, down->channel.keep * own);
    }
    for (int i = 0; i < LC_PAIR_BLOCK; i++)
        down->out[row][x + i] = (uint8_t)lc_bits(lc_biased(results[i], 255));
}

#endif

#endif
