/* The signature for lua/lucida/library/homography.lua. */
#include "bind/body.h"

const lc_lua_function lc_lua_homography = {
    {.name = "homography",
     .doc = "The matrix with which `warp` takes four points to four others.",
     .returns = "number[][]",
     .params = {{"from", LC_ROWS, "four `{x, y}` in the source, no three of them on one line"},
                {"to", LC_ROWS, "where each is to be in the result; likewise"}}},
    lc_run_body};
