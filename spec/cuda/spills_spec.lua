-- A kernel that spills registers to local memory is slow, and no other spec would notice.
local chains = require "spec.cuda.chains"
local core = require "lucida.core"
local standin = require "spec.standin.control"

local NARROW = { "u8x1", "u8x3", "u8x4" }
local SOME = { "u8x1", "u8x3", "u16x3", "f32x4" }
local COLOUR = { "u8x3", "u8x4", "f32x4" }
local ALL = { "u8x1", "u8x2", "u8x3", "u8x4", "u16x1", "u16x3", "i32x1", "f32x3", "f32x4" }

-- Each is an expression as chains.lua describes it, with the layouts to try. The images are 64x64
-- unless it gives a side, and no bytes may spill unless it gives a number that are `allowed`.
local CHAINS = {
  { "a:greyscale():darken(0.6):split_rows()", ALL },
  { "a:greyscale{weights = {.3, .59, .11}, type = 'f32'}:linear(.6, .5):cast('u8')", COLOUR },
  { "a:crop(1, 1, 9, 9):greyscale()", COLOUR },
  { "a:split_rows{stacked = true}", { "u8x3", "i32x1" } },
  { "a:crop(1, 1, 9, 9):invert()", ALL },
  { "a:flip('horizontal')", SOME },
  { "a:split_columns()", SOME },
  { "{a:greyscale():split_rows()}", COLOUR },
  { "{a:split_channels()}", COLOUR },
  { "{a:invert(), a:darken(0.5)}", SOME },
  { "{a:gt(1), a:gt(2), a:gt(3), a:gt(4), a:gt(5), a:gt(6)}", { "u8x1" } },
  { "a:split_columns():split_columns()", SOME },
  { "a:split_columns{stacked = true}", SOME },
  { "lc.merge_columns(a, b)", SOME },
  { "lc.join({a, b}, 'horizontal')", SOME },
  { "a:pad(1, 1, 1, 1)", SOME },
  { "a:invert():pad(1, 1, 1, 1, {border = 'mirror'}):darken(0.5)", SOME },
  { "a:pad(1, 1, 1, 1, {border = 'wrap'})", NARROW },
  { "a:convert('f32')", NARROW },
  { "a:convert('u8')", { "u16x3", "f32x1", "f32x3" } },
  { "a:gamma(2.2)", SOME },
  { "a:lut(ramp)", NARROW },
  { "a:darken(.9):linear(1.1, 3):invert():gamma(2):clamp(5, 250):threshold(9)", NARROW },
  { "lc.where(a:gt(b), c, a)", SOME },
  { "(a:sin() + b:cos() + lc.atan2(a, c) % 3):exp():log():cast('u8')", { "u8x1", "f32x4" } },
  { "(a + b + c + a:flip('horizontal') + b:flip('vertical')):cast('u8')", SOME },
  { "lc.noise(9, 9, a.channels, a.type)", SOME },
  { "a:colourspace('srgb', 'lab')", COLOUR },
  { "a:to_profile('p3')", COLOUR },
  { "a:to_profile('adobe')", { "u8x3" } },
  { "a:to_profile(require('spec.colour.profiles').tables)", { "u8x3" } },
  { "a:resize(16):to_profile('p3')", { "u8x3" } },
  { "a:colourspace('srgb', 'hsv'):darken(.5):colourspace('hsv', 'srgb'):convert('u8')", COLOUR },
  { "a:colourspace('srgb', 'lab'):colourspace('lab', 'srgb'):convert('u8')", { "u8x3" } },
  { "a:composite(b)", SOME },
  { "a:composite(b:swizzle('rrrr'):compute(), {mode = 'screen'})", NARROW },
  { "a:flatten()", { "u8x2", "u8x4" } },
  { "a:blur(1, {radius = 2})", ALL },
  { "a:blur(2)", { "u8x1", "u8x3", "u8x4", "f32x3" } },
  { "a:crop(1, 1, 40, 40):blur(1)", NARROW },
  { "a:blur(5)", { "u8x1" } },
  { "a:blur(6)", { "u8x2", "u8x4", "u16x1", "u16x3", "f32x1", "f32x4" } },
  { "a:box_blur(30)", { "u8x4", "u16x3" } },
  { "a:blur(30)", SOME },
  { "a:sharpen()", NARROW },
  { "a:sharpen(20, 0.5, {alpha = false})", NARROW },
  -- With the registers to avoid these, an SM holds fewer blocks, and an H100 is 6% slower.
  { "a:sharpen(20, 4, {alpha = false})", NARROW, allowed = 8 },
  { "a:invert():sharpen(20)", { "u8x1", "u8x3" } },
  { "a:convolve{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}", SOME },
  { "a:convolve(matrix(7))", { "u8x1", "u8x2", "u8x3", "u8x4" } },
  { "a:convolve(matrix(111))", NARROW },
  { "(a:convolve(matrix(7)) - b):abs():cast('u8')", NARROW },
  { "a:convert('u8'):convolve(matrix(7)):convert('f32')", { "u16x1", "f32x3", "f32x4" } },
  { "a:gamma(2):convolve(matrix(7)):gamma(0.5)", NARROW },
  { "a:greyscale():blur(1, {radius = 2}):sobel():threshold(40)", COLOUR },
  { "a:median(1):median(2)", SOME },
  { "a:erode(2):dilate(20)", { "u8x1", "f32x3" } },
  { "a:erode(1):dilate(1)", ALL },
  { "a:median(1):blur(1, {radius = 2}):crop(1, 1, 40, 40)", { "u8x1", "u16x1", "f32x3" } },
  { "a:blur(2):crop(1, 1, 40, 40)", NARROW },
  { "a:blur(30):crop(1, 1, 40, 40)", NARROW },
  { "a:resize(16):crop(1, 1, 9, 9)", NARROW },
  { "a:resize(99):crop(1, 1, 40, 40)", NARROW },
  { "a:rotate(10):crop(1, 1, 40, 40)", { "u8x3" } },
  { "require('bench.own_filters').sobel(a)", { "u8x1", "u8x3", "f32x1" } },
  { "require('bench.own_filters').life(a)", { "u8x1" } },
  { "require('bench.own_filters').harris(a)", { "u8x1", "f32x1" } },
  { "require('bench.own_filters').kuwahara(2)(a)", { "u8x3" } },
  { "a:transpose()", SOME },
  { "a:resize(16)", COLOUR },
  { "a:resize(16, {filter = 'box'})", NARROW },
  { "a:resize(48, {alpha = false})", NARROW, side = 512 },
  { "a:resize(16, {alpha = false})", NARROW, side = 512 },
  { "a:resize(16, {alpha = false}):invert()", { "u8x2", "u8x3", "u8x4" }, side = 512 },
  { "a:invert():resize(64, {alpha = false})", { "u8x3", "u8x4" }, side = 512 },
  { "a:resize(50):resize(99)", NARROW },
  { "a:resize(50):sobel()", { "u16x1", "f32x1", "f32x3", "f32x4" } },
  { "a:resize(99):sharpen(0.6)", { "u16x1", "f32x1", "f32x3", "f32x4" } },
  { "a:resize(16):sharpen()", { "f32x1", "f32x3" } },
  { "a:rotate(10)", COLOUR },
  { "a:remap(lc.coords(9, 9)):rotate(10, {filter = 'lanczos'})", { "u8x3" } },
  { "a:dwt('9/7'):idwt('9/7', 2)", { "u8x1", "f32x1", "f32x3" } },
  { "a:dwt('5/3'):idwt('5/3', 2)", { "u8x3", "i32x1" } },
}

describe("#slow no register spills on an H100:", function()
  local SPILLER = [=[extern "C" __global__ void spiller(int *p) {
    int t[999]; for (int i = 0; i < 999; i++) t[p[i]] = i; *p = t[p[1]]; }]=]
  local found, spiller = pcall(function()
    return not standin and core.resources(SPILLER, "spiller", 90)
  end)
  if standin or not found and spiller:find("was not found", 1, true) then
    return pending("any kernel (needs NVRTC)")
  end

  it("local memory would be seen", function()
    assert(found, spiller)
    assert.is_true(spiller.local_bytes >= 4 * 999)
  end)

  it("the JPEG decoder", function()
    for kernel in ("guess join read predict idct colour"):gmatch("%a+") do
      local used = core.resources('#include "jpeg/decode.cuh"', "lucida_jpeg_" .. kernel, 90)
      assert.is_true(used.registers > 0)
      assert.equal(0, used.local_bytes, kernel)
    end
  end)

  for _, chain in ipairs(CHAINS) do
    it(chain[1], function()
      local spills = {}
      for _, layout in ipairs(chain[2]) do
        local passes = chains.passes(chain[1], layout, chain.side or 64)
        assert.is_true(#passes > 0)
        for i, pass in ipairs(passes) do
          for phase, source in ipairs(pass.sources) do
            local used = core.resources(source, pass.kernel, 90)
            assert.is_true(used.registers > 0)
            if used.local_bytes > (chain.allowed or 0) then
              spills[#spills + 1] =
                ("%s, pass %d, phase %d: %d bytes"):format(layout, i, phase, used.local_bytes)
            end
          end
        end
      end
      assert.equal("", table.concat(spills, "; "))
    end)
  end
end)
