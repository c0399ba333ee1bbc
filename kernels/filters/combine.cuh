/* The ways to combine taps into one value: start(), then add() for each tap, then end(). `How` is
 * an lc_combine. Unless Every, a sum skips a tap whose weight is 0. */
#pragma once

#include "filters/filter.h"
#include "stage/sample.cuh"

/* LC_LEAST and LC_GREATEST. u8 and u16 samples are floats that are never negative, so their bits
 * compare as their values do. */
template <int How, bool Every>
struct Combine {
    typedef int Total;
    static LC_METHOD int start() { return How == LC_LEAST ? 0x7fffffff : -0x7fffffff - 1; }
    template <typename Value>
    static LC_METHOD int add(int total, float, Value value)
    {
        int bits = (int)to_bits(value);
        return How == LC_LEAST ? min(total, bits) : max(total, bits);
    }
    template <typename Value>
    static LC_METHOD void end(int total, Value &out)
    {
        from_bits(total, out);
    }
};

template <bool Every>
struct Combine<LC_SUM, Every> {
    typedef float Total;
    static LC_METHOD float start() { return 0; }
    static LC_METHOD float add(float total, float weight, float value)
    {
        return !Every && weight == 0 ? total : fmaf(weight, value, total);
    }
    static LC_METHOD void end(float total, float &out) { out = total; }
};

template <bool Every>
struct Combine<LC_DOUBLE_SUM, Every> {
    typedef double Total;
    static LC_METHOD double start() { return 0; }
    static LC_METHOD double add(double total, float weight, float value)
    {
        return !Every && weight == 0 ? total : fma((double)weight, (double)value, total);
    }
    static LC_METHOD void end(double total, float &out) { out = (float)total; }
};

template <bool Every>
struct Combine<LC_CARRIED_SUM, Every> {
    struct Total {
        float high, low;
    };
    static LC_METHOD Total start() { return {0, 0}; }
    static LC_METHOD Total add(Total total, float weight, float value)
    {
        return {total.high, Combine<LC_SUM, Every>::add(total.low, weight, value)};
    }
    static LC_METHOD void end(Total total, float &out) { out = total.high + total.low; }
};

/* Applies lc_carry_sum to each total, if they are of that kind. */
template <int How, typename Total, int N>
LC_INLINE void carry(Total (&total)[N])
{
    if constexpr (How == LC_CARRIED_SUM)
#pragma unroll
        for (int k = 0; k < N; k++)
            lc_carry_sum(&total[k].high, &total[k].low);
}

/* Reads N weights of a table, from a word whose index is a multiple of 4. */
template <int N>
LC_INLINE void read_weights(unsigned long long table, int index, float (&weights)[N])
{
#pragma unroll
    for (int k = 0; k < N; k += 4) {
        float4 four = __ldg((const float4 *)((const float *)table + index + k));
        const float part[] = {four.x, four.y, four.z, four.w};
#pragma unroll
        for (int i = 0; i < 4 && k + i < N; i++)
            weights[k + i] = part[i];
    }
}

LC_INLINE lc_tap_range read_tap_range(unsigned long long table, int index)
{
    int4 four = __ldg((const int4 *)table + index);
    return {four.x, four.y, four.z, four.w};
}
