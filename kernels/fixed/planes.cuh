/* A tile of u8 pixels in shared memory with each channel apart, which is how the tensor cores take
 * them. A block fills one from its Before stage, and stores another through its After stage. */
#pragma once

#include "fixed/mma.cuh"
#include "stage/border.cuh"
#include "stage/packed.cuh"

/* Rows are an odd number of vectors apart. So there is no bank conflict when lane t of group g
 * takes word t of 16 bytes of row g, as `multiply` wants. */
template <int Channels, int Rows, int Width>
struct alignas(16) Planes {
    static constexpr int channels = Channels, rows = Rows, width = Width;
    u8 byte[Channels][Rows][(Width / 16 | 1) * 16];

    /* The four samples from column x, which is a multiple of 4. */
    LC_METHOD unsigned &word(int c, int y, int x) { return *(unsigned *)&byte[c][y][x]; }
};

/* One read of 4, 8 or 16 bytes of shared memory. */
template <int Bytes>
LC_INLINE void read_words(unsigned *word, const u8 *at)
{
    if constexpr (Bytes == 16) {
        uint4 v = *(const uint4 *)at;
        word[0] = v.x, word[1] = v.y, word[2] = v.z, word[3] = v.w;
    } else if constexpr (Bytes == 8) {
        uint2 v = *(const uint2 *)at;
        word[0] = v.x, word[1] = v.y;
    } else {
        word[0] = *(const unsigned *)at;
    }
}

/* A word of four bytes from anywhere in `word`: its byte b is their byte number place(b). The
 * places must be known at compile time. It takes one instruction for each word after the first. */
template <int N, typename Place>
LC_INLINE unsigned collect_bytes(const unsigned (&word)[N], Place place)
{
    unsigned out = word[place(0) / 4], kept = 0, done = 0;
#pragma unroll
    for (int b = 0; b < 4; b++)
        if (place(b) / 4 == place(0) / 4)
            kept |= place(b) % 4 << 4 * b, done |= 1 << b;
#pragma unroll
    for (int first = 1; first < 4; first++) {
        if (done >> first & 1)
            continue;
#pragma unroll
        for (int b = first; b < 4; b++)
            if (place(b) / 4 == place(first) / 4)
                kept = (kept & ~(15 << 4 * b)) | (4 + place(b) % 4) << 4 * b, done |= 1 << b;
        out = __byte_perm(out, word[place(first) / 4], kept);
        kept = 0x3210;
    }
    return kept == 0x3210 ? out : __byte_perm(out, 0, kept);
}

/* Like before.eval, giving the P samples of each channel as words. */
template <int P, typename Stage>
LC_INLINE void evaluate_planar(const Stage &before, typename Stage::template Raw<P> &raw, int x,
                               int y, unsigned (&word)[Stage::channels][P / 4])
{
    constexpr int C = Stage::channels;
    if constexpr (Stage::verbatim) {
        unsigned packed[P * C / 4];
        evaluate_packed<P>(before, raw, x, y, packed);
#pragma unroll
        for (int k = 0; k < P * C / 4; k++)
            word[k % C][k / C] =
                collect_bytes(packed, [=](int b) { return (k / C * 4 + b) * C + k % C; });
    } else {
        float value[P * C];
        before.eval(raw, x, y, nullptr, value);
#pragma unroll
        for (int k = 0; k < P * C / 4; k++) {
            const float *first = value + k / C * 4 * C + k % C;
            const float four[] = {first[0], first[C], first[2 * C], first[3 * C]};
            word[k % C][k / C] = Sample<u8>::pack(four);
        }
    }
}

/* The part of the input that goes into a tile. Its corner is (x, y), where x is a multiple of 16
 * unless the stage is cropped. Only the tile's columns from `first` to before `end` are needed. */
struct TileArea {
    int x, y, first, end;
};

/* Fills a Tile, which is some Planes, with all the `Threads` of a block. `Lanes` neighbouring
 * threads share a row, and each takes a run of P pixels at a time.
 *
 * `fetch` issues the loads and `write` uses them, so the block can do other work between. That
 * needs the registers to hold all a thread's loads; unless Held, `write` does everything.
 *
 * Unless Bordered, the tile gets garbage wherever it lies outside the image. */
template <typename Stage, typename Tile, int P, int Threads, int Lanes, bool Held, bool Bordered>
struct TileLoader {
    static constexpr int C = Stage::channels, rows_at_once = Threads / Lanes;
    static constexpr int turns_down = (Tile::rows + rows_at_once - 1) / rows_at_once;
    static constexpr int turns_across = (Tile::width / P + Lanes - 1) / Lanes;
    static constexpr int turns = turns_down * turns_across;
    typedef typename Stage::template Raw<P> Raw;

    const Stage &before;
    const lc_border &border;
    Raw held[Held ? turns : 1];

    /* The row of the image that is read for row y. */
    LC_METHOD int image_row(int y) const
    {
        if (!Bordered)
            return min(y, border.height - 1);
        bool inside = (unsigned)y < (unsigned)border.height;
        return __builtin_expect(inside, true) ? y : lc_border_index(border.mode, y, border.height);
    }

    /* Calls body(raw, row, column, image row) for each of this thread's runs. */
    template <typename Body>
    LC_METHOD void for_each_run(TileArea area, Body body)
    {
#pragma unroll(Held ? turns_down : 1)
        for (int down = 0; down < turns_down; down++) {
            int row = down * rows_at_once + threadIdx.x / Lanes, from = image_row(area.y + row);
#pragma unroll(Held ? turns_across : 1)
            for (int across = 0; across < turns_across; across++) {
                int column = (across * Lanes + threadIdx.x % Lanes) * P;
                if (column < area.end && (Tile::rows % rows_at_once == 0 || row < Tile::rows))
                    body(held[Held ? down * turns_across + across : 0], row, column, from);
            }
        }
    }

    LC_METHOD void fetch(TileArea area)
    {
        if constexpr (Held)
            for_each_run(area, [&](Raw &raw, int, int column, int from) {
                before.fetch(raw, area.x + column, from);
            });
    }

    /* Puts the border, a pixel at a time, over what the runs have put outside the image: at the
     * sides, and for a constant border above and below too. */
    LC_METHOD void write_border(Tile &tile, TileArea area, bool everywhere) const
    {
        int left = everywhere ? area.end : lc_iclamp(-area.x, area.first, area.end);
        int right = lc_iclamp(border.width - area.x, left, area.end);
#pragma unroll 1
        for (int i = threadIdx.x; i < (left - area.first + area.end - right) * Tile::rows;
             i += Threads) {
            int row = i % Tile::rows, column = area.first + i / Tile::rows;
            column += column < left ? 0 : right - left;
            int x = area.x + column, y = area.y + row;
            float pixel[C];
            if (border.mode != LC_CONSTANT)
                evaluate<1>(before, lc_border_index(border.mode, x, border.width), image_row(y),
                            nullptr, pixel);
            else if ((unsigned)x < (unsigned)border.width && (unsigned)y < (unsigned)border.height)
                continue;
            else
                paint_outside<1, C>(border, x, y, pixel);
#pragma unroll
            for (int c = 0; c < C; c++)
                tile.byte[c][row][column] = Sample<u8>::narrow(pixel[c]);
        }
    }

    /* Every thread must call this. The tile is ready after the block's next barrier. */
    LC_METHOD void write(Tile &tile, TileArea area)
    {
        for_each_run(area, [&](Raw &raw, int row, int column, int from) {
            if constexpr (!Held)
                before.fetch(raw, area.x + column, from);
            unsigned word[C][P / 4];
            evaluate_planar<P>(before, raw, area.x + column, from, word);
#pragma unroll
            for (int c = 0; c < C; c++)
                store_words<P>(&tile.byte[c][row][column], word[c]);
        });
        if constexpr (Bordered) {
            bool at_side = area.x + area.first < 0 || area.x + area.end > border.width;
            bool has_constant_rows =
                border.mode == LC_CONSTANT && (area.y < 0 || area.y + Tile::rows > border.height);
            if (__builtin_expect(at_side || has_constant_rows, false)) {
                __syncthreads();
                write_border(tile, area, has_constant_rows);
            }
        }
    }
};

/* Runs the last stage on a Tile of results whose corner is (x, y), and stores it, with all the
 * `Threads` of a block. The tile's width is a power of two, and each thread takes P pixels. */
template <int P, int Threads, typename Stage, typename Tile>
LC_INLINE void store_tile(const Stage &after, const lc_target &target, Tile &tile, int x, int y)
{
    constexpr int C = Tile::channels, runs = Tile::width / P;
    static_assert(runs * Tile::rows % 32 == 0, "whole warps store together");
#pragma unroll 1
    for (int i = threadIdx.x; i < runs * Tile::rows; i += Threads) {
        int row = (unsigned)i / runs, column = (unsigned)i % runs * P;
        unsigned planar[C * P / 4];
#pragma unroll
        for (int c = 0; c < C; c++)
            read_words<P>(planar + c * P / 4, &tile.byte[c][row][column]);
        lc_target part = target;
        part.end = y + row < target.height ? target.end : 0;
        int stored_row = min(y + row, target.height - 1);
        constexpr int lanes = runs < 32 ? runs : 32;
        if constexpr (Stage::verbatim) {
            unsigned packed[C * P / 4];
#pragma unroll
            for (int k = 0; k < C * P / 4; k++)
                packed[k] = collect_bytes(
                    planar, [=](int b) { return (4 * k + b) % C * P + (4 * k + b) / C; });
            store_packed<u8, P, lanes>(after, part, x + column, stored_row, packed);
        } else {
            float value[P * C];
#pragma unroll
            for (int k = 0; k < P * C; k++)
                value[k] = Sample<u8>::unpack(planar[(k % C * P + k / C) / 4], k / C % 4);
            evaluate_and_store<P, lanes>(after, part, x + column, stored_row, value);
        }
    }
}
