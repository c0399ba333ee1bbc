#include "cpu/vector/bytes.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */

/* The compiler vectorises a loop only where it knows the channels and the stride, so each common
 * case is its own call of an inlined body. */
#define LOAD(name, T, Value, C)                                                                    \
    LC_INLINE void load_##name##_##C##_by(Value *restrict p0, Value *restrict p1,                  \
                                          Value *restrict p2, Value *restrict p3,                  \
                                          const T *restrict in, ptrdiff_t dx, int i, int n)        \
    {                                                                                              \
        for (; i < n; i++) {                                                                       \
            p0[i] = in[i * dx * C];                                                                \
            if (C > 1)                                                                             \
                p1[i] = in[i * dx * C + 1];                                                        \
            if (C > 2)                                                                             \
                p2[i] = in[i * dx * C + 2];                                                        \
            if (C > 3)                                                                             \
                p3[i] = in[i * dx * C + 3];                                                        \
        }                                                                                          \
    }                                                                                              \
    static void load_##name##_##C(void *const *p, const void *in, ptrdiff_t dx, int n)             \
    {                                                                                              \
        bool is_u8 = sizeof(T) == 1;                                                               \
        if (dx == 1)                                                                               \
            load_##name##_##C##_by(p[0], p[1], p[2], p[3], in, 1,                                  \
                                   is_u8 ? lc_unpack_bytes(p, in, C, 1, n) : 0, n);                \
        else                                                                                       \
            load_##name##_##C##_by(p[0], p[1], p[2], p[3], in, dx,                                 \
                                   is_u8 &&dx == -1 ? lc_unpack_bytes(p, in, C, -1, n) : 0, n);    \
    }

#define PICK(name, T, Value, C)                                                                    \
    static void pick_##name##_##C(void *const *planes, const uint8_t *base, const size_t *offsets, \
                                  int n)                                                           \
    {                                                                                              \
        for (int i = 0; i < n; i++)                                                                \
            for (int c = 0; c < C; c++)                                                            \
                ((Value *)planes[c])[i] = ((const T *)(base + offsets[i]))[c];                     \
    }

#define STORE(name, T, Value, narrow)                                                              \
    LC_INLINE void store_##name##_by(T *restrict out, const void *const *planes, int channels,     \
                                     int n)                                                        \
    {                                                                                              \
        const Value *p[LC_MAX_OUTPUTS];                                                            \
        for (int c = 0; c < channels; c++)                                                         \
            p[c] = planes[c];                                                                      \
        bool packs = sizeof(T) == 1 && channels <= LC_MAX_CHANNELS;                                \
        for (int i = packs ? lc_pack_bytes((uint8_t *)out, planes, channels, n) : 0; i < n; i++)   \
            for (int c = 0; c < channels; c++)                                                     \
                out[i * channels + c] = (T)narrow(p[c][i]);                                        \
    }                                                                                              \
    static void store_##name(void *out, const void *const *planes, int channels, int n)            \
    {                                                                                              \
        switch (channels) {                                                                        \
        case 1: store_##name##_by(out, planes, 1, n); break;                                       \
        case 2: store_##name##_by(out, planes, 2, n); break;                                       \
        case 3: store_##name##_by(out, planes, 3, n); break;                                       \
        case 4: store_##name##_by(out, planes, 4, n); break;                                       \
        default: store_##name##_by(out, planes, channels, n);                                      \
        }                                                                                          \
    }

#define LOOKUP(name, T, Value)                                                                     \
    static void lookup_##name(void *restrict out, const int *restrict index,                       \
                              const void *restrict table, int entries, int stride, int n)          \
    {                                                                                              \
        for (int i = 0; i < n; i++)                                                                \
            ((Value *)out)[i] = ((const T *)table)[lc_iclamp(index[i], 0, entries - 1) * stride];  \
    }

#define TYPE(name, T, Value, narrow)                                                               \
    LOAD(name, T, Value, 1)                                                                        \
    LOAD(name, T, Value, 2)                                                                        \
    LOAD(name, T, Value, 3)                                                                        \
    LOAD(name, T, Value, 4)                                                                        \
    PICK(name, T, Value, 1)                                                                        \
    PICK(name, T, Value, 2)                                                                        \
    PICK(name, T, Value, 3)                                                                        \
    PICK(name, T, Value, 4)                                                                        \
    STORE(name, T, Value, narrow)                                                                  \
    LOOKUP(name, T, Value)
/* NOLINTEND(bugprone-macro-parentheses) */

#define TO_U8(value) lc_bits(lc_biased(value, 255))
#define TO_U16(value) lc_bits(lc_biased(value, 65535))
TYPE(u8, uint8_t, float, TO_U8)
TYPE(u16, uint16_t, float, TO_U16)
TYPE(i32, int32_t, int, +)
TYPE(f32, float, float, lc_canonical)

static void read_curve(lc_word *out, const float *levels, const lc_word *table, int n)
{
    for (int i = lc_gather_levels(out, levels, table, n); i < n; i++)
        out[i] = table[lc_bits(levels[i] + 0x1p23f) % LC_CURVE_LEVELS];
}

/* The stores are volatile, because the compiler's way to vectorise them is slower. */
LC_INLINE void look_up_samples(uint8_t *restrict out, const uint8_t *restrict in,
                               const lc_byte_moves *restrict moves, int size, int channels, int n)
{
    ptrdiff_t from[LC_MAX_CHANNELS], step = moves->step;
    for (int c = 0; c < channels; c++)
        from[c] = moves->from[c];
#pragma GCC unroll 2
    for (; n > 0; n--, in += step, out += channels * size) {
        for (int c = 0; c < channels; c++) {
            const lc_word *table = moves->tables[c];
            if (size == 1)
                ((volatile uint8_t *)out)[c] = ((const uint8_t *)table)[in[from[c]]];
            else if (size == 2)
                ((volatile uint16_t *)out)[c] = ((const uint16_t *)table)[in[from[c]]];
            else
                ((volatile lc_word *)out)[c] = table[in[from[c]]];
        }
    }
}

/* Makes the number of channels a constant. */
LC_INLINE void look_up_pixels(uint8_t *out, const uint8_t *in, const lc_byte_moves *moves, int size,
                              int n)
{
    switch (moves->bytes / size) {
    case 1: look_up_samples(out, in, moves, size, 1, n); break;
    case 2: look_up_samples(out, in, moves, size, 2, n); break;
    case 3: look_up_samples(out, in, moves, size, 3, n); break;
    default: look_up_samples(out, in, moves, size, 4, n);
    }
}

static void move_with_tables(uint8_t *out, const uint8_t *in, const lc_byte_moves *moves, int n)
{
    if (moves->keeps_order && moves->tables_agree) {
        int bytes = moves->bytes;
        int done = lc_look_up_bytes(out, in, (const uint8_t *)moves->tables[0], n * bytes) / bytes;
        out += done * bytes, in += done * bytes, n -= done;
    }
    switch (moves->size) {
    case 1: look_up_pixels(out, in, moves, 1, n); break;
    case 2: look_up_pixels(out, in, moves, 2, n); break;
    default: look_up_pixels(out, in, moves, 4, n);
    }
}

static void move(uint8_t *out, const uint8_t *in, const lc_byte_moves *moves, int n)
{
    if (moves->has_tables)
        move_with_tables(out, in, moves, n);
    else if (moves->keeps_order)
        memcpy(out, in, (size_t)n * moves->bytes);
    else
        for (int i = lc_shuffle_bytes(out, in, moves, n); i < n; i++)
            for (int k = 0; k < moves->bytes; k++)
                out[i * moves->bytes + k] = in[i * moves->step + moves->from[k]];
}

#define EACH(name) name##_1, name##_2, name##_3, name##_4

const lc_loops LC_VARIANT(lc_loops) = {
    .load = {{EACH(load_u8)}, {EACH(load_u16)}, {EACH(load_i32)}, {EACH(load_f32)}},
    .pick = {{EACH(pick_u8)}, {EACH(pick_u16)}, {EACH(pick_i32)}, {EACH(pick_f32)}},
    .store = {store_u8, store_u16, store_i32, store_f32},
    .lookup = {lookup_u8, lookup_u16, lookup_i32, lookup_f32},
    .curve = read_curve,
    .move = move,
};
