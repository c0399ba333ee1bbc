/* Reading a run of P adjacent pixels, packed in words, that may reach into the border. */
#pragma once

#include "stage/packed.cuh"

/* A word whose bytes from number `first` on are all ones. `first` may be any number. */
LC_INLINE unsigned bytes_from(int first)
{
    return __funnelshift_lc(0, ~0u, 8 * max(first, 0));
}

/* Word k of a run whose pixels are all `pixel`. */
template <typename T, int C>
LC_INLINE unsigned repeated_word(const typename Sample<T>::Value (&pixel)[C], int k)
{
    constexpr int in_word = 4 / sizeof(T);
    typename Sample<T>::Value value[in_word];
#pragma unroll
    for (int i = 0; i < in_word; i++)
        value[i] = pixel[(k * in_word + i) % C];
    return Sample<T>::pack(value);
}

/* Whether any of the P pixels from (x, y) lies outside the image. */
template <int P>
LC_INLINE bool reaches_border(const lc_border &border, int x, int y)
{
    return x < 0 || x + P > border.width || (unsigned)y >= (unsigned)border.height;
}

/* Of the P pixels from (x, y), sets those outside the image to the border's constant. */
template <int P, typename Stage>
LC_INLINE void paint_run(const lc_border &border, int x, int y,
                         unsigned (&word)[packed_words<P, Stage>])
{
    constexpr int C = Stage::channels, size = C * sizeof(typename Stage::Type);
    typename Stage::Value pixel[C];
#pragma unroll
    for (int c = 0; c < C; c++)
        from_bits(border.value[c], pixel[c]);
    int first = min(max(-x, 0), P) * size;
    int end = (unsigned)y < (unsigned)border.height ? min(max(border.width - x, 0), P) * size : 0;
#pragma unroll
    for (int k = 0; k < packed_words<P, Stage>; k++) {
        unsigned inside = bytes_from(first - 4 * k) & ~bytes_from(end - 4 * k);
        word[k] = word[k] & inside | repeated_word<typename Stage::Type>(pixel, k) & ~inside;
    }
}

/* Of the P pixels from column x of an image row, replaces those that are up to `reach` outside the
 * image with the pixels that the border rule reads in their place. */
template <int P, typename Stage>
LC_INLINE void patch_run(const Stage &before, const lc_border &border, int reach, int x, int row,
                         unsigned (&word)[packed_words<P, Stage>])
{
    constexpr int size = Stage::channels * sizeof(typename Stage::Type);
    int end = min(x + P, border.width + reach);
#pragma unroll 1
    for (int column = x < 0 ? max(x, -reach) : max(x, border.width); column < end;
         column = column == -1 ? border.width : column + 1) {
        typename Stage::Value pixel[Stage::channels];
        evaluate<1>(before, lc_border_index(border.mode, column, border.width), row, nullptr,
                    pixel);
        int first = (column - x) * size;
#pragma unroll
        for (int k = 0; k < packed_words<P, Stage>; k++) {
            unsigned own = bytes_from(first - 4 * k) & ~bytes_from(first + size - 4 * k);
            word[k] = word[k] & ~own | repeated_word<typename Stage::Type>(pixel, k) & own;
        }
    }
}

/* `fetch` only issues the loads, and `finish` is the first to wait for them. Both are given the
 * same (x, y). Constant says whether the border's mode is LC_CONSTANT. */
template <int P, typename Stage, bool Constant>
struct PackedRun {
    static constexpr int words = packed_words<P, Stage>;
    typename Stage::template Raw<P> raw;
    int row;

    LC_METHOD void fetch(const Stage &before, const lc_border &border, int x, int y)
    {
        row = Constant ? min(max(y, 0), border.height - 1)
                       : lc_border_index(border.mode, y, border.height);
        before.fetch(raw, x, row);
    }

    /* Pixels that are over `reach` to the left or right of the image may be garbage. */
    LC_METHOD void finish(const Stage &before, const lc_border &border, int reach, int x, int y,
                          unsigned (&word)[words])
    {
        evaluate_packed<P>(before, raw, x, row, word);
        if (__builtin_expect(!reaches_border<P>(border, x, Constant ? y : 0), true))
            return;
        if constexpr (Constant)
            paint_run<P, Stage>(border, x, y, word);
        else if (reach > 0)
            patch_run<P>(before, border, reach, x, row, word);
    }
};
