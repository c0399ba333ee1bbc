/* One level of a wavelet as a Window for kernels/strip.cuh, on interleaved samples. P is even, and
 * so are the first row and column of every strip. */
#pragma once

#include "lifting.h"
#include "strip.cuh"

template <typename Value, int P, int C, int Wavelet, int Sign, bool Wide, bool High>
struct Lifting {
    typedef Value Result;
    static constexpr int steps = LC_LIFTING_STEPS(Wavelet);
    static constexpr int pixels = P, x_radius = steps, y_radius = steps;
    unsigned held[P * C], earlier[steps][P * C];

    static LC_METHOD int step_at(int turn) { return Sign > 0 ? turn : steps - 1 - turn; }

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
        for (int turn = 0; turn < steps; turn++) {
            int step = step_at(turn), first = 1 - step % 2;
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

    /* Swaps a row for the finished one `steps` before it. Every second row completes the neighbours
     * that the first step needs, and sets off one step on each of the rows that are waiting. */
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
            for (int turn = 0; turn < steps; turn++) {
                unsigned lifted =
                    lc_lift(Wavelet, step_at(turn), Sign, waiting, earlier[turn][k], newest);
                waiting = earlier[turn][k];
                earlier[turn][k] = newest;
                newest = lifted;
            }
            v[k] = newest;
        }
        if (Sign > 0)
            scale_row(v, odd);
    }

    LC_METHOD void delay(unsigned (&v)[P * C])
    {
#pragma unroll
        for (int k = 0; k < steps * P * C; k++) {
            unsigned older = earlier[k / (P * C)][k % (P * C)];
            earlier[k / (P * C)][k % (P * C)] = v[k % (P * C)];
            v[k % (P * C)] = older;
        }
    }

    /* A side of 1, which is not Wide or not High, stays as it is. */
    LC_METHOD void push(const lc_skeleton &, const Value (&row)[P * C], bool odd,
                        Result (&out)[P * C])
    {
        unsigned v[P * C];
#pragma unroll
        for (int k = 0; k < P * C; k++)
            v[k] = to_bits(row[k]);
        if (Sign < 0 && Wide)
            along(v);
        if (High)
            down(v, odd);
        else
            delay(v);
        if (Sign > 0 && Wide)
            along(v);
#pragma unroll
        for (int k = 0; k < P * C; k++)
            from_bits(v[k], out[k]);
    }
};
