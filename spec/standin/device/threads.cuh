/* CUDA's memory accesses, atomics, barriers and warp functions. One thread runs at a time, and is
 * interrupted only where it waits, so plain code is atomic. */

template <class T> T __ldg(const T *address) { return *address; }
template <class T> void __stwb(T *address, standin::same<T> value) { *address = value; }
#define __ldca __ldg
#define __ldcg __ldg
#define __ldcs __ldg
#define __ldcv __ldg
#define __ldlu __ldg
#define __stcg __stwb
#define __stcs __stwb
#define __stwt __stwb

#define STANDIN_ATOMIC(name, result)                                                               \
    template <class T> T name(T *address, standin::same<T> value)                                  \
    {                                                                                              \
        T old = *address;                                                                          \
        *address = result;                                                                         \
        return old;                                                                                \
    }
STANDIN_ATOMIC(atomicAdd, old + value)
STANDIN_ATOMIC(atomicSub, old - value)
STANDIN_ATOMIC(atomicExch, value)
STANDIN_ATOMIC(atomicMin, min(old, value))
STANDIN_ATOMIC(atomicMax, max(old, value))
STANDIN_ATOMIC(atomicAnd, old &value)
STANDIN_ATOMIC(atomicOr, old | value)
STANDIN_ATOMIC(atomicXor, old ^ value)
STANDIN_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
STANDIN_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
#define atomicAdd_block atomicAdd
template <class T> T atomicCAS(T *address, standin::same<T> expected, standin::same<T> value)
{
    return atomicExch(address, *address == expected ? value : *address);
}

inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __trap() { standin_fault(719, "__trap"); }

inline void __syncthreads() { standin_barrier(0); }
inline int __syncthreads_count(int vote) { return standin_barrier(vote).votes; }
inline int __syncthreads_or(int vote) { return standin_barrier(vote).votes != 0; }
inline int __syncthreads_and(int vote) { return standin_barrier(!vote).votes == 0; }

/* Lanes meet only where they ask to. */
inline unsigned __activemask() { return 1u << standin_lane; }

inline void __syncwarp(unsigned mask = ~0u)
{
    standin_lanes lanes;
    standin_gather(mask, 0, &lanes);
}

namespace standin
{
template <class T> union word {
    unsigned long long bits;
    T value;
};

template <class T> unsigned long long bits_of(T value)
{
    static_assert(sizeof(T) <= 8, "a warp function takes at most 8 bytes");
    word<T> both = {0};
    both.value = value;
    return both.bits;
}

/* Reads from lane `source`, or from itself if that lane is not `valid`. */
template <class T> T shuffle(unsigned mask, T value, unsigned source, bool valid)
{
    standin_lanes lanes;
    standin_gather(mask, bits_of(value), &lanes);
    return valid ? word<T>{lanes.value[source]}.value : value;
}

/* Gives each present lane's value, and its bit, to `step`. */
template <class T, class Step> void each_lane(unsigned mask, T value, Step step)
{
    standin_lanes lanes;
    standin_gather(mask, bits_of(value), &lanes);
    for (int lane = 0; lane < 32; lane++)
        if (lanes.present >> lane & 1)
            step(word<T>{lanes.value[lane]}.value, 1u << lane);
}
} // namespace standin

template <class T> auto __shfl_sync(unsigned mask, T value, int lane, int width = 32)
{
    return standin::shuffle(mask, +value, (standin_lane & -width) | (lane & (width - 1)), true);
}
template <class T> auto __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32)
{
    return standin::shuffle(mask, +value, standin_lane - delta, standin_lane % width >= delta);
}
template <class T> auto __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32)
{
    return standin::shuffle(mask, +value, standin_lane + delta,
                            delta < width - standin_lane % width);
}
template <class T> auto __shfl_xor_sync(unsigned mask, T value, int bits, int width = 32)
{
    unsigned source = standin_lane ^ (bits & 31);
    return standin::shuffle(mask, +value, source, source <= (standin_lane | (width - 1)));
}

template <class T> unsigned __ballot_sync(unsigned mask, T vote)
{
    unsigned ayes = 0;
    standin::each_lane(mask, int(vote), [&](int other, unsigned bit) { ayes |= other ? bit : 0; });
    return ayes;
}
template <class T> int __any_sync(unsigned mask, T vote) { return __ballot_sync(mask, vote) != 0; }
template <class T> int __all_sync(unsigned mask, T vote) { return !__ballot_sync(mask, !vote); }

template <class T> unsigned __match_any_sync(unsigned mask, T value)
{
    unsigned peers = 0;
    auto own = standin::bits_of(value);
    standin::each_lane(mask, own,
                       [&](auto other, unsigned bit) { peers |= other == own ? bit : 0; });
    return peers;
}

#define STANDIN_REDUCE(name, combined)                                                             \
    template <class T> auto name(unsigned mask, T value)                                           \
    {                                                                                              \
        auto a = +value;                                                                           \
        standin::each_lane(                                                                        \
            mask, a, [&](auto b, unsigned bit) { a = bit == 1u << standin_lane ? a : combined; }); \
        return a;                                                                                  \
    }
STANDIN_REDUCE(__reduce_add_sync, a + b)
STANDIN_REDUCE(__reduce_min_sync, min(a, b))
STANDIN_REDUCE(__reduce_max_sync, max(a, b))
STANDIN_REDUCE(__reduce_and_sync, a &b)
STANDIN_REDUCE(__reduce_or_sync, a | b)
STANDIN_REDUCE(__reduce_xor_sync, a ^ b)
