/* The taps of a direct program, which runs `Before` anew at each offset. A Spot here is a pixel of
 * the image. */
#pragma once

#include "window/program.cuh"

struct Pixel {
    Before::Value sample[Before::channels];
};

LC_INLINE Pixel pixel_at(const Before &before, int x, int y)
{
    Pixel pixel;
    evaluate<1>(before, x, y, nullptr, pixel.sample);
    return pixel;
}

/* For when there would be too much to compile otherwise. */
LC_GPU_NOINLINE Pixel call_pixel_at(const Before &before, int x, int y)
{
    return pixel_at(before, x, y);
}

template <int Border>
LC_GPU_NOINLINE int folded_index(int i, int size)
{
    return lc_border_index(Border, i, size);
}

/* lc_border_index, with its division out of line. */
template <int Border>
LC_INLINE int far_index(int i, int size)
{
    if constexpr (Border == LC_MIRROR || Border == LC_WRAP)
        return (unsigned)i < (unsigned)size ? i : folded_index<Border>(i, size);
    else
        return max(min(i, size - 1), 0);
}

/* P pixels of all the planes that have this Border, at one of the program's offsets. */
template <int P, int Border>
struct FarTaps {
    Pixel pixel[P];
    bool is_outside[P];

    LC_METHOD FarTaps(const Inputs &in, Spot spot, int offset)
    {
        int x = spot.x + in.offsets[offset].x, y = spot.y + in.offsets[offset].y;
        int row = far_index<Border>(y, in.step.border.height);
#pragma unroll
        for (int i = 0; i < P; i++) {
            int column = far_index<Border>(x + i, in.step.border.width);
            is_outside[i] = row != y || column != x + i;
            pixel[i] = CALLS_BEFORE ? call_pixel_at(in.before, column, row)
                                    : pixel_at(in.before, column, row);
        }
    }

    template <typename Plane>
    LC_METHOD typename Plane::Value at(const Inputs &in, int i) const
    {
        unsigned bits = to_bits(pixel[i].sample[Plane::channel]);
        if constexpr (Border == LC_CONSTANT)
            bits = is_outside[i] ? in.param(Plane::constant) : bits;
        typename Plane::Value value;
        from_bits(bits, value);
        return value;
    }
};
