/* The script's own order is usually good, since a loop finishes with one tap before it starts the
 * next. But a script may make all its weights first and add them up later. So if many values are
 * alive, a second order is tried: depth first, and as soon as a value has only a few readers left,
 * those that are ready. The last rule keeps several sums of the same weights in step. */
#include "lower/shifts/order.h"

enum { FEW_CHANNELS = 8, FEW_READERS = 4 };

typedef struct {
    int readers, first_reader; /* the latter is where they start in the list of all readers */
    int unread;                /* how many of them are yet to be placed */
    int height;                /* of the longest chain that it ends */
    bool is_placed;
} progress;

typedef struct {
    const lc_piece *pieces;
    progress *of;
    int *readers;
    int *order, count;
} orderer;

/* The most channels that are alive at once in this order. */
static int peak(const lc_piece *pieces, progress *of, const int *order, int count)
{
    int alive = 0, most = 0;
    for (int i = 0; i < count; i++) {
        const lc_piece *piece = &pieces[order[i]];
        of[order[i]].unread = of[order[i]].readers;
        for (int k = 0; k < piece->input_count; k++)
            if (--of[piece->inputs[k]].unread == 0)
                alive -= pieces[piece->inputs[k]].channels;
        alive += piece->channels;
        most = LC_MAX(most, alive);
    }
    return most;
}

/* Of a piece's inputs that are not placed, the one that ends the longest chain; or -1. */
static int deepest_missing(const orderer *o, int index)
{
    const lc_piece *piece = &o->pieces[index];
    int deepest = -1;
    for (int k = 0; k < piece->input_count; k++) {
        const progress *input = &o->of[piece->inputs[k]];
        if (!input->is_placed && (deepest < 0 || input->height > o->of[deepest].height))
            deepest = piece->inputs[k];
    }
    return deepest;
}

static void place(orderer *o, int index)
{
    o->of[index].is_placed = true;
    o->of[index].unread = o->of[index].readers;
    o->order[o->count++] = index;
    for (int k = 0; k < o->pieces[index].input_count; k++)
        o->of[o->pieces[index].inputs[k]].unread--;
}

/* If a placed piece has few readers left, places those that lack only pieces without inputs. */
static void place_ready_readers(orderer *o, int index)
{
    const progress *read = &o->of[index];
    for (int r = 0; read->unread > 0 && read->unread <= FEW_READERS && r < read->readers; r++) {
        int reader = o->readers[read->first_reader + r], missing;
        if (o->of[reader].is_placed)
            continue;
        while ((missing = deepest_missing(o, reader)) >= 0 && o->of[missing].height == 0)
            place(o, missing);
        if (missing < 0)
            place(o, reader);
    }
}

/* `path` has room for all the pieces. */
static void place_all(orderer *o, int last, int *path)
{
    int depth = 0, followed = 0;
    path[depth++] = last;
    while (depth > 0) {
        int index = path[depth - 1], missing = deepest_missing(o, index);
        if (missing >= 0)
            path[depth++] = missing;
        else if (o->of[index].is_placed)
            depth--;
        else
            place(o, index);
        for (; followed < o->count; followed++) {
            const lc_piece *piece = &o->pieces[o->order[followed]];
            for (int k = 0; k < piece->input_count; k++)
                place_ready_readers(o, piece->inputs[k]);
            place_ready_readers(o, o->order[followed]);
        }
    }
}

static void list_readers(orderer *o, int count)
{
    for (int i = 0, end = 0; i < count; i++)
        o->of[i].first_reader = end += o->of[i].readers;
    for (int i = count - 1; i >= 0; i--)
        for (int k = 0; k < o->pieces[i].input_count; k++)
            o->readers[--o->of[o->pieces[i].inputs[k]].first_reader] = i;
}

bool lc_order_pieces(const lc_piece *pieces, int count, int *order, lc_arena *arena)
{
    orderer o = {pieces, lc_arena_take(arena, count * sizeof *o.of)};
    if (!o.of)
        return false;
    for (int i = 0; i < count; i++) {
        order[i] = i;
        for (int k = 0; k < pieces[i].input_count; k++) {
            progress *input = &o.of[pieces[i].inputs[k]];
            input->readers++;
            o.of[i].height = LC_MAX(o.of[i].height, input->height + 1);
        }
    }
    int as_written = peak(pieces, o.of, order, count);
    if (as_written <= FEW_CHANNELS)
        return true;
    o.readers = lc_arena_take(arena, (size_t)count * LC_ITEM_INPUTS * sizeof(int));
    o.order = lc_arena_take(arena, count * sizeof(int));
    int *path = lc_arena_take(arena, count * sizeof(int));
    if (!o.readers || !o.order || !path)
        return false;
    list_readers(&o, count);
    place_all(&o, count - 1, path);
    if (peak(pieces, o.of, o.order, count) < as_written)
        memcpy(order, o.order, count * sizeof *order);
    return true;
}
