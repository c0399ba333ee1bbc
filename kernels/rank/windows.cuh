/* The windows of rank_strip.cuh. A lane's run of P pixels is held as keys (see rank/keys.cuh). Each
 * key has a sample from the left half of the run, and the same sample of the right half:
 *
 *     pixels   a b c d e f g h          keys   ae bf cg dh
 *
 * So the neighbours of a key's two samples are in the neighbouring key. A window takes two rows at
 * a time, and gives the two result rows that are its radius above them. */
#pragma once

#include "rank/keys.cuh"
#include "stage/store.cuh"

/* Extends a lane's N keys by Halo more on each side, with samples from the neighbouring lanes. */
template <int Halo, int N>
LC_INLINE void add_halo(const unsigned (&own)[N], unsigned (&wide)[N + 2 * Halo])
{
#pragma unroll
    for (int k = 0; k < N; k++)
        wide[Halo + k] = own[k];
#pragma unroll
    for (int i = 0; i < Halo; i++) {
        if (i / N % 2 != 0)
            continue;
        /* Another lane's key belongs 2 N keys from its own place. The key half way there has one
         * half of it. */
        int lanes = i / (2 * N) + 1, left = Halo - 1 - i, right = Halo + N + i;
        unsigned from_left = __shfl_up_sync(ALL_LANES, own[N - 1 - i % N], lanes);
        unsigned from_right = __shfl_down_sync(ALL_LANES, own[i % N], lanes);
        wide[left] = __byte_perm(from_left, wide[left + N], 0x5432);
        wide[right] = __byte_perm(wide[right - N], from_right, 0x5432);
        if (i + N < Halo) {
            wide[left - N] = from_left;
            wide[right + N] = from_right;
        }
    }
}

/* The least or the greatest of a disk or a cross. Each input row is widened a pixel at a time, and
 * each of its widths goes into the results whose windows have that width there. */
template <typename T, int C, int P, int Rank, int RX, int RY, int Footprint>
struct RankWindow {
    static constexpr int N = P * C / 2;
    typedef Extreme<T, Rank> Pick;
    unsigned partial[2 * RY][N]; /* of the next result rows */

    /* Four bits for each distance from the centre row. */
    static constexpr unsigned long long half_widths()
    {
        unsigned long long all = 0;
        for (int dy = RY; dy >= 0; dy--)
            all = all << 4 | lc_half_width({Rank, RX, RY, Footprint}, dy);
        return all;
    }

    LC_METHOD void push_row(const unsigned (&row)[N], unsigned (&out)[N])
    {
        constexpr unsigned long long widths = half_widths();
        unsigned wide[N + 2 * RX * C];
        add_halo<RX * C>(row, wide);
#pragma unroll
        for (int k = 0; k < N; k++) {
            unsigned chord[RX + 1] = {row[k]};
#pragma unroll
            for (int w = 1; w <= RX; w++)
                chord[w] = Pick::of(chord[w - 1], wide[k + (RX - w) * C], wide[k + (RX + w) * C]);
            out[k] = Pick::of(partial[0][k], row[k]);
#pragma unroll
            for (int j = 1; j < 2 * RY; j++)
                partial[j - 1][k] =
                    Pick::of(partial[j][k], chord[widths >> 4 * (j < RY ? RY - j : j - RY) & 15]);
            partial[2 * RY - 1][k] = row[k];
        }
    }

    LC_METHOD void push(const unsigned (&row)[2][N], bool, unsigned (&out)[2][N])
    {
        push_row(row[0], out[0]);
        push_row(row[1], out[1]);
    }
};

/* The least or the greatest of a rectangle. Either radius may be 0. */
template <typename T, int C, int P, int Rank, int R, int RY>
struct RankWindow<T, C, P, Rank, R, RY, LC_RECTANGLE> {
    static constexpr int N = P * C / 2;
    typedef Extreme<T, Rank> Pick;
    unsigned last[RY > 0 ? 2 * RY : 2][N]; /* last[j] is the extreme of the last j + 1 rows */

    /* Adjacent windows overlap, so a group of them takes the part that they all have only once.
     * Each then adds a running extreme on its left, and another on its right. */
    static LC_METHOD void along_row(unsigned (&key)[N])
    {
        constexpr int most = R >= 4 ? 8 : R >= 2 ? 4 : 1, group = most < P / 2 ? most : P / 2;
        unsigned wide[N + 2 * R * C];
        add_halo<R * C>(key, wide);
#pragma unroll
        for (int g = 0; g < N / group; g++) {
            int first = g / C * group * C + g % C;
            unsigned left = wide[first + 2 * R * C], right = 0;
#pragma unroll
            for (int i = 2 * R - 1; i >= 0; i--) {
                left = Pick::of(left, wide[first + i * C]);
                if (i < group)
                    key[first + i * C] = left;
            }
#pragma unroll
            for (int i = 1; i < group; i++) {
                unsigned next = wide[first + (2 * R + i) * C];
                right = i == 1 ? next : Pick::of(right, next);
                key[first + i * C] = Pick::of(key[first + i * C], right);
            }
        }
    }

    /* Unless the results are `wanted`, `out` may hold anything. */
    LC_METHOD void push(const unsigned (&row)[2][N], bool wanted, unsigned (&out)[2][N])
    {
#pragma unroll
        for (int k = 0; k < N; k++) {
            unsigned lower = row[1][k], both = Pick::of(row[0][k], lower);
            if constexpr (RY > 0) {
                out[0][k] = Pick::of(last[2 * RY - 1][k], row[0][k]);
                out[1][k] = Pick::of(last[2 * RY - 2][k], both);
            } else {
                out[0][k] = row[0][k];
                out[1][k] = lower;
            }
#pragma unroll
            for (int j = 2 * RY - 1; j >= 2; j--)
                last[j][k] = Pick::of(last[j - 2][k], both);
            last[1][k] = both;
            last[0][k] = lower;
        }
        if (R > 0 && wanted) {
            along_row(out[0]);
            along_row(out[1]);
        }
    }
};

/* The median of nine. With each column sorted, it is the middle one of: the greatest of the three
 * lows, the middle of the three middles, and the least of the three highs. */
template <typename T, int C, int P>
struct RankWindow<T, C, P, LC_RANK_MEDIAN, 1, 1, LC_RECTANGLE> {
    static constexpr int N = P * C / 2;
    typedef Extreme<T, LC_RANK_LEAST> Least;
    typedef Extreme<T, LC_RANK_GREATEST> Greatest;
    unsigned last[2][N];

    static LC_METHOD unsigned middle(unsigned a, unsigned b, unsigned c)
    {
        return a ^ b ^ c ^ Least::of(a, b, c) ^ Greatest::of(c, b, a);
    }

    static LC_METHOD void medians(const unsigned *a, const unsigned *b, const unsigned *c,
                                  unsigned *out)
    {
        unsigned sorted[3][N], low[N + 2 * C], mid[N + 2 * C], high[N + 2 * C];
#pragma unroll
        for (int k = 0; k < N; k++) {
            sorted[0][k] = Least::of(a[k], b[k], c[k]);
            sorted[1][k] = middle(a[k], b[k], c[k]);
            sorted[2][k] = Greatest::of(c[k], b[k], a[k]);
        }
        add_halo<C>(sorted[0], low);
        add_halo<C>(sorted[1], mid);
        add_halo<C>(sorted[2], high);
#pragma unroll
        for (int k = 0; k < N; k++)
            out[k] = middle(Greatest::of(low[k], low[k + C], low[k + 2 * C]),
                            middle(mid[k], mid[k + C], mid[k + 2 * C]),
                            Least::of(high[k], high[k + C], high[k + 2 * C]));
    }

    LC_METHOD void push(const unsigned (&row)[2][N], bool wanted, unsigned (&out)[2][N])
    {
        if (wanted) {
            medians(last[0], last[1], row[0], out[0]);
            medians(last[1], row[0], row[1], out[1]);
        }
#pragma unroll
        for (int k = 0; k < 2 * N; k++)
            last[k / N][k % N] = row[k / N][k % N];
    }
};

/* The window over a stage's output. */
template <typename Stage, int P, int Rank, int RX, int RY, int Footprint>
using WindowOver = RankWindow<typename Stage::Type, Stage::channels, P, Rank, RX, RY, Footprint>;

/* A run of samples of type T, from words to keys. */
template <typename T, int N>
LC_INLINE void unpack_run(const unsigned *word, unsigned (&key)[N])
{
#pragma unroll
    for (int k = 0; k < N; k++)
        key[k] = make_key<T>(word, k, word, k + N);
}
