/* One level of a wavelet as a Window for kernels/filters/strip.cuh, on interleaved samples. P is
 * even, and so are the first row and column of every strip. Sign is 1 for the forward transform and
 * -1 for the inverse. */
#pragma once

#include "filters/strip.cuh"
#include "wavelets/lifting.h"

template <typename Value, int P, int C, int Wavelet, int Sign, bool Horizontal, bool Vertical>
struct Lifting {
    typedef Value Result;
    static constexpr int steps = LC_LIFTING_STEPS(Wavelet);
    static constexpr int channels = C, pixels = P, x_radius = steps, y_radius = steps;
    unsigned held[P * C], earlier[steps][P * C];

    /* The lifting step that is done nth: the inverse does them in reverse order. */
    static LC_METHOD int step_at(int nth) { return Sign > 0 ? nth : steps - 1 - nth; }

    static LC_METHOD void scale_columns(unsigned (&v)[P * C])
    {
#pragma unroll
        for (int k = 0; k < P * C; k++)
            v[k] = lc_lift_gain(Wavelet, Sign, k / C % 2, v[k]);
    }

    static LC_METHOD void scale_row(unsigned (&v)[P * C], bool odd)
    {
#pragma unroll
        for (int k = 0; k < P * C; k++)
            v[k] = lc_lift_gain(Wavelet, Sign, odd, v[k]);
    }

    static LC_METHOD void along(unsigned (&v)[P * C])
    {
        if (Sign < 0)
            scale_columns(v);
#pragma unroll
        for (int nth = 0; nth < steps; nth++) {
            int step = step_at(nth), first = 1 - step % 2;
#pragma unroll
            for (int c = 0; c < C; c++) {
                unsigned beyond = first ? __shfl_down_sync(ALL_LANES, v[c], 1)
                                        : __shfl_up_sync(ALL_LANES, v[(P - 1) * C + c], 1);
#pragma unroll
                for (int i = first; i < P; i += 2)
                    v[i * C + c] = lc_lift(Wavelet, step, Sign, v[i * C + c],
                                           i == 0 ? beyond : v[(i + P - 1) % P * C + c],
                                           i == P - 1 ? beyond : v[(i + 1) % P * C + c]);
            }
        }
        if (Sign > 0)
            scale_columns(v);
    }

    /* Lifts down the columns: takes a row in `v`, and replaces it with the finished row that is
     * `steps` above it. A lifting step needs the rows on both sides, so rows are taken in pairs.
     * The first of a pair waits in `held`. The second lets every step advance by one row, each
     * using the output of the step before it, and the row that it kept in `earlier`. */
    LC_METHOD void down(unsigned (&v)[P * C], bool odd)
    {
        if (Sign < 0)
            scale_row(v, odd);
#pragma unroll
        for (int k = 0; k < P * C; k++) {
            unsigned newest = v[k], waiting = held[k];
            if (odd == (Sign > 0)) {
                held[k] = newest;
                v[k] = earlier[steps - 1][k];
                continue;
            }
#pragma unroll
            for (int nth = 0; nth < steps; nth++) {
                unsigned lifted =
                    lc_lift(Wavelet, step_at(nth), Sign, waiting, earlier[nth][k], newest);
                waiting = earlier[nth][k];
                earlier[nth][k] = newest;
                newest = lifted;
            }
            v[k] = newest;
        }
        if (Sign > 0)
            scale_row(v, odd);
    }

    /* Delays rows by `steps`, as `down` does, without changing them. */
    LC_METHOD void delay(unsigned (&v)[P * C])
    {
#pragma unroll
        for (int k = 0; k < steps * P * C; k++) {
            unsigned older = earlier[k / (P * C)][k % (P * C)];
            earlier[k / (P * C)][k % (P * C)] = v[k % (P * C)];
            v[k % (P * C)] = older;
        }
    }

    /* An image 1 wide is not lifted horizontally, nor one 1 high vertically. */
    LC_METHOD void push(const lc_lifting &, const Value (&row)[P * C], RowPlace at,
                        Result (&out)[P * C])
    {
        unsigned v[P * C];
#pragma unroll
        for (int k = 0; k < P * C; k++)
            v[k] = to_bits(row[k]);
        if (Sign < 0 && Horizontal)
            along(v);
        if (Vertical)
            down(v, at.odd);
        else
            delay(v);
        if (Sign > 0 && Horizontal)
            along(v);
#pragma unroll
        for (int k = 0; k < P * C; k++)
            from_bits(v[k], out[k]);
    }
};
