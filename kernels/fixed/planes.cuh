/* A tile of u8 pixels in shared memory with each channel apart, which is how the tensor cores take
 * them. It suits a kernel that reads each sample many times. */
#pragma once

#include "fixed/mma.cuh"
#include "stage/border.cuh"
#include "stage/packed.cuh"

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

/* Rows are an odd number of vectors apart. So there is no bank conflict when lane t of group g
 * takes word t of 16 bytes of row g, as `multiply` wants. */
template <int Channels, int Rows, int Width>
struct alignas(16) Planes {
    static constexpr int channels = Channels, rows = Rows, width = Width;
    u8 byte[Channels][Rows][(Width / 16 | 1) * 16];

    LC_METHOD u8 &sample(int c, int y, int x) { return byte[c][y][x]; }

    /* The four samples from column x, which is a multiple of 4. */
    LC_METHOD unsigned &word(int c, int y, int x) { return *(unsigned *)&byte[c][y][x]; }

    /* Evaluates a fetched run from (x, y) of the image, into a row and column of the tile. */
    template <int P, typename Stage>
    LC_METHOD void put(const Stage &before, typename Stage::template Raw<P> &raw, int x, int y,
                       int row, int column)
    {
        unsigned planar[Channels][P / 4];
        evaluate_planar<P>(before, raw, x, y, planar);
#pragma unroll
        for (int c = 0; c < Channels; c++)
            store_words<P>(&byte[c][row][column], planar[c]);
    }
};
