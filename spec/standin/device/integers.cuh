/* CUDA's integer and SIMD intrinsics. */

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b)
{
    return (unsigned __int128)a * b >> 64;
}
inline int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline unsigned __sad(int a, int b, unsigned c) { return (a > b ? a - b : b - a) + c; }
inline unsigned __usad(unsigned a, unsigned b, unsigned c) { return (a > b ? a - b : b - a) + c; }

inline unsigned __brev(unsigned x)
{
    unsigned reversed = 0;
    for (int i = 0; i < 32; i++)
        reversed |= (x >> i & 1) << (31 - i);
    return reversed;
}

/* Unlike PTX's prmt, it ignores the top bit of each selector. */
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors)
{
    unsigned long long bytes = (unsigned long long)high << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= (bytes >> 8 * (selectors >> 4 * i & 7) & 255) << 8 * i;
    return result;
}

#define STANDIN_FUNNEL(name, shifted)                                                              \
    inline unsigned name(unsigned low, unsigned high, unsigned n)                                  \
    {                                                                                              \
        return ((unsigned long long)high << 32 | low) shifted;                                     \
    }
STANDIN_FUNNEL(__funnelshift_l, << (n & 31) >> 32)
STANDIN_FUNNEL(__funnelshift_lc, << (n < 32 ? n : 32) >> 32)
STANDIN_FUNNEL(__funnelshift_r, >> (n & 31))
STANDIN_FUNNEL(__funnelshift_rc, >> (n < 32 ? n : 32))

namespace standin
{
/* Adds to `sum` the products of a's parts, of type A, and b's bytes, of type B. */
template <class A, class B> unsigned dot(unsigned a, unsigned b, unsigned sum)
{
    for (unsigned i = 0; i < 4 / sizeof(A); i++)
        sum += A(a >> 8 * sizeof(A) * i) * B(b >> 8 * i);
    return sum;
}

enum operation {
    least,
    greatest,
    add,
    subtract,
    add_clamped,
    subtract_clamped,
    distance,
    average,
    equal,
    above,
    not_below
};

/* Applies `what` to each pair of parts of type T. */
template <class T> unsigned simd(operation what, unsigned x, unsigned y)
{
    constexpr int bits = 8 * sizeof(T), ones = (1 << bits) - 1;
    constexpr int low = T(-1) < 0 ? -(1 << (bits - 1)) : 0, high = low + ones;
    unsigned result = 0;
    for (int shift = 0; shift < 32; shift += bits) {
        int a = T(x >> shift), b = T(y >> shift), part = 0;
        switch (what) {
        case least: part = min(a, b); break;
        case greatest: part = max(a, b); break;
        case add: part = a + b; break;
        case subtract: part = a - b; break;
        case add_clamped: part = max(low, min(a + b, high)); break;
        case subtract_clamped: part = max(low, min(a - b, high)); break;
        case distance: part = abs(a - b); break;
        case average: part = (a + b + (a + b >= 0)) >> 1; break;
        case equal: part = -(a == b); break;
        case above: part = -(a > b); break;
        case not_below: part = -(a >= b); break;
        }
        result |= unsigned(part & ones) << shift;
    }
    return result;
}
} // namespace standin

/* Templates, so that only those in use are instantiated. */
#define STANDIN_DOTS(T, sign)                                                                      \
    template <class B = sign char> T __dp4a(T a, T b, T c) { return standin::dot<B, B>(a, b, c); } \
    template <class A = sign short> T __dp2a_lo(T a, T b, T c)                                     \
    {                                                                                              \
        return standin::dot<A, sign char>(a, b, c);                                                \
    }                                                                                              \
    template <class A = sign short> T __dp2a_hi(T a, T b, T c)                                     \
    {                                                                                              \
        return __dp2a_lo<A>(a, b >> 16, c);                                                        \
    }
STANDIN_DOTS(int, signed)
STANDIN_DOTS(unsigned, unsigned)

#define STANDIN_SIMD(name, Part, what)                                                             \
    template <class T = Part> unsigned name(unsigned a, unsigned b)                                \
    {                                                                                              \
        return standin::simd<T>(standin::what, a, b);                                              \
    }
#define STANDIN_WIDTHS(name, sign, what)                                                           \
    STANDIN_SIMD(name##2, sign short, what)                                                        \
    STANDIN_SIMD(name##4, sign char, what)
#define STANDIN_SIGNS(name, what)                                                                  \
    STANDIN_WIDTHS(name##s, signed, what)                                                          \
    STANDIN_WIDTHS(name##u, unsigned, what)
STANDIN_SIGNS(__vmin, least)
STANDIN_SIGNS(__vmax, greatest)
STANDIN_SIGNS(__vabsdiff, distance)
STANDIN_SIGNS(__vavg, average)
STANDIN_SIGNS(__vcmpgt, above)
STANDIN_SIGNS(__vcmpge, not_below)
STANDIN_WIDTHS(__vcmpeq, unsigned, equal)
STANDIN_WIDTHS(__vadd, unsigned, add)
STANDIN_WIDTHS(__vsub, unsigned, subtract)
STANDIN_WIDTHS(__vaddus, unsigned, add_clamped)
STANDIN_WIDTHS(__vaddss, signed, add_clamped)
STANDIN_WIDTHS(__vsubus, unsigned, subtract_clamped)
STANDIN_WIDTHS(__vsubss, signed, subtract_clamped)

#define STANDIN_OF_THREE(name, Word, of_two)                                                       \
    template <class T = Word> T name(standin::same<T> a, standin::same<T> b, standin::same<T> c)   \
    {                                                                                              \
        return of_two(of_two(a, b), c);                                                            \
    }
#define STANDIN_EXTREMES(which)                                                                    \
    STANDIN_OF_THREE(__vi##which##3_s32, int, which)                                               \
    STANDIN_OF_THREE(__vi##which##3_u32, unsigned, which)                                          \
    STANDIN_OF_THREE(__vi##which##3_s16x2, unsigned, __v##which##s2)                               \
    STANDIN_OF_THREE(__vi##which##3_u16x2, unsigned, __v##which##u2)
STANDIN_EXTREMES(min)
STANDIN_EXTREMES(max)
