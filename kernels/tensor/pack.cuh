/* Writes an image into its place in a tensor: samples of type In become Out, with no padding, and
 * in planes if PLANAR.
 *
 * Traffic  The image and its part of the tensor once.
 * Access   A thread reads four adjacent pixels as CHANNELS vectors, and writes as many vectors. If
 *          the width is no multiple of 4 those would not be aligned, and it writes single samples.
 * Launch   Any. */
#include "stage/cover.cuh"
#include "tensor/half.h"

template <typename T>
struct alignas(4 * sizeof(T)) Four {
    T sample[4];
};

LC_INLINE Out convert(float value)
{
    if constexpr (sizeof(Out) == 1)
        return Sample<u8>::narrow(value);
    else if constexpr (sizeof(Out) == 2)
        return lc_to_half(value);
    else
        return value;
}

extern "C" __global__ void lucida_pack(const lc_source source, Out *const target,
                                       const lc_work_size work)
{
    const size_t width = source.width, plane = width * work.rows;
    for_each_item(work, [&](int column, int y) {
        Four<In> in[CHANNELS];
#pragma unroll
        for (int k = 0; k < CHANNELS; k++)
            in[k] = ((const Four<In> *)(source.address + y * source.pitch))[column * CHANNELS + k];
        size_t pixel = y * width + 4 * column;
        int pixels = source.width - 4 * column;
#pragma unroll
        for (int k = 0; k < CHANNELS; k++) {
            Out *to = target + (PLANAR ? k * plane + pixel : pixel * CHANNELS + 4 * k);
            Four<Out> out;
#pragma unroll
            for (int i = 0; i < 4; i++) {
                int from = PLANAR ? i * CHANNELS + k : 4 * k + i;
                out.sample[i] = convert((float)in[from / 4].sample[from % 4]);
                if (width % 4 != 0 && from / CHANNELS < pixels)
                    to[i] = out.sample[i];
            }
            if (width % 4 == 0)
                *(Four<Out> *)to = out;
        }
    });
}
