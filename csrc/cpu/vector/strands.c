#include "cpu/strands.h"

#include "cpu/vector/wide_lanes.h"

/* Hiding how an address was made keeps it in one register. An instruction that adds two takes twice
 * as many slots to issue. */
LC_INLINE void *memory_at(const lc_link *link, ptrdiff_t at)
{
    uint8_t *address = link->address + (at & link->mask);
    __asm__("" : "+r"(address));
    return address;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and statements */

/* A case of the switch below: `result` is made from the accumulator's vector `own` and the blocks
 * `firsts` and `seconds` of memory. */
#define CASE(verb, T, held, links, result)                                                         \
    case LC_ACTION(LC_DO_##verb, LC_AS_##T, held): {                                               \
        const bits *firsts = memory_at(link, at), *seconds = memory_at(link + (links - 1), at);    \
        (void)firsts, (void)seconds;                                                               \
        _Pragma("GCC unroll 8") for (int k = 0; k < VECTORS; k++)                                  \
        {                                                                                          \
            bits own = block[k];                                                                   \
            (void)own;                                                                             \
            block[k] = (bits)(result);                                                             \
        }                                                                                          \
        link += links;                                                                             \
        continue;                                                                                  \
    }
#define UNARY_AS(verb, T, DO) CASE(verb, T, 0, 1, DO(T, own))
#define UNARY(verb, T) UNARY_AS(verb, T, DO_##verb)
#define BINARY(verb, T)                                                                            \
    CASE(verb, T, 0, 1, DO_##verb(T, own, firsts[k]))                                              \
    CASE(verb, T, 1, 1, DO_##verb(T, firsts[k], own))
#define TERNARY(verb, T)                                                                           \
    CASE(verb, T, 0, 2, DO_##verb(T, own, firsts[k], seconds[k]))                                  \
    CASE(verb, T, 1, 2, DO_##verb(T, firsts[k], own, seconds[k]))                                  \
    CASE(verb, T, 2, 2, DO_##verb(T, firsts[k], seconds[k], own))

/* A case that stores the accumulator in samples 2^shift times as narrow. `result` is made from as
 * many vectors at `own`. */
#define NARROWING(verb, T, shift, result)                                                          \
    case LC_ACTION(LC_DO_##verb, LC_AS_##T, 0): {                                                  \
        bits *into = memory_at(link, at >> shift);                                                 \
        _Pragma("GCC unroll 4") for (int k = 0; k < VECTORS >> shift; k++)                         \
        {                                                                                          \
            const bits *own = block + (k << shift);                                                \
            into[k] = result;                                                                      \
        }                                                                                          \
        prefetch_some(&wanted[1]);                                                                 \
        link++;                                                                                    \
        continue;                                                                                  \
    }
#define PACK_F32(two, top) PACK_I32(TO_PACK((two)[0], top), TO_PACK((two)[1], top))

/* clang-format off */
#define IN_ANY_FORM(T) \
    BINARY(ADD, T) BINARY(SUB, T) BINARY(MIN, T) BINARY(MAX, T) BINARY(LT, T) BINARY(LE, T) \
    BINARY(EQ, T) BINARY(AND, T) BINARY(OR, T) BINARY(XOR, T) TERNARY(SELECT, T)
#define IN_WIDE_FORM(T) \
    IN_ANY_FORM(T) BINARY(MUL, T) UNARY(SQUARE, T) UNARY(SCALE, T) BINARY(ADD_SCALED, T)
#define CASES \
    IN_ANY_FORM(U8) IN_WIDE_FORM(I16) IN_WIDE_FORM(U16) IN_WIDE_FORM(I32) IN_WIDE_FORM(F32) \
    UNARY_AS(ABS, I16, INT_ABS) UNARY_AS(ABS, I32, INT_ABS) UNARY_AS(ABS, F32, FLOAT_ABS) \
    UNARY_AS(FLOOR, I16, INT_FLOOR) UNARY_AS(FLOOR, U16, INT_FLOOR) \
    UNARY_AS(FLOOR, I32, INT_FLOOR) UNARY_AS(FLOOR, F32, FLOAT_FLOOR) \
    UNARY_AS(ROUND, I16, INT_ROUND) UNARY_AS(ROUND, U16, INT_ROUND) \
    UNARY_AS(ROUND, F32, FLOAT_ROUND) \
    BINARY(DIV, F32) TERNARY(FMA, F32) UNARY(SQRT, F32) BINARY(MIN_NUMBER, F32) \
    BINARY(MAX_NUMBER, F32) UNARY(SATURATE, F32) UNARY(TO_INT, F32) UNARY(TO_FLOAT, I32) \
    TERNARY(ADD_PRODUCT, F32) CASE(GATHER, I32, 0, 2, look_up(link, own)) \
    CASE(WIDEN, I16, 0, 1, WIDEN_I16(((const half_bits *)memory_at(link, at >> 1))[k])) \
    CASE(WIDEN, U16, 0, 1, WIDEN_U16(((const half_bits *)memory_at(link, at >> 1))[k])) \
    NARROWING(STORE_U8, I16, 1, PACK_I16(own[0], own[1])) \
    NARROWING(STORE_U8, F32, 2, PACK_I16(PACK_F32(own, 255.0f), PACK_F32(own + 2, 255.0f))) \
    NARROWING(STORE_U16, F32, 1, PACK_F32(own, 65535.0f))
/* clang-format on */

enum { VECTORS = 8 };

LC_INLINE void prefetch_some(lc_wanted *wanted)
{
    if (wanted->next >= wanted->end)
        return;
    __builtin_prefetch((const void *)wanted->next, 0, 2);
    __builtin_prefetch((const void *)(wanted->next + 64), 0, 2);
    wanted->next += 128;
}

/* Lanes past the end of a row may hold anything, so the index is kept inside the table. */
LC_INLINE bits look_up(const lc_link *link, bits values)
{
    bits index =
        (bits)LESSER_U32((bits)((U32)values + link->number), (bits)((U32){0} + link[1].number));
    return (bits)GATHER((const int *)link->address, index);
}

#ifdef LC_BUILD_AVX512
/* Looks 64 indices up. Vector k of the result gets those in word k of each 16 bytes. */
LC_INLINE void permute(bits *four, __m512i index, const uint8_t *table)
{
    __mmask64 odd = _mm512_movepi8_mask(_mm512_add_epi8(index, index));
    __mmask64 high = _mm512_movepi8_mask(index), last = _kand_mask64(odd, high);
    __m512i bytes[4];
#pragma GCC unroll 4
    for (int b = 0; b < 4; b++) {
        const bits *quarters = (const bits *)table + 4 * b;
        bytes[b] = _mm512_permutexvar_epi8(index, quarters[0]);
        bytes[b] = _mm512_mask_permutexvar_epi8(bytes[b], odd, index, quarters[1]);
        bytes[b] = _mm512_mask_permutexvar_epi8(bytes[b], high, index, quarters[2]);
        bytes[b] = _mm512_mask_permutexvar_epi8(bytes[b], last, index, quarters[3]);
    }
    __m512i lower = _mm512_unpacklo_epi8(bytes[0], bytes[1]),
            upper = _mm512_unpacklo_epi8(bytes[2], bytes[3]);
    four[0] = _mm512_unpacklo_epi16(lower, upper);
    four[1] = _mm512_unpackhi_epi16(lower, upper);
    lower = _mm512_unpackhi_epi8(bytes[0], bytes[1]);
    upper = _mm512_unpackhi_epi8(bytes[2], bytes[3]);
    four[2] = _mm512_unpacklo_epi16(lower, upper);
    four[3] = _mm512_unpackhi_epi16(lower, upper);
}

LC_INLINE void permute_words(bits *four, const uint8_t *table)
{
    permute(four,
            _mm512_packus_epi16(_mm512_packs_epi32(four[0], four[1]),
                                _mm512_packs_epi32(four[2], four[3])),
            table);
}

/* |a - b|, in the order that makes `permute` give its results in theirs. */
LC_INLINE bits distances(bits a, bits b)
{
    const I32 transposed = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    __m512i distance = _mm512_subs_epu8(a, b) | _mm512_subs_epu8(b, a);
    return _mm512_permutexvar_epi32((bits)transposed, distance);
}

/* Returns the link after the verb's. */
LC_INLINE const lc_link *weigh(bits *totals, const lc_link *link, ptrdiff_t at, bool subtracts)
{
    const bits *c = memory_at(link + 1, at >> 2), *d = memory_at(link + 2, at >> 2);
    const F32 *b = memory_at(link, at), *e = memory_at(link + 3, at), *f = memory_at(link + 4, at);
    const uint8_t *table = link[4 + subtracts].address;
    F32 *sums = memory_at(link + 5 + subtracts, at);
    bits weights[VECTORS];
    permute(weights, distances(c[0], d[0]), table);
    permute(weights + 4, distances(c[1], d[1]), table);
#pragma GCC unroll 8
    for (int k = 0; k < VECTORS; k++) {
        F32 value = e[k];
        if (subtracts)
            value -= f[k];
        totals[k] = (bits)DO_ADD_PRODUCT(F32, totals[k], weights[k], value);
        sums[k] = b[k] + (F32)weights[k];
    }
    return link + 6 + subtracts;
}
#endif

/* NOLINTNEXTLINE(readability-function-*): a flat list of cases */
static const lc_link *run(const lc_link *strand, ptrdiff_t at, ptrdiff_t to, lc_wanted wanted[2])
{
    bits block[VECTORS] = {{0}};
    for (const lc_link *link = strand;;) {
        uint32_t number = link->number;
        switch (link->action) {
        case LC_ACTION(LC_DO_END, 0, 0):
            at += sizeof block;
            if (at >= to)
                return link + 1;
            link = strand;
            continue;
        case LC_ACTION(LC_DO_LOAD, 0, 0): {
            const bits *from = memory_at(link, at);
#pragma GCC unroll 8
            for (int k = 0; k < VECTORS; k++)
                block[k] = from[k];
            prefetch_some(&wanted[0]);
            link++;
            continue;
        }
        case LC_ACTION(LC_DO_STORE, 0, 0): {
            bits *into = memory_at(link, at);
#pragma GCC unroll 8
            for (int k = 0; k < VECTORS; k++)
                into[k] = block[k];
            prefetch_some(&wanted[1]);
            link++;
            continue;
        }
            CASES
#ifdef LC_BUILD_AVX512
        case LC_ACTION(LC_DO_PERMUTE, LC_AS_I32, 0):
            permute_words(block, link->address);
            permute_words(block + 4, link->address);
            link++;
            continue;
        case LC_ACTION(LC_DO_PERMUTE_DISTANCE, LC_AS_U8, 0): {
            const bits *a = memory_at(link, at >> 2), *b = memory_at(link + 1, at >> 2);
            permute(block, distances(a[0], b[0]), link[2].address);
            permute(block + 4, distances(a[1], b[1]), link[2].address);
            link += 3;
            continue;
        }
        case LC_ACTION(LC_DO_WEIGH, LC_AS_U8, 0): link = weigh(block, link, at, false); continue;
        case LC_ACTION(LC_DO_WEIGH_DIFFERENCE, LC_AS_U8, 0):
            link = weigh(block, link, at, true);
            continue;
#endif
        default: __builtin_unreachable();
        }
    }
}

#define CONVERT(name, From, To, result)                                                            \
    static void name(void *restrict to, const void *restrict from, float scale, int n)             \
    {                                                                                              \
        (void)scale;                                                                               \
        for (int done = 0; done < n; done += LC_LOOP_WIDTH) {                                      \
            const From *restrict in = (const From *)from + done;                                   \
            To *restrict out = (To *)to + done;                                                    \
            for (int i = 0; i < LC_LOOP_WIDTH; i++)                                                \
                out[i] = (To)(result);                                                             \
        }                                                                                          \
    }
#define FROM_INTEGERS(name, From)                                                                  \
    CONVERT(name##_to_8, From, uint8_t, in[i])                                                     \
    CONVERT(name##_to_16, From, uint16_t, in[i])                                                   \
    CONVERT(name##_to_32, From, int32_t, in[i])                                                    \
    CONVERT(name##_to_f32, From, float, (float)in[i] * scale)
FROM_INTEGERS(u8, uint8_t)
FROM_INTEGERS(i16, int16_t)
FROM_INTEGERS(u16, uint16_t)
FROM_INTEGERS(i32, int32_t)
CONVERT(f32_to_u8, float, uint8_t, lc_bits(lc_biased(in[i], 255)))
CONVERT(f32_to_i16, float, uint16_t, lc_bits(in[i] + 0x1.8p23f))
CONVERT(f32_to_u16, float, uint16_t, lc_bits(lc_biased(in[i], 65535)))
CONVERT(f32_to_i32, float, int32_t, lc_saturate_i32(in[i]))

#define SPLIT_AND_JOIN(T, C)                                                                       \
    LC_INLINE void split_##T##_##C##_into(T *restrict r0, T *restrict r1, T *restrict r2,          \
                                          T *restrict r3, const T *restrict in, int n)             \
    {                                                                                              \
        for (ptrdiff_t i = 0; i < n; i++) {                                                        \
            r0[i] = in[i * C];                                                                     \
            if (C > 1)                                                                             \
                r1[i] = in[i * C + 1];                                                             \
            if (C > 2)                                                                             \
                r2[i] = in[i * C + 2];                                                             \
            if (C > 3)                                                                             \
                r3[i] = in[i * C + 3];                                                             \
        }                                                                                          \
    }                                                                                              \
    static void split_##T##_##C(void *const *rows, const void *pixels, int n)                      \
    {                                                                                              \
        split_##T##_##C##_into(rows[0], rows[1], rows[2], rows[3], pixels, n);                     \
    }                                                                                              \
    static void join_##T##_##C(void *restrict pixels, const void *const *rows, int n)              \
    {                                                                                              \
        const T *in[C];                                                                            \
        for (int c = 0; c < C; c++)                                                                \
            in[c] = rows[c];                                                                       \
        for (ptrdiff_t i = 0; i < n; i++)                                                          \
            for (int c = 0; c < C; c++)                                                            \
                ((T *)pixels)[i * C + c] = in[c][i];                                               \
    }
#define FOR_EACH_CHANNELS(T)                                                                       \
    SPLIT_AND_JOIN(T, 1) SPLIT_AND_JOIN(T, 2) SPLIT_AND_JOIN(T, 3) SPLIT_AND_JOIN(T, 4)
FOR_EACH_CHANNELS(uint8_t)
FOR_EACH_CHANNELS(uint16_t)
/* NOLINTEND(bugprone-macro-parentheses) */

#define TO_EACH(name) name##_to_8, name##_to_16, name##_to_16, name##_to_32, name##_to_f32
#define EACH(name) name##_1, name##_2, name##_3, name##_4

const lc_strand_loops LC_VARIANT(lc_strand_loops) = {
    .run = run,
    .convert = {{TO_EACH(u8)},
                {TO_EACH(i16)},
                {TO_EACH(u16)},
                {TO_EACH(i32)},
                {f32_to_u8, f32_to_i16, f32_to_u16, f32_to_i32}},
    .split = {{EACH(split_uint8_t)}, {EACH(split_uint16_t)}},
    .join = {{EACH(join_uint8_t)}, {EACH(join_uint16_t)}},
    .have_small_tables = VECTOR_BYTES == 64,
};
