/* The exact Euclidean distance to the nearest zero, in two steps. First each pixel finds its gap:
 * how far it is from the nearest zero of its own column. Then each pixel x of a row finds its
 * owner: the column u for which (x - u)^2 + gap(u)^2 is least. All of that is in integers, so both
 * back ends find the same square, each in its own way.
 *
 * The gaps are never stored. The rows are cut into bands of 32, and a workspace has three rows of
 * words for each band, from which any gap follows in a few instructions. */
#ifndef LC_KERNELS_DISTANCE_DISTANCE_H
#define LC_KERNELS_DISTANCE_DISTANCE_H

#include "stage/layout.h"

#define LC_BAND_ROWS 32

/* What a band's rows of the workspace hold, for each column. */
enum {
    LC_BAND_ZEROS, /* bit i is set if the band's row i has a zero */
    LC_ZERO_ABOVE, /* the row of the last zero above the band, or -LC_NO_ZERO */
    LC_ZERO_BELOW, /* the row of the first zero below the band, or LC_NO_ZERO */
    LC_BAND_PARTS
};

/* So far away that a column with no zero has a gap longer than any image's diagonal. */
#define LC_NO_ZERO (1 << 26)

/* On a GPU, squares fit in 32 bits if neither side is longer than this. */
#define LC_SHORT_SIDE 32768

#ifdef __CUDACC__
#define LC_HIGHEST_BIT(word) (31 - __clz((int)(word)))
#define LC_LOWEST_BIT(word) (__ffs((int)(word)) - 1)
#else
#define LC_HIGHEST_BIT(word) (31 - __builtin_clz(word))
#define LC_LOWEST_BIT(word) __builtin_ctz(word)
#endif

LC_INLINE int *lc_band_row(const lc_target *workspace, int band, int part)
{
    return (int *)(workspace->address + (band * LC_BAND_PARTS + part) * workspace->pitch);
}

/* The row of a column's last zero in this band or above it. */
LC_INLINE int lc_last_zero(int band, unsigned zeros, int above)
{
    return zeros ? band * LC_BAND_ROWS + LC_HIGHEST_BIT(zeros) : above;
}

/* The row of its first zero in this band or below it. */
LC_INLINE int lc_first_zero(int band, unsigned zeros, int below)
{
    return zeros ? band * LC_BAND_ROWS + LC_LOWEST_BIT(zeros) : below;
}

/* The workspace's rows for one row of the image. */
typedef struct {
    const int *zeros, *above, *below;
    int y;
} lc_gaps;

LC_INLINE lc_gaps lc_gaps_of_row(const lc_target *workspace, int y)
{
    int band = y / LC_BAND_ROWS;
    lc_gaps gaps = {lc_band_row(workspace, band, LC_BAND_ZEROS),
                    lc_band_row(workspace, band, LC_ZERO_ABOVE),
                    lc_band_row(workspace, band, LC_ZERO_BELOW), y};
    return gaps;
}

LC_INLINE int lc_gap(const lc_gaps *gaps, int x)
{
    int y = gaps->y, band = y / LC_BAND_ROWS, bit = y % LC_BAND_ROWS;
    unsigned zeros = (unsigned)gaps->zeros[x];
    int up = y - lc_last_zero(band, zeros & ~0u >> (31 - bit), gaps->above[x]);
    int down = lc_first_zero(band, zeros & ~0u << bit, gaps->below[x]) - y;
    return up < down ? up : down;
}

/* The float nearest to a square's root. A float holds a square exactly only up to 2^24. */
LC_INLINE float lc_root_of_square(unsigned long long square)
{
    return square <= 1 << 24 ? sqrtf((float)(int)square) : (float)sqrt((double)square);
}

#endif
