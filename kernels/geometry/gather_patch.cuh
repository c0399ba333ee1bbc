/* For gather.cuh: a patch is a rectangle of the input and its border, copied to shared memory.
 *
 * Each pixel takes WORDS words, one in each plane of CELLS words. Rows are 16 n + 1 words apart,
 * and may be in reverse order. That choice makes a step across and a step down move the same way
 * through the banks, for a warp that samples along a sloping line. So at any angle only about two
 * of its lanes share a bank. */
#pragma once

#include "filters/combine.cuh"
#include "geometry/gather_place.cuh"
#include "geometry/sampling.h"
#include "stage/border.cuh"

constexpr int C = Before::channels;
typedef Before::Value Value; /* float, unless TAPS is 1 */
typedef Combine<LC_SUM, FINITE> Taps;

/* Samples are held in HELD_BYTES each: as u8, as u16, or as the bits of a Value. */
typedef Choose<HELD_BYTES == 1, u8, u16>::Type Narrow;
constexpr int PER_WORD = 4 / HELD_BYTES, WORDS = (C + PER_WORD - 1) / PER_WORD;
typedef unsigned Planes[WORDS][CELLS];

struct alignas(16) Patch {
    int left, top;
    int width, height;   /* multiples of 4; both 0 if there is no patch */
    int origin, pitch;   /* its pixel (x, y) is in cell origin + y * pitch + x */
    unsigned reciprocal; /* of the width, times 2^24 and rounded up */
};

/* Whether the stored image's bytes can go into a patch as they are. */
constexpr bool COPIES = Before::verbatim && (C == 1 || HELD_BYTES == sizeof(Before::Type));

/* The patch that has the windows whose first taps lie between these bounds, if it has room. Its
 * left edge is moved so that runs of 4 pixels start at whole vectors of the first source. */
LC_INLINE Patch patch_around(const Before &before, int2 least, int2 greatest, bool reversed)
{
    constexpr int pixel = C * sizeof(Before::Type),
                  step = access_width(4 * pixel) / (pixel & -pixel);
    int left = least.x - (least.x + before.source[0].map.x0 & (COPIES ? step - 1 : 3));
    int width = (greatest.x - left + TAPS + 3) & -4;
    int height = (greatest.y - least.y + TAPS + 3) & -4;
    int pitch = ((width + 15) & -16) + 1;
    if (width > 256 || height > 256 || pitch * height > CELLS)
        return {};
    return {left,
            least.y,
            width,
            height,
            reversed ? (height - 1) * pitch : 0,
            reversed ? -pitch : pitch,
            (1u << 24) / width + 1};
}

/* Puts 4 adjacent pixels in the planes. */
LC_INLINE void hold(Planes &planes, int cell, const Value (&value)[4 * C])
{
#pragma unroll
    for (int k = 0; k < 4 * WORDS; k++) {
        int i = k / WORDS, first = k % WORDS * PER_WORD;
        unsigned word = to_bits(value[i * C + first]);
        if constexpr (HELD_BYTES < 4) { /* adding 2^23 leaves a whole number in the low bits */
            word = lc_bits(lc_float(word) + 0x1p23f);
#pragma unroll
            for (int c = 1; c < PER_WORD && first + c < C; c++)
                word = __byte_perm(word, lc_bits(value[i * C + first + c] + 0x1p23f),
                                   HELD_BYTES == 2 ? 0x5410 : 0x3210 + ((4 - c) << 4 * c));
        }
        planes[k % WORDS][cell + i] = word;
    }
}

/* A run of 4 pixels inside the input, on its way from memory to the planes. */
template <bool Copies, typename Stage = Before>
struct Run {
    typename Stage::template Raw<4> raw;

    LC_METHOD void fetch(const Stage &before, int x, int y) { before.fetch(raw, x, y); }

    LC_METHOD void put(Planes &planes, int cell, const Stage &before, int x, int y)
    {
        Value value[4 * C];
        before.eval(raw, x, y, nullptr, value);
        hold(planes, cell, value);
    }
};

template <typename Stage>
struct Run<true, Stage> {
    typedef typename Stage::Type Type;
    static constexpr int pixel = C * sizeof(Type), unit = access_width(4 * pixel);
    unsigned word[pixel + 1];

    LC_METHOD void fetch(const Stage &before, int x, int y)
    {
        const lc_source &source = before.source[0];
        const u8 *at = source_row<true>(source, y) + (unsigned)(source.map.x0 + x) * pixel;
#pragma unroll
        for (int k = 0; k < 4 * pixel; k += unit)
            load_words<unit>(word + k / 4, at + k, true);
        word[pixel] = 0;
    }

    LC_METHOD void put(Planes &planes, int cell, const Stage &, int, int)
    {
#pragma unroll
        for (int k = 0; k < 4 * WORDS; k++) {
            int byte = k / WORDS * pixel + k % WORDS * 4;
            planes[k % WORDS][cell + k / WORDS] =
                C == 1 ? to_bits(Sample<Type>::unpack(word[byte / 4], byte % 4 / pixel))
                       : __funnelshift_r(word[byte / 4], word[byte / 4 + 1], byte % 4 * 8);
        }
    }
};

/* A patch is filled 4 pixels at a time. Consecutive runs go down 4 rows and then across, so those
 * of a warp fall in different banks. This gives the (x, y) of a run. */
LC_INLINE int2 run_in(const Patch &patch, int run)
{
    int fours = (unsigned)run * patch.reciprocal >> 24;
    return {(run & -4) - fours * patch.width, 4 * fours + (run & 3)};
}

/* All the threads of the block call this. */
LC_INLINE void fill_patch(Planes &planes, const Patch &patch, const Before &before,
                          const lc_border &border)
{
    int runs = patch.width * patch.height >> 2;
    bool is_inside = patch.left >= 0 && patch.left + patch.width <= border.width &&
                     patch.top >= 0 && patch.top + patch.height <= border.height;
#pragma unroll 1
    for (int first = threadIdx.x; is_inside && first < runs; first += LOADS * THREADS) {
        Run<COPIES> run[LOADS];
        int2 at[LOADS];
#pragma unroll
        for (int k = 0; k < LOADS; k++) {
            /* Past the end, repeat the first run: a branch would keep the loads apart. */
            at[k] = run_in(patch, first + k * THREADS < runs ? first + k * THREADS : first);
            run[k].fetch(before, patch.left + at[k].x, patch.top + at[k].y);
        }
#pragma unroll
        for (int k = 0; k < LOADS; k++)
            run[k].put(planes, patch.origin + at[k].y * patch.pitch + at[k].x, before,
                       patch.left + at[k].x, patch.top + at[k].y);
    }
#pragma unroll 1
    for (int run = threadIdx.x; !is_inside && run < runs; run += THREADS) {
        int2 at = run_in(patch, run);
        Value value[4 * C];
        evaluate_bordered<4>(before, border.mode, border, patch.left + at.x, patch.top + at.y,
                             value);
        hold(planes, patch.origin + at.y * patch.pitch + at.x, value);
    }
}

/* Sample c of a pixel's words. The bits of a u8 or u16, taken as a float, are its value times
 * 2^-149. So it needs no conversion, if the weights make up for that. */
LC_INLINE float held_sample(const unsigned (&word)[WORDS], int c)
{
    unsigned bits = word[c / PER_WORD];
    return lc_float(HELD_BYTES == 4   ? bits
                    : HELD_BYTES == 2 ? __byte_perm(bits, 0, c % 2 ? 0x4432 : 0x4410)
                                      : __byte_perm(bits, 0, 0x4440 + c));
}

/* Samples a window that is counted from the patch's corner. */
template <typename Out>
LC_INLINE void sample_patch(const Planes &planes, const Patch &patch, Window at, Out (&out)[C])
{
    const unsigned *first = planes[0] + patch.origin + at.y * patch.pitch + at.x;
    if constexpr (TAPS == 1) {
#pragma unroll
        for (int c = 0; c < C; c++)
            if constexpr (HELD_BYTES == 4)
                from_bits(first[c * CELLS], out[c]);
            else
                out[c] = Sample<Narrow>::unpack(first[c / PER_WORD * CELLS], c % PER_WORD);
    } else {
        float along[TAPS], down[TAPS];
        lc_tap_weights(at.x_fraction, TAPS, HELD_BYTES < 4 ? 0x1p120f : 1, along);
        lc_tap_weights(at.y_fraction, TAPS, HELD_BYTES < 4 ? 0x1p29f : 1, down);
#pragma unroll
        for (int j = 0; j < TAPS; j++) {
            float row[C] = {};
#pragma unroll
            for (int i = 0; i < TAPS; i++) {
                unsigned word[WORDS];
#pragma unroll
                for (int k = 0; k < WORDS; k++)
                    word[k] = first[k * CELLS + j * patch.pitch + i];
#pragma unroll
                for (int c = 0; c < C; c++)
                    row[c] = Taps::add(row[c], along[i], held_sample(word, c));
            }
#pragma unroll
            for (int c = 0; c < C; c++)
                out[c] = Taps::add(out[c], down[j], row[c]);
        }
    }
}
