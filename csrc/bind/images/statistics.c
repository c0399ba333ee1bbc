/* The statistics of ops/statistics/, as Lua tables. */
#include "ops/statistics/statistics.h"
#include "bind/body.h"

static void set_real(lua_State *L, const char *name, double value)
{
    lc_push_float(L, value);
    lua_setfield(L, -2, name);
}

static lc_status stats(lua_State *L, lc_call *call)
{
    lc_node *image = call->arg[0].image;
    lc_statistics each[LC_MAX_CHANNELS];
    LC_TRY(lc_channel_statistics(call, image, each));
    lua_createtable(L, image->shape.channels, 0);
    for (int c = 0; c < image->shape.channels; c++) {
        lua_createtable(L, 0, 5);
        set_real(L, "min", each[c].min);
        set_real(L, "max", each[c].max);
        set_real(L, "sum", each[c].sum);
        set_real(L, "mean", each[c].mean);
        set_real(L, "stddev", each[c].stddev);
        lua_rawseti(L, -2, c + 1);
    }
    return LC_OK;
}

const lc_lua_function lc_lua_stats = {
    {.name = "stats",
     .doc = "Figures for each channel, as doubles. `stddev` is the population's; `min` and `max` "
            "ignore NaN. Keeps no pixels.",
     .returns = "{min: number, max: number, sum: number, mean: number, stddev: number}[]",
     .params = {LC_SELF}},
    stats};

static lc_status histogram(lua_State *L, lc_call *call)
{
    lc_node *image = call->arg[0].image;
    const uint64_t *counts;
    LC_TRY(lc_count_values(call, image, &counts));
    int levels = lc_types[image->shape.type].levels;
    lua_createtable(L, image->shape.channels, 0);
    for (int c = 0; c < image->shape.channels; c++) {
        lua_createtable(L, levels, 0);
        for (int v = 0; v < levels; v++) {
            lua_pushinteger(L, (lua_Integer)*counts++);
            lua_rawseti(L, -2, v + 1);
        }
        lua_rawseti(L, -2, c + 1);
    }
    return LC_OK;
}

const lc_lua_function lc_lua_histogram = {
    {.name = "histogram",
     .doc = "`[c][v + 1]` is how often value v occurs in channel c of a u8 or u16 image. Keeps no "
            "pixels.",
     .returns = "integer[][]",
     .params = {LC_SELF}},
    histogram};

static lc_status compare(lua_State *L, lc_call *call)
{
    lc_comparison result;
    LC_TRY(lc_compare(call, &result));
    lua_createtable(L, 0, 3);
    set_real(L, "max", result.max);
    set_real(L, "mse", result.mse);
    set_real(L, "psnr", result.psnr);
    if (call->opt[0].whole) {
        LC_TRY(lc_run_body(L, call));
        lua_setfield(L, -2, "ssim");
    }
    return LC_OK;
}

const lc_lua_function lc_lua_compare = {
    {.name = "compare",
     .doc =
         "The largest difference between two images' samples, its mean square, and the peak "
         "signal-to-noise ratio in decibels against the larger white (infinite if they are equal).",
     .returns = "{max: number, mse: number, psnr: number, ssim: number?}",
     .params = {{"a", LC_IMAGE, "an image"}, {"b", LC_IMAGE, "one of the same size"}},
     .options =
         {{"ssim", LC_BOOLEAN,
           "true adds their structural similarity, under a Gaussian of sigma 1.5 and 11 taps"}}},
    compare};
