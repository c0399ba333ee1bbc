/* The objects of a mask, as a union-find forest. Both back ends build and read it with this code.
 *
 * The mask is packed into words of 32 pixels, with the leftmost in bit 0. A run is a stretch of set
 * bits within one word, so a word has up to 16, which fill its slots from the left:
 *
 *     bits    . x x x . . x . x x
 *     slot      0 0 0     1   2 2         a run's id is 16 * its word's index + its slot
 *
 * Runs that touch are in one tree, and a parent always has a smaller id than its child. So a root
 * is the first run of its object, whatever order the threads worked in, and counting the roots
 * before it gives the object's number.
 *
 * For hysteresis, a run with a strong pixel has the parent LC_SEED, which counts as smaller than
 * any id. It ends up as the root of every object that is to be kept. */
#ifndef LC_KERNELS_OBJECTS_FOREST_H
#define LC_KERNELS_OBJECTS_FOREST_H

#include "math/portable.h"

#define LC_SEED 0xffffffffu
#define LC_MAX_FOREST_WORDS ((1 << 28) - 1) /* so that every id is below LC_SEED */
#define LC_GROUP_WORDS 1024                 /* roots are counted in groups of this many words */

/* The params of the skeletons that build and read a forest. */
typedef struct {
    int width, height; /* of the mask */
    int across, words; /* the words in a row, and in all */
    int low, high;     /* a pixel above `low` is in an object, and one above `high` is strong */
    int diagonal;      /* 1 if pixels that share only a corner touch, else 0 */
    int is_numbered;   /* 1 for labels, and 0 for hysteresis */
} lc_forest_params;

/* The parent of each run. Each slot has a plane, so that a plain mask touches few of them. */
typedef struct {
    unsigned *planes;
    unsigned long long stride;
} lc_parents;

/* The parts of a forest's memory. */
typedef struct {
    unsigned *count;        /* of objects; the first word of all */
    unsigned *group_counts; /* the roots in each group, and later those in all earlier groups */
    unsigned *bits;
    /* For each word. The low half has a bit for each slot that may hold a root. Once the forest
     * is complete those are exact, and the high half counts the roots earlier in its group. */
    unsigned *roots;
    lc_parents parents;
} lc_forest;

LC_INLINE int lc_forest_groups(const lc_forest_params *p)
{
    return (p->words + LC_GROUP_WORDS - 1) / LC_GROUP_WORDS;
}

/* Planes are an odd number of cache lines apart, so that they do not share cache sets. */
LC_INLINE unsigned long long lc_forest_stride(const lc_forest_params *p)
{
    return (p->words + 31) / 32 * 32 | 32;
}

LC_INLINE int lc_forest_head(const lc_forest_params *p)
{
    return (lc_forest_groups(p) + 32) / 32 * 32;
}

/* In 32-bit words. */
LC_INLINE unsigned long long lc_forest_size(const lc_forest_params *p)
{
    int slots = p->width < 32 ? (p->width + 1) / 2 : 16;
    return lc_forest_head(p) + (2 + slots) * lc_forest_stride(p);
}

LC_INLINE lc_forest lc_forest_at(unsigned long long address, const lc_forest_params *p)
{
    unsigned long long stride = lc_forest_stride(p);
    unsigned *first = (unsigned *)address, *bits = first + lc_forest_head(p);
    lc_forest forest = {first, first + 1, bits, bits + stride, {bits + 2 * stride, stride}};
    return forest;
}

/* ---- Runs ---- */

LC_INLINE int lc_count_bits(unsigned bits)
{
#ifdef __CUDACC__
    return __popc(bits);
#elif defined(__POPCNT__) || !defined(__x86_64__)
    return __builtin_popcount(bits);
#else /* x86-64's baseline has no instruction for it, and the compiler would call a function */
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return (int)(((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24);
#endif
}

/* The first bit of each run. */
LC_INLINE unsigned lc_run_starts(unsigned bits)
{
    return bits & ~(bits << 1);
}

/* The lowest set bit and all below it; every bit if none is set. */
LC_INLINE unsigned lc_through_lowest(unsigned bits)
{
    return bits ^ (bits - 1);
}

/* The bits from the first of some runs' starts up to the second, or to the word's end. */
LC_INLINE unsigned lc_first_span(unsigned starts)
{
    unsigned later = starts & (starts - 1);
    return (later & -later) - (starts & -starts);
}

/* The slot of the last run that starts at or before the lowest set bit of `places`. */
LC_INLINE unsigned lc_slot_at(unsigned bits, unsigned places)
{
    return lc_count_bits(lc_run_starts(bits) & lc_through_lowest(places)) - 1;
}

/* A bit for each pair of runs that touch, in a word and the one above it, at the place where the
 * later of the two starts. */
LC_INLINE unsigned lc_contacts(unsigned bits, unsigned above, int diagonal)
{
    return (lc_run_starts(bits) & (above | above << diagonal)) |
           (lc_run_starts(above) & (bits | bits << diagonal));
}

/* ---- Trees, which many threads may change at once ----
 *
 * Only a root is given a new parent by a union, and that with a compare-and-swap. Any other run may
 * be pointed at any of its ancestors, so a stale read is harmless, and no thread waits.
 * compute-sanitizer's racecheck reports these reads and writes, which race by design. */

LC_INLINE unsigned *lc_parent_of(lc_parents parents, unsigned id)
{
    return parents.planes + id % 16 * parents.stride + id / 16;
}

#ifdef __CUDACC__
#define LC_READ_SHARED(at) (*(volatile unsigned *)(at))
#define LC_WRITE_SHARED(at, value) (*(volatile unsigned *)(at) = (value))
#define LC_SWAP_IF atomicCAS
#else
#define LC_READ_SHARED(at) __atomic_load_n(at, __ATOMIC_RELAXED)
#define LC_WRITE_SHARED(at, value) __atomic_store_n(at, value, __ATOMIC_RELAXED)
#define LC_SWAP_IF __sync_val_compare_and_swap
#endif

/* Finds a root, and points each run on the way at its grandparent. When many threads do so along
 * one path, its length halves at each step. */
LC_INLINE unsigned lc_find_root(lc_parents parents, unsigned id)
{
    if (id == LC_SEED)
        return id;
    unsigned *link = lc_parent_of(parents, id), parent = LC_READ_SHARED(link);
    while (parent != id && parent != LC_SEED) {
        unsigned *next = lc_parent_of(parents, parent), grandparent = LC_READ_SHARED(next);
        if (grandparent != parent)
            LC_WRITE_SHARED(link, grandparent);
        link = next, id = parent, parent = grandparent;
    }
    return parent;
}

/* Returns the root that both then have. */
LC_INLINE unsigned lc_unite(lc_parents parents, unsigned a, unsigned b)
{
    for (;;) {
        a = lc_find_root(parents, a), b = lc_find_root(parents, b);
        if (a == b)
            return a;
        unsigned early = a + 1 < b + 1 ? a : b, late = a ^ b ^ early; /* LC_SEED + 1 is 0 */
        a = early, b = LC_SWAP_IF(lc_parent_of(parents, late), late, early);
        if (b == late)
            return a;
    }
}

/* ---- Building. `word` is an index into the planes, and the row above is `across` before ---- */

/* Gives each run of a word its first parent, without atomics: LC_SEED, the first run that it
 * touches above, or itself. Returns the `contacts` that are left for lc_unite_down. */
LC_INLINE unsigned lc_plant_runs(lc_parents parents, unsigned word, int across, unsigned bits,
                                 unsigned strong, unsigned above, unsigned contacts)
{
    unsigned id = 16 * word;
    for (unsigned starts = lc_run_starts(bits); starts != 0; starts &= starts - 1, id++) {
        unsigned span = lc_first_span(starts), own = contacts & span;
        unsigned parent = id;
        if (strong & span) {
            parent = LC_SEED;
        } else if (own != 0) {
            parent = 16 * (word - across) + lc_slot_at(above, own);
            contacts ^= own & -own;
        }
        *lc_parent_of(parents, id) = parent;
    }
    return contacts;
}

/* Unites the runs of a word with those of the word above, at `contacts`. */
LC_INLINE void lc_unite_down(lc_parents parents, unsigned word, int across, unsigned bits,
                             unsigned above, unsigned contacts)
{
    for (; contacts != 0; contacts &= contacts - 1)
        lc_unite(parents, 16 * word + lc_slot_at(bits, contacts),
                 16 * (word - across) + lc_slot_at(above, contacts));
}

/* Unites the runs that touch across the left edge of a word. If all four pixels at its top left
 * corner are set, the rows above have done that. */
LC_INLINE void lc_unite_across(lc_parents parents, unsigned word, int across, unsigned left,
                               unsigned bits, unsigned above_left, unsigned above, int diagonal)
{
    const unsigned last = 1u << 31;
    int west = left >= last, east = (int)(bits & 1);
    int north_west = above_left >= last, north_east = (int)(above & 1);
    int touch = west && east ? !(north_west && north_east)
                             : diagonal && north_west != north_east && (north_west ? east : west);
    if (touch)
        lc_unite(parents,
                 16 * (word - 1 - (west ? 0 : across)) + lc_slot_at(west ? left : above_left, last),
                 16 * (word - (east ? 0 : across)));
}

/* After the last union: points those runs of a word that were once roots at their final roots.
 * Returns a bit for each slot that still holds one. */
LC_INLINE unsigned lc_settle_roots(lc_forest forest, unsigned word)
{
    unsigned roots = forest.roots[word];
    for (unsigned rest = roots; rest != 0; rest &= rest - 1) {
        unsigned id = 16 * word + lc_count_bits(lc_through_lowest(rest)) - 1;
        unsigned root = lc_find_root(forest.parents, id);
        if (root != id) {
            LC_WRITE_SHARED(lc_parent_of(forest.parents, id), root);
            roots ^= rest & -rest;
        }
    }
    return roots;
}

/* ---- Reading a complete forest ---- */

/* The root of the tree with `id`, which may be LC_SEED. It is rarely over one step away. */
LC_INLINE unsigned lc_root_of(lc_forest forest, unsigned id)
{
    for (unsigned child = LC_SEED; id != child && id != LC_SEED;)
        child = id, id = *lc_parent_of(forest.parents, id);
    return id;
}

/* From 1. */
LC_INLINE unsigned lc_number_of(lc_forest forest, unsigned root)
{
    unsigned roots = forest.roots[root / 16];
    return forest.group_counts[root / 16 / LC_GROUP_WORDS] + (roots >> 16) +
           lc_count_bits(roots & ((2u << root % 16) - 1));
}

/* The bits of a word that belong to objects with a strong pixel. */
LC_INLINE unsigned lc_seeded_bits(lc_forest forest, unsigned word)
{
    unsigned kept = 0, id = 16 * word;
    for (unsigned rest = forest.bits[word]; rest != 0; id++) {
        unsigned later = rest & (rest + (rest & -rest)); /* the carry clears the first run */
        if (lc_root_of(forest, *lc_parent_of(forest.parents, id)) == LC_SEED)
            kept |= rest ^ later;
        rest = later;
    }
    return kept;
}

#endif
