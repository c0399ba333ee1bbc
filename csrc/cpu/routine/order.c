/* Puts moves in the order that keeps most values in the accumulator, and drops the dead ones. A
 * product that only a sum uses becomes part of it. */
#include "cpu/routine/parts.h"

/* A move is put off by at most this many places, or a long sum would keep all its terms alive. */
enum { FURTHEST = 16 };

/* Whether two moves are in one strand if they follow each other. */
static bool share_strand(const lc_routine_move *a, const lc_routine_move *b)
{
    return a->kind < LC_MOVE_STRAND && b->kind < LC_MOVE_STRAND && a->size == b->size;
}

/* Whether only `user` wants a move's value, and they could be in one strand. */
static bool is_private(const lc_routine_move *move, const lc_routine_move *user)
{
    return move->uses == 1 && move->output == LC_NO_MOVE && move->arity > 0 && !move->side &&
           share_strand(move, user);
}

/* Makes a sum work out its argument k itself, if that is a product. */
static bool absorb_product(lc_routine_move *moves, lc_routine_move *sum, int k)
{
    lc_routine_move *product = &moves[sum->arg[k]];
    bool is_float = sum->form == LC_AS_F32, adds = sum->kind == LC_DO_ADD;
    if (!is_private(product, sum) || (product->form == LC_AS_F32) != is_float)
        return false;
    if (product->kind == LC_DO_SCALE) {
        uint32_t weight = product->number;
        sum->kind = LC_DO_ADD_SCALED;
        sum->number = adds ? weight : is_float ? weight ^ LC_SIGN_BIT : -weight;
    } else if (product->kind == LC_DO_MUL && adds && is_float) {
        sum->kind = LC_DO_ADD_PRODUCT;
    } else {
        return false;
    }
    sum->arg[0] = sum->arg[!k];
    sum->arity = 1 + product->arity;
    memcpy(sum->arg + 1, product->arg, product->arity * sizeof *sum->arg);
    product->arity = 0;
    return true;
}

/* Lists a move, after those that were put off until it. */
static void list(lc_translation *t, int index)
{
    lc_routine_move *move = &t->moves[index];
    for (int k = 0; k < move->arity; k++)
        if (t->moves[move->arg[k]].place > move->arg[k])
            list(t, move->arg[k]);
    const lc_routine_move *last = t->order_count ? &t->moves[t->order[t->order_count - 1]] : move;
    move->strand = last->strand + !share_strand(last, move);
    if (move->side)
        t->moves[move->side].strand = move->strand;
    for (int k = 0; k < move->arity; k++)
        t->moves[move->arg[k]].leaves_strand |= t->moves[move->arg[k]].strand != move->strand;
    t->order[t->order_count++] = index;
}

bool lc_order_moves(lc_translation *t)
{
    lc_routine_move *moves = t->moves;
    t->order = lc_arena_take(t->arena, t->move_count * sizeof *t->order);
    if (!t->order)
        return false;
    for (int i = t->move_count - 1; i >= 0; i--) {
        moves[i].place = i;
        if (moves[i].uses == 0 && moves[i].output == LC_NO_MOVE)
            moves[i].arity = 0;
        for (int k = 0; k < moves[i].arity; k++)
            moves[moves[i].arg[k]].uses++;
    }
    if (!lc_fuse_weighing(t))
        return false;
    for (int i = t->move_count - 1; i >= 0; i--) {
        lc_routine_move *move = &moves[i];
        bool is_sum = move->arity > 0 && (move->kind == LC_DO_ADD || move->kind == LC_DO_SUB);
        if (is_sum && !absorb_product(moves, move, 1) && move->kind == LC_DO_ADD)
            absorb_product(moves, move, 0);
        for (int k = 0; k < move->arity; k++)
            if (is_private(&moves[move->arg[k]], move) && move->place - move->arg[k] <= FURTHEST)
                moves[move->arg[k]].place = move->place;
    }
    for (int i = 0; i < t->move_count; i++)
        if (moves[i].arity > 0 && moves[i].place == i)
            list(t, i);
    return true;
}
