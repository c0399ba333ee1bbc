/* The signatures for lua/lucida/library/objects.lua. */
#include "bind/body.h"
#include "objects/totals.h"
#include "ops/objects/label.h"

static lc_status run_on_one_channel(lua_State *L, lc_call *call)
{
    LC_TRY(lc_check_one_channel(call, &call->arg[0]));
    return lc_run_body(L, call);
}

const lc_lua_function lc_lua_fill_holes = {
    {.name = "fill_holes",
     .doc = "A u8 mask of the objects and their holes: the background that no path of 4-connected "
            "steps joins to the edge.",
     .params = {LC_MASK}},
    run_on_one_channel};

const lc_lua_function lc_lua_remove_small = {
    {.name = "remove_small",
     .doc = "Sets to 0 the 8-connected objects of fewer than `area` pixels. The others keep their "
            "values.",
     .params = {LC_MASK, {"area", LC_WHOLE, "the fewest pixels to keep", .max = LC_MAX_TALLY}}},
    run_on_one_channel};

const lc_lua_function lc_lua_canny = {
    {.name = "canny",
     .doc =
         "Canny's edges of one u8 channel, as a mask. It does not blur first. The levels apply to "
         "the Euclidean length of the 3x3 Sobel gradient, and may come in either order.",
     .params = {LC_SELF,
                {"low", LC_NUMBER, "an edge goes on while its gradient is above this"},
                {"high", LC_NUMBER, "an edge is kept if its gradient is above this somewhere"}}},
    run_on_one_channel};
