/* cuda/occupancy.h for the launch model in lua/lucida/launch/. A card is a lucida.Card table, which
 * may be a profile, so these need no GPU. */
#include "cuda/occupancy.h"

#include "bind/function.h"

/* Far above any card's figures, and low enough that no sum of them overflows an int. */
#define MAX_COUNT (1 << 24)

enum { CARD };

/* clang-format off */
#define CARD_PARAM [CARD] = {"card", LC_TABLE}
#define COUNT_PARAM(name, least) {name, LC_WHOLE, .min = (least), .max = MAX_COUNT}
/* clang-format on */

/* Reads the fields that occupancy depends on, and leaves the others 0. */
static lc_status read_card(lua_State *L, lc_call *call, lc_card *out)
{
    int arch;
    *out = (lc_card){0};
    const struct {
        const char *name;
        int *field;
    } facts[] = {{"arch", &arch},
                 {"threads_per_sm", &out->threads_per_sm},
                 {"blocks_per_sm", &out->blocks_per_sm},
                 {"registers_per_sm", &out->registers_per_sm},
                 {"shared_per_sm", &out->shared_per_sm},
                 {"shared_reserved", &out->shared_reserved}};
    for (int i = 0; i < LC_COUNT(facts); i++) {
        lua_getfield(L, call->arg[CARD].index, facts[i].name);
        double value = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : -1;
        lua_pop(L, 1);
        if (!(value >= 0 && value <= MAX_COUNT))
            return lc_refuse(call, "card.%s must be a number from 0 to %d", facts[i].name,
                             MAX_COUNT);
        *facts[i].field = (int)value;
    }
    out->major = arch / 10;
    return LC_OK;
}

enum { THREADS = CARD + 1, REGISTERS, SHARED };

/* Returns the blocks that an SM holds, and the name of the resource that limits them. */
static lc_status blocks_per_sm(lua_State *L, lc_call *call)
{
    static const char *const names[] = {[LC_BY_THREADS] = "threads",
                                        [LC_BY_BLOCKS] = "blocks",
                                        [LC_BY_REGISTERS] = "registers",
                                        [LC_BY_SHARED] = "shared"};
    const lc_arg *arg = call->arg;
    lc_card card;
    LC_TRY(read_card(L, call, &card));
    lc_occupancy occupancy =
        lc_occupancy_of(&card, arg[THREADS].whole, arg[REGISTERS].whole, arg[SHARED].whole);
    lua_pushinteger(L, occupancy.blocks);
    lua_pushstring(L, names[occupancy.limited_by]);
    return LC_OK;
}

const lc_lua_function lc_lua_blocks_per_sm = {
    {.name = "blocks_per_sm",
     .params = {CARD_PARAM, [THREADS] = COUNT_PARAM("threads", 1),
                [REGISTERS] = COUNT_PARAM("registers", 0), [SHARED] = COUNT_PARAM("shared", 0)}},
    blocks_per_sm};

/* Defines the Lua function id(card, count), which returns lc_id(card, count). */
#define OF_CARD_AND_COUNT(id, count_name, least)                                                   \
    static lc_status id(lua_State *L, lc_call *call)                                               \
    {                                                                                              \
        lc_card card;                                                                              \
        LC_TRY(read_card(L, call, &card));                                                         \
        lua_pushinteger(L, lc_##id(&card, call->arg[1].whole));                                    \
        return LC_OK;                                                                              \
    }                                                                                              \
    const lc_lua_function lc_lua_##id = {                                                          \
        {.name = #id, .params = {CARD_PARAM, COUNT_PARAM(count_name, least)}}, id}

OF_CARD_AND_COUNT(warps_by_registers, "registers", 0);
OF_CARD_AND_COUNT(register_budget, "warps", 1);
OF_CARD_AND_COUNT(shared_budget, "blocks", 1);
