/* The params and the table of the two skeletons that resize in floats: `resample`, which does both
 * axes, and `resample_columns`, which does one.
 *
 * Along a row, results are made in groups of four adjacent columns, and their taps are taken in
 * quads: four input columns that start at a multiple of 4. The table has three sections, at these
 * offsets in 32-bit words:
 *
 *     0          an lc_row_taps for each result row
 *     sets       vertical weights, in sets of `held_rows` padded to a multiple of 4:
 *                a set for each input row when shrinking, else for each result row
 *     records    for `resample`, a record of horizontal weights for each group
 *
 * When shrinking, an input row's set starts with its weight for the first result row that ends
 * after it, and goes on with those for the following result rows. A record
 * starts with four words, of which the first is the number of the group's first quad. Then each
 * input column of its quads has four weights, one for each result column:
 *
 *     | quad - - - | 0 0 0 0 | a 0 0 0 | b 0 0 0 | c d 0 0 | 0 e 0 0 | 0 f g 0 | ...
 *
 * A weight of 0 is skipped, unless the input is `finite`. A sum of -0 then becomes +0, so that
 * a back end may add zeros wherever that makes no NaN. */
#ifndef LC_KERNELS_GEOMETRY_RESAMPLE_H
#define LC_KERNELS_GEOMETRY_RESAMPLE_H

#include "filters/filter.h"

typedef struct {
    int combine; /* LC_SUM or LC_DOUBLE_SUM */
    int finite;  /* as in lc_window */
    int shrinks; /* the height is not enlarged */
    /* The rows that a thread holds in registers. When shrinking, these are the result rows that one
     * input row adds to; otherwise, the input rows that make one result row. */
    int held_rows;
    int sets, records;

    /* The rest is for `resample`. */
    int quads;      /* that each group takes */
    int tile;       /* the result columns that a block makes, a multiple of 4 */
    int line_quads; /* that a block has room for: 128, or 64 on a card with little shared memory */
    int quad_step;  /* 1, 2 or 4: the lowest bit of the usual step from one group to the next */
    int most_band;  /* the most result rows whose vertical weights a block has room for */
} lc_resample;

/* What the stage before the skeleton does. The commonest stages are worth a quicker way to the same
 * values. */
typedef enum {
    LC_ANY_INPUT,
    LC_PLAIN_BYTES,       /* gives a u8 image as it is */
    LC_BYTES_TIMES_ALPHA, /* multiplies a u8 image's colours by its alpha */
} lc_resample_input;

/* The input rows that make a result row: from `first` to before `end`. */
typedef struct {
    int first, end;
} lc_row_taps;

/* The words of a set of vertical weights, and of a group's record. */
#define LC_SET_WORDS(held_rows) (((held_rows) + 3) / 4 * 4)
#define LC_RECORD_WORDS(quads) (4 + 16 * (quads))

/* A block of `resample` filters this many rows horizontally at once. */
#define LC_RESAMPLE_LINES 4

/* The float4s of shared memory for one such row. The extra 8 let each row start on its own banks.
 */
#define LC_LINE_SIZE(line_quads, channels) ((line_quads) * (channels) + 8)

/* With a stencil after the resize, a warp stores this many groups. Its first and last lanes only
 * supply pixels to the others. */
#define LC_STRIP_GROUPS 30

/* A block of `resample_columns` holds this many sets of weights at once, and makes at most this
 * many result rows. */
#define LC_COLUMN_SETS 256

#endif
