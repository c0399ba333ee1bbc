#include "cpu/loops.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define LOOP(NAME, R, A, B, C, result)                                                             \
    static void loop_##NAME(void *restrict to, const void *restrict from_a,                        \
                            const void *restrict from_b, const void *restrict from_c, int n)       \
    {                                                                                              \
        R *out = to;                                                                               \
        const A *a = from_a;                                                                       \
        const B *b = from_b;                                                                       \
        const C *c = from_c;                                                                       \
        (void)b, (void)c;                                                                          \
        _Pragma("GCC unroll 4") for (int i = 0; i < n; i++) out[i] = result;                       \
    }
#define UNARY(NAME, function, R, A) LOOP(NAME, R, A, void, void, function(a[i]))
#define BINARY(NAME, function, R, A, B) LOOP(NAME, R, A, B, void, function(a[i], b[i]))
#define TERNARY(NAME, function, R, A, B, C) LOOP(NAME, R, A, B, C, function(a[i], b[i], c[i]))
LC_INSTRUCTIONS(UNARY, BINARY, TERNARY)

/* The compiler vectorises a loop only where it knows the channels and the stride, so each common
 * case is its own call of an inlined body. */
#define LOAD(name, T, Value, C)                                                                    \
    LC_INLINE void load_##name##_##C##_by(Value *restrict p0, Value *restrict p1,                  \
                                          Value *restrict p2, Value *restrict p3,                  \
                                          const T *restrict in, ptrdiff_t dx, int n)               \
    {                                                                                              \
        for (int i = 0; i < n; i++) {                                                              \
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
        if (dx == 1)                                                                               \
            load_##name##_##C##_by(p[0], p[1], p[2], p[3], in, 1, n);                              \
        else                                                                                       \
            load_##name##_##C##_by(p[0], p[1], p[2], p[3], in, dx, n);                             \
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
        for (int i = 0; i < n; i++)                                                                \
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

#define ENTRY(NAME, ...) [LC_##NAME] = loop_##NAME,
#define EACH(name) name##_1, name##_2, name##_3, name##_4

const lc_loops LC_VARIANT(lc_loops) = {
    .instruction = {LC_INSTRUCTIONS(ENTRY, ENTRY, ENTRY)},
    .load = {{EACH(load_u8)}, {EACH(load_u16)}, {EACH(load_i32)}, {EACH(load_f32)}},
    .pick = {{EACH(pick_u8)}, {EACH(pick_u16)}, {EACH(pick_i32)}, {EACH(pick_f32)}},
    .store = {store_u8, store_u16, store_i32, store_f32},
    .lookup = {lookup_u8, lookup_u16, lookup_i32, lookup_f32},
};
