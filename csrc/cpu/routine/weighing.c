/* Filters that keep edges, such as the bilateral, do this for each tap:
 *
 *     weight = table[|a - b|];  total += weight * value;  weights += weight
 *
 * The look-up keeps one of the processor's ports busy and the sums the others, so they take half
 * the time as one verb. */
#include "cpu/routine/parts.h"

/* The first and last moves that use a move. */
typedef struct {
    int first, last;
} users;

static bool is(const lc_routine_move *move, lc_verb verb)
{
    return move->kind == (int)verb && move->form == LC_AS_F32 && move->arity > 0;
}

static bool has_one_use(const lc_routine_move *move)
{
    return move->uses == 1 && move->output == LC_NO_MOVE;
}

static int other_argument(const lc_routine_move *move, int one)
{
    return move->arg[move->arg[0] == one];
}

/* `product` and `sum` are the two users of `weight`. The verb takes the place of the total. */
static void try_weighing(lc_routine_move *moves, users *users_of, int weight, int product, int sum)
{
    if (!is(&moves[product], LC_DO_MUL) || !has_one_use(&moves[product]) ||
        !is(&moves[sum], LC_DO_ADD))
        return;
    int total = users_of[product].first, weights = other_argument(&moves[sum], weight);
    if (!is(&moves[total], LC_DO_ADD) || total == sum || weights >= total ||
        moves[weights].made_by >= total || (moves[sum].uses > 0 && users_of[sum].first <= total))
        return;
    int value = other_argument(&moves[product], weight);
    lc_routine_move verb = moves[weight];
    verb.kind = LC_DO_WEIGH;
    verb.arity = 5;
    memcpy(
        verb.arg,
        (int[]){other_argument(&moves[total], product), weights, verb.arg[0], verb.arg[1], value},
        5 * sizeof(int));
    if (is(&moves[value], LC_DO_SUB) && has_one_use(&moves[value])) {
        verb.kind = LC_DO_WEIGH_DIFFERENCE;
        verb.arity = 6;
        memcpy(verb.arg + 4, moves[value].arg, 2 * sizeof(int));
        moves[value].arity = 0;
    }
    verb.uses = moves[total].uses;
    verb.output = moves[total].output;
    verb.place = total;
    verb.side = sum;
    moves[total] = verb;
    moves[sum].made_by = total;
    moves[sum].arity = moves[product].arity = moves[weight].arity = 0;
    for (int k = 0; k < verb.arity; k++)
        users_of[verb.arg[k]].first = LC_MIN(users_of[verb.arg[k]].first, total);
}

bool lc_fuse_weighing(lc_translation *t)
{
    lc_routine_move *moves = t->moves;
    users *users_of = lc_arena_take(t->arena, t->move_count * sizeof *users_of);
    if (!users_of)
        return false;
    for (int i = 0; i < t->move_count; i++) {
        for (int k = 0; k < moves[i].arity; k++) {
            users *of = &users_of[moves[i].arg[k]];
            *of = (users){of->first ? of->first : i, i};
        }
    }
    for (int i = 0; i < t->move_count; i++) {
        if (moves[i].kind != LC_DO_PERMUTE_DISTANCE || moves[i].uses != 2 ||
            moves[i].output != LC_NO_MOVE)
            continue;
        users both = users_of[i];
        if (is(&moves[both.first], LC_DO_MUL))
            try_weighing(moves, users_of, i, both.first, both.last);
        else
            try_weighing(moves, users_of, i, both.last, both.first);
    }
    return true;
}
