/* What csrc/cuda/window/print.c prints a window program in terms of (csrc/window/program.h says
 * what one is). Each plane is a Plane with these constants:
 *
 *   border, constant      its border mode, and the parameter that holds a constant border's bits
 *   reach_x, reach_y      how far outside the image a stored result may depend on it
 *   channel               in level 0, the output of `Before` that it is
 *
 * Each level is a Level. All but Level0 have run(in, spot, give), which makes the patch at `spot`,
 * and for each row j of it calls give(j, values...) with an array for each plane or channel.
 *
 * If the last level `has_neat_form`, run<true> gives the same bits sooner, provided that
 * is_neat(in): see csrc/cuda/window/shortcuts.h. */
#pragma once

#include "stage/cover.cuh"
#include "stage/packed.cuh"
#include "window/arithmetic.cuh"

/* A statement for each pixel i of a row. NVRTC is slow to unroll thousands of small loops. */
/* clang-format off */
#define FOR_PIXEL(index, ...) { constexpr int i = index; __VA_ARGS__; }
#define EACH_1(...) FOR_PIXEL(0, __VA_ARGS__)
#define EACH_2(...) EACH_1(__VA_ARGS__) FOR_PIXEL(1, __VA_ARGS__)
#define EACH_4(...) EACH_2(__VA_ARGS__) FOR_PIXEL(2, __VA_ARGS__) FOR_PIXEL(3, __VA_ARGS__)
#define EACH_8(...) EACH_4(__VA_ARGS__) FOR_PIXEL(4, __VA_ARGS__) FOR_PIXEL(5, __VA_ARGS__) \
                    FOR_PIXEL(6, __VA_ARGS__) FOR_PIXEL(7, __VA_ARGS__)
/* clang-format on */

template <typename...>
struct List {
};

/* As lc_span. */
template <int Left, int Top, int Right, int Bottom>
struct Span {
    static constexpr int left = Left, top = Top, width = Right - Left, height = Bottom - Top;
};

/* Samples of type T, for the pixels of an Area around the tile. */
template <typename T, typename Area, int Offset, int Pitch>
struct Plane : Area {
    typedef T Type;
    typedef typename Sample<T>::Value Value;
    static constexpr int size = sizeof(T), offset = Offset, pitch = Pitch;
};

template <typename Area, int Pixels, int Rows, typename... Made>
struct Level : Area {
    typedef List<Made...> Planes;
    static constexpr int pixels = Pixels, rows = Rows;
};

struct Spot {
    int x, y;
};

/* A kernel's argument. With no PARAMS, they are in the step's table if there are any. */
struct Numbers {
    unsigned param[PARAMS ? PARAMS : 1];
};

/* All that a level reads. */
struct Inputs {
    const Before &before;
    const lc_step_args &step;
    const Numbers &numbers;
    u8 *shared;
    const int2 *offsets; /* of a direct program */
    Spot corner;         /* of the tile, in the planes; (0, 0) in a direct program */

    /* The coordinates in the whole image of a pixel that is so far from the corner. */
    LC_METHOD int image_x(int x) const { return (CROPPED ? step.input_x : 0) + corner.x + x; }

    LC_METHOD int image_y(int y) const { return (CROPPED ? step.input_y : 0) + corner.y + y; }

    LC_METHOD unsigned param(int k) const
    {
        return PARAMS ? numbers.param[k] : __ldg((const unsigned *)step.table + k);
    }

    /* Word `index` of the table that starts where parameter k says. */
    LC_METHOD unsigned table(int k, int index) const
    {
        index += (int)param(k);
        return TABLE_WORDS ? ((const unsigned *)shared)[index]
                           : __ldg((const unsigned *)step.table + index);
    }

    /* The bits of n * 2^-149 are n, so one multiply-add turns a whole float into an address. */
    LC_METHOD unsigned table(int k, float index) const
    {
        if constexpr (TABLE_WORDS > 0)
            return *(const unsigned *)(shared + lc_bits(fmaf(index, 0x1p-147f,
                                                             (float)(int)param(k) * 0x1p-147f)));
        else
            return table(k, (int)index);
    }

    /* Where the result's pixel is in the planes. */
    LC_METHOD Spot centre(int x, int y) const
    {
        return {x + (CROPPED ? lc_shift_x(&step) : 0), y + (CROPPED ? lc_shift_y(&step) : 0)};
    }
};

/* Runs the last stage on a row of the last level, and stores it if `wanted`. For Lanes, see
 * store_samples. */
template <int Lanes, typename Value, int P, typename... More>
LC_INLINE void store_row(const After &after, lc_target target, int x, int y, bool wanted,
                         const Value (&first)[P], const More &...more)
{
    constexpr int C = 1 + sizeof...(More);
    Value result[P * C];
#pragma unroll
    for (int i = 0; i < P; i++) {
        const Value pixel[C] = {first[i], (Value)more[i]...};
#pragma unroll
        for (int c = 0; c < C; c++)
            result[i * C + c] = pixel[c];
    }
    target.begin = 0;
    target.end = wanted ? target.end : 0;
    evaluate_and_store<P, Lanes>(after, target, x, y, result);
}
