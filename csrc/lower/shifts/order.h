/* Ordering a window's work so that few values are alive at once. That saves registers, and leaves
 * little to store where the work is cut. */
#ifndef LC_LOWER_SHIFTS_ORDER_H
#define LC_LOWER_SHIFTS_ORDER_H

#include "window/draft.h"

/* One piece of work. */
typedef struct {
    int channels;
    int input_count, inputs[LC_ITEM_INPUTS]; /* earlier pieces, each at most once */
} lc_piece;

/* Fills `order` with the numbers of all the pieces, each after its inputs. The last piece must
 * depend on all the others. False if out of memory. */
bool lc_order_pieces(const lc_piece *pieces, int count, int *order, lc_arena *arena);

#endif
