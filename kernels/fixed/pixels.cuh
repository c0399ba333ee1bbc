/* A tile of u8 pixels in shared memory as they lie in an image, channels interleaved. It can be
 * filled and stored by plain copies, and a lane separates the channels of what it reads. */
#pragma once

#include "fixed/planes.cuh"

/* Rows are an odd number of vectors apart. So with one channel or three there is no bank conflict
 * when lane t of group g takes pixels 4t to 4t + 3 of row g. */
template <int Channels, int Rows, int Width>
struct alignas(16) Pixels {
    static constexpr int channels = Channels, rows = Rows, width = Width;
    u8 byte[Rows][(Width * Channels / 16 | 1) * 16];

    LC_METHOD u8 &sample(int c, int y, int x) { return byte[y][x * Channels + c]; }

    /* These two move the pixels from column x, which is a multiple of their number. */
    template <int Words>
    LC_METHOD void read(int y, int x, unsigned (&word)[Words])
    {
        constexpr int unit = access_width(4 * Words);
#pragma unroll
        for (int k = 0; k < 4 * Words; k += unit)
            read_words<unit>(word + k / 4, &sample(k, y, x));
    }

    template <int Words>
    LC_METHOD void write(int y, int x, const unsigned (&word)[Words])
    {
        constexpr int unit = access_width(4 * Words);
#pragma unroll
        for (int k = 0; k < 4 * Words; k += unit)
            store_words<unit>(&sample(k, y, x), word + k / 4);
    }

    /* As in Planes. */
    template <int P, typename Stage>
    LC_METHOD void put(const Stage &before, typename Stage::template Raw<P> &raw, int x, int y,
                       int row, int column)
    {
        unsigned word[P * Channels / 4];
        evaluate_packed<P>(before, raw, x, y, word);
        write(row, column, word);
    }
};

/* Runs the last stage on some Pixels whose corner is (x, y), and stores them. `Threads` threads do
 * it together, in whole warps, and this one is number `thread`. Each takes P pixels at a time. The
 * tile's width is a power of two. */
template <int P, int Threads, typename Stage, typename Tile>
LC_INLINE void store_tile(const Stage &after, const lc_target &target, Tile &tile, int thread,
                          int x, int y)
{
    constexpr int C = Tile::channels;
    if constexpr (Stage::verbatim) {
        /* With three channels, a quarter of the lanes idle. In return each keeps to one column. */
        constexpr int lanes = Tile::width / 16 * (C == 3 ? 4 : C), rows_at_once = Threads / lanes;
        int row = (unsigned)thread / lanes, offset = (unsigned)thread % lanes * 16;
        bool has_column = offset < Tile::width * C && x * C + offset < target.end;
        int rows = has_column ? min(target.height - y, Tile::rows) - row : 0;
        u8 *to = row_address(target.address + x * C + offset, target.pitch, y + row);
#pragma unroll
        for (int down = 0; down < Tile::rows; down += rows_at_once)
            if (down < rows)
                *(uint4 *)row_address((unsigned long long)to, target.pitch, down) =
                    *(const uint4 *)&tile.byte[row + down][offset];
    } else {
        constexpr int runs = Tile::width / P;
        static_assert(runs * Tile::rows % 32 == 0, "whole warps store together");
#pragma unroll 1
        for (unsigned i = thread; i < runs * Tile::rows; i += Threads) {
            int row = i / runs, column = i % runs * P;
            unsigned word[P * C / 4];
            tile.read(row, column, word);
            lc_target part = target;
            part.end = y + row < target.height ? target.end : 0;
            store_packed<u8, P, (runs < 32 ? runs : 32)>(after, part, x + column,
                                                         min(y + row, target.height - 1), word);
        }
    }
}
