/* The loops over bytes that the compiler does not vectorise well, for vector/loops.c. Each does as
 * many of its n pixels as it can in whole vectors, and returns how many; plain C does the rest.
 * None touches a byte outside its n pixels. */
#ifndef LC_CPU_VECTOR_BYTES_H
#define LC_CPU_VECTOR_BYTES_H

#include "cpu/loops.h"

#ifdef LC_BUILD_V3
#include <immintrin.h>

/* Eight pixels, as four in each half of a register. The second four end where their half does. */
LC_INLINE __m256i lc_load_eight_pixels(const uint8_t *in, int channels)
{
    if (channels == 1)
        return _mm256_broadcastq_epi64(_mm_loadl_epi64((const __m128i *)in));
    return _mm256_set_m128i(_mm_loadu_si128((const __m128i *)(in + 8 * channels - 16)),
                            _mm_loadu_si128((const __m128i *)in));
}

/* As an lc_load_loop whose dx is 1 or -1. */
LC_INLINE int lc_unpack_bytes(void *const *planes, const uint8_t *in, int channels, int dx, int n)
{
    const __m256i backwards = _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0);
    const int high = 16 - 4 * channels, zeros = (int)0x80808000;
    const __m256i first_channel = _mm256_add_epi32(
        _mm256_setr_epi32(0, channels, 2 * channels, 3 * channels, high, high + channels,
                          high + 2 * channels, high + 3 * channels),
        _mm256_set1_epi32(zeros));
    float *out[LC_MAX_CHANNELS];
    for (int c = 0; c < channels; c++)
        out[c] = planes[c];
    int i = 0;
    for (; i + 8 <= n; i += 8) {
        __m256i pixels = lc_load_eight_pixels(in + (dx > 0 ? i : -i - 7) * channels, channels);
        for (int c = 0; c < channels; c++) {
            __m256i samples =
                _mm256_shuffle_epi8(pixels, _mm256_add_epi32(first_channel, _mm256_set1_epi32(c)));
            if (dx < 0)
                samples = _mm256_permutevar8x32_epi32(samples, backwards);
            _mm256_storeu_ps(out[c] + i, _mm256_cvtepi32_ps(samples));
        }
    }
    return i;
}

/* Rounds eight floats. NaN and all that is negative become negative or 0, which packing makes 0. */
LC_INLINE __m256i lc_round_for_bytes(const float *values)
{
    return _mm256_cvtps_epi32(_mm256_min_ps(_mm256_set1_ps(255), _mm256_loadu_ps(values)));
}

/* As an lc_store_loop, for up to 4 channels. */
LC_INLINE int lc_pack_bytes(uint8_t *out, const void *const *planes, int channels, int n)
{
    /* Packing leaves four samples of each channel in each half. `interleave` makes those four
     * pixels in `channels` words, and `join` puts the two halves' words together. */
    uint8_t interleave[32] = {0};
    int32_t join[8] = {0};
    for (int k = 0; k < 4 * channels; k++)
        interleave[k] = interleave[16 + k] = k % channels * 4 + k / channels;
    for (int k = 0; k < 2 * channels; k++)
        join[k] = k / channels * 4 + k % channels;
    const float *in[LC_MAX_CHANNELS];
    for (int c = 0; c < LC_MAX_CHANNELS; c++)
        in[c] = planes[c % channels];
    int i = 0;
    for (; i + 8 <= n; i += 8, out += 8 * channels) {
        __m256i low =
            _mm256_packs_epi32(lc_round_for_bytes(in[0] + i), lc_round_for_bytes(in[1] + i));
        __m256i high =
            _mm256_packs_epi32(lc_round_for_bytes(in[2] + i), lc_round_for_bytes(in[3] + i));
        __m256i bytes = _mm256_shuffle_epi8(_mm256_packus_epi16(low, high),
                                            _mm256_loadu_si256((const __m256i *)interleave));
        if (channels < 4)
            bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_loadu_si256((const __m256i *)join));
        if (channels == 4)
            _mm256_storeu_si256((__m256i *)out, bytes);
        if (channels == 2 || channels == 3)
            _mm_storeu_si128((__m128i *)out, _mm256_castsi256_si128(bytes));
        if (channels % 2)
            _mm_storel_epi64((__m128i *)(out + 8 * channels - 8),
                             channels == 1 ? _mm256_castsi256_si128(bytes)
                                           : _mm256_extracti128_si256(bytes, 1));
    }
    return i;
}

/* As an lc_move_loop without tables. Each shuffle takes as many pixels as 16 bytes hold, both where
 * they come from and where they go. Going backwards, its 16 bytes end with its first pixel. */
LC_INLINE int lc_shuffle_bytes(uint8_t *out, const uint8_t *in, const lc_byte_moves *moves, int n)
{
    const int source_pixel = moves->source_bytes;
    const ptrdiff_t step = moves->step, apart = step < 0 ? -step : step, bytes = moves->bytes;
    const int pixels = (int)LC_MIN((16 - source_pixel) / apart + 1, 16 / bytes);
    const int reach = (int)LC_MAX(LC_DIV_UP(16 - source_pixel, apart) + 1, LC_DIV_UP(16, bytes));
    const int start = step < 0 ? 16 - source_pixel : 0;
    uint8_t order[16] = {0};
    for (int p = 0; p < pixels; p++)
        for (int k = 0; k < bytes; k++)
            order[p * bytes + k] = start + p * step + moves->from[k];
    const __m128i shuffle = _mm_loadu_si128((const __m128i *)order);
    int i = 0;
    for (; i + reach <= n; i += pixels)
        _mm_storeu_si128(
            (__m128i *)(out + i * bytes),
            _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)(in + i * step - start)), shuffle));
    return i;
}

/* Puts n bytes through a table. A shuffle looks up 16 entries, and gives 0 for a negative index. So
 * with the index lowered by 16 each time, it gives an entry from each row of 16 up to the wanted
 * one. Each row is first XORed with the one before, which makes the XOR of those the wanted entry.
 * Bytes from 128 are negative, so they get a second round with their top bit cleared. */
LC_INLINE int lc_look_up_bytes(uint8_t *out, const uint8_t *in, const uint8_t *table, int n)
{
    __m256i rows[16];
    for (int r = 0; r < 16; r++)
        rows[r] = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table + r));
    for (int r = 15; r > 0; r--)
        rows[r] = r % 8 ? _mm256_xor_si256(rows[r], rows[r - 1]) : rows[r];
    int i = 0;
    for (; i + 32 <= n; i += 32) {
        __m256i low = _mm256_loadu_si256((const __m256i *)(in + i)), entry = _mm256_setzero_si256();
        __m256i high = _mm256_xor_si256(low, _mm256_set1_epi8(-128));
        for (int r = 0; r < 8; r++) {
            entry =
                _mm256_xor_si256(entry, _mm256_xor_si256(_mm256_shuffle_epi8(rows[r], low),
                                                         _mm256_shuffle_epi8(rows[8 + r], high)));
            low = _mm256_subs_epi8(low, _mm256_set1_epi8(16));
            high = _mm256_subs_epi8(high, _mm256_set1_epi8(16));
        }
        _mm256_storeu_si256((__m256i *)(out + i), entry);
    }
    return i;
}

/* As an lc_curve_loop. */
LC_INLINE int lc_gather_levels(lc_word *out, const float *levels, const lc_word *table, int n)
{
    int i = 0;
    for (; i + 8 <= n; i += 8) {
        __m256i index = _mm256_and_si256(_mm256_cvttps_epi32(_mm256_loadu_ps(levels + i)),
                                         _mm256_set1_epi32(LC_CURVE_LEVELS - 1));
        _mm256_storeu_si256((__m256i *)(out + i),
                            _mm256_i32gather_epi32((const int *)table, index, 4));
    }
    return i;
}

#else

LC_INLINE int lc_no_vectors(void)
{
    return 0;
}

#define lc_unpack_bytes(...) lc_no_vectors()
#define lc_pack_bytes(...) lc_no_vectors()
#define lc_shuffle_bytes(...) lc_no_vectors()
#define lc_look_up_bytes(...) lc_no_vectors()
#define lc_gather_levels(...) lc_no_vectors()

#endif

#endif
