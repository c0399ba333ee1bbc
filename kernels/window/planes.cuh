/* Reading and writing a tile's planes in shared memory. A Spot here counts from the top left corner
 * of its level's span. */
#pragma once

#include "window/program.cuh"

/* The sample at (x, y) from the tile's corner. */
template <typename Plane>
LC_INLINE typename Plane::Type *sample_of(const Inputs &in, int x, int y)
{
    return (typename Plane::Type *)(in.shared + Plane::offset + (y - Plane::top) * Plane::pitch +
                                    (x - Plane::left) * Plane::size);
}

/* Loads words First to Last of an aligned vector, as narrowly as one instruction can. */
template <int First, int Last>
LC_INLINE void load_part(unsigned *word, const unsigned *at)
{
    if constexpr (First == Last) {
        word[First] = at[First];
    } else if constexpr (First / 2 == Last / 2) {
        uint2 v = *(const uint2 *)(at + First);
        word[First] = v.x, word[Last] = v.y;
    } else {
        uint4 v = *(const uint4 *)at;
        word[0] = v.x, word[1] = v.y, word[2] = v.z, word[3] = v.w;
    }
}

/* Loads words First to Last, from an address that is aligned to Unit words. */
template <int Unit, int First, int Last>
LC_INLINE void load_range(unsigned *word, const unsigned *at)
{
    load_part<First, (Last < Unit ? Last : Unit - 1)>(word, at);
    if constexpr (Last >= Unit)
        load_range<Unit, 0, Last - Unit>(word + Unit, at + Unit);
}

/* The samples of a plane that a patch of a level taps, at these Offsets. They are in registers, so
 * every index must be known at compile time, and a sample that is never tapped costs nothing. */
template <typename Level, typename Plane, typename Offsets>
struct Taps {
    static constexpr int columns = Level::pixels + Offsets::width - 1;
    typename Plane::Value sample[Level::rows + Offsets::height - 1][columns];

    /* Loads the row that is dy below the patch's first. */
    LC_METHOD void load(const Inputs &in, Spot spot, int dy)
    {
        constexpr int in_word = 4 / Plane::size, run_words = Level::pixels / in_word;
        constexpr int first = Level::left + Offsets::left - Plane::left;
        const auto *row = sample_of<Plane>(in, Plane::left + spot.x, Level::top + spot.y + dy);
        if constexpr (run_words == 0) {
#pragma unroll
            for (int k = 0; k < columns; k++)
                sample[dy - Offsets::top][k] =
                    Sample<typename Plane::Type>::unpack(row[first + k], 0);
        } else {
            constexpr int unit = run_words < 4 ? run_words : 4, lead = first % (unit * in_word);
            constexpr int last = (lead + columns - 1) / in_word;
            unsigned word[last + unit];
            load_range<unit, lead / in_word, last>(word, (const unsigned *)(row + first - lead));
#pragma unroll
            for (int k = 0; k < columns; k++) {
                sample[dy - Offsets::top][k] = Sample<typename Plane::Type>::unpack(
                    word[(lead + k) / in_word], (lead + k) % in_word);
            }
        }
    }

    LC_METHOD typename Plane::Value at(int dx, int dy) const
    {
        return sample[dy - Offsets::top][dx - Offsets::left];
    }
};

/* Writes a row of a level's patch, as words, unless the plane's span leaves that patch out. */
template <typename Level, typename Plane, int Words>
LC_INLINE void put_words(const Inputs &in, Spot spot, const unsigned (&word)[Words])
{
    int x = Level::left + spot.x, y = Level::top + spot.y;
    if ((Plane::width == Level::width || (unsigned)(x - Plane::left) < Plane::width) &&
        (Plane::height == Level::height || (unsigned)(y - Plane::top) < Plane::height))
        store_words<4 * Words>((u8 *)sample_of<Plane>(in, x, y), word);
}

/* Likewise for every Stride-th value from `value` on. */
template <typename Level, typename Plane, int Stride = 1, typename Value>
LC_INLINE void put_values(const Inputs &in, Spot spot, const Value *value)
{
    unsigned word[Level::pixels];
#pragma unroll
    for (int i = 0; i < Level::pixels; i++)
        word[i] = to_bits(value[i * Stride]);
    put_words<Level, Plane>(in, spot, word);
}

/* Likewise for one of C channels, from pixels that are packed as in memory. */
template <typename Level, typename Plane, int C>
LC_INLINE void put_channel(const Inputs &in, Spot spot, const unsigned (&packed)[4 * C])
{
    constexpr int size = Plane::size, in_word = 4 / size;
    unsigned word[4];
#pragma unroll
    for (int k = 0; k < 4 * in_word; k++) {
        int from = (k * C + Plane::channel) * size, to = k % in_word * size;
        unsigned digits = ((1 << 4 * size) - 1) << 4 * to, taken = 0x7654 >> from % 4 * 4 << 4 * to;
        unsigned &into = word[k / in_word];
        if (C == 1 || size == 4)
            into = packed[from / 4];
        else
            into = __byte_perm(to ? into : 0, packed[from / 4], 0x3210 & ~digits | taken & digits);
    }
    put_words<Level, Plane>(in, spot, word);
}

/* A value as a plane holds it. */
template <typename Plane>
LC_INLINE typename Plane::Type sample_from(unsigned bits)
{
    typename Plane::Value value;
    from_bits(bits, value);
    return (typename Plane::Type)value;
}

/* Gives the sample at `at` in the image, which lies outside it, the value of the plane's border.
 * Only a wrapped border needs a pixel from beyond the tile. */
template <typename Plane>
LC_INLINE void set_outside(const Inputs &in, Spot at)
{
    Spot corner = in.corner;
    const lc_border &image = in.step.border;
    auto *sample = sample_of<Plane>(in, at.x - corner.x, at.y - corner.y);
    if constexpr (Plane::border == LC_CONSTANT) {
        *sample = sample_from<Plane>(in.param(Plane::constant));
    } else {
        int x = lc_border_index_near(Plane::border, at.x, image.width);
        int y = lc_border_index_near(Plane::border, at.y, image.height);
        if constexpr (Plane::border == LC_WRAP) {
            Before::Value pixel[Before::channels];
            evaluate<1>(in.before, x, y, nullptr, pixel);
            *sample = sample_from<Plane>(to_bits(pixel[Plane::channel]));
        } else {
            *sample = *sample_of<Plane>(in, x - corner.x, y - corner.y);
        }
    }
}

/* Index k of the 2 * Reach that lie just outside 0 to size - 1. */
template <int Reach>
LC_INLINE int just_outside(int k, int size)
{
    return k < Reach ? k - Reach : size + k - Reach;
}

/* Applies a plane's border, wherever a tile reaches outside the image: first in the columns beside
 * the image, and then in the rows above and below it. */
template <typename Plane, typename Tile>
LC_INLINE void apply_border(const Inputs &in)
{
    constexpr int X = Plane::reach_x, Y = Plane::reach_y;
    constexpr int columns = Tile::width + 2 * X, rows = Tile::height + 2 * Y, beside = 2 * X * rows;
    int width = in.step.border.width, height = in.step.border.height;
    int left = in.corner.x - X, top = in.corner.y - Y;
    int first = left < 0 || left + columns > width ? 0 : beside;
    int end = top < 0 || top + rows > height ? beside + 2 * Y * columns : beside;
#pragma unroll 1
    for (int k = first + threadIdx.x; k < end; k += THREADS) {
        Spot at = k < beside ? Spot{just_outside<X>(k / rows, width), top + k % rows}
                             : Spot{left + (k - beside) % columns,
                                    just_outside<Y>((k - beside) / columns, height)};
        bool in_tile = (unsigned)(at.x - left) < columns && (unsigned)(at.y - top) < rows;
        if (in_tile && (k < beside ? at.y < height + Y : (unsigned)at.x < (unsigned)width))
            set_outside<Plane>(in, at);
    }
}
