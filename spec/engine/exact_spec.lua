-- Whole, large images against plain Lua. They repeat a pattern whose length is prime, so that each
-- of its pixels meets every place in a row, a vector and a block.
local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

local f32, floor = reference.f32, math.floor
local PERIOD = 5003

-- Random pixels. Every other has, if any blue allows, a grey that `is_whole`: there, the least
-- difference in arithmetic changes the byte.
local function pattern(is_whole)
  local random, pixels = support.random(1), {}
  for i = 0, PERIOD - 1 do
    local r, g, b = random(0, 255), random(0, 255), random(0, 255)
    for blue = 0, i % 2 * 255 do
      b = is_whole(r, g, blue) and blue or b
    end
    pixels[i] = { r, g, b, random(0, 255) }
  end
  return pixels
end

local function image_of(pixels, width, height, channels)
  local bytes = cases.periodic(width * height, PERIOD, function(i)
    return string.char(pixels[i][1], pixels[i][2], pixels[i][3], pixels[i][4]):sub(1, channels)
  end)
  return lc.from_bytes(bytes, width, height, channels)
end

local function expected(pixels, count, define)
  return cases.periodic(count, PERIOD, function(i)
    return string.char(floor(define(pixels[i][1], pixels[i][2], pixels[i][3])))
  end)
end

local function weighted(wr, wg, wb)
  wr, wg, wb = f32(wr), f32(wg), f32(wb)
  return function(r, g, b)
    return f32(f32(f32(wr * r) + f32(wg * g)) + f32(wb * b))
  end
end

local function in_one_pass(image)
  local before = lc.counters().passes
  local bytes = image:bytes()
  assert.equal(1, lc.counters().passes - before)
  return bytes
end

describe("bit for bit,", function()
  support.on_each_device("557x313 RGBA is cut to grey", function()
    local pixels = pattern(function(r, g, b)
      return (299 * r + 587 * g + 114 * b) % 1000 == 0
    end)
    local define = weighted(0.299, 0.587, 0.114)
    local grey = image_of(pixels, 557, 313, 4):greyscale { round = "floor" }
    cases.same_bytes(expected(pixels, 557 * 313, define), in_one_pass(grey))
    local fused = expected(pixels, PERIOD, function(r, g, b)
      return reference.fma(f32(0.114), b, reference.fma(f32(0.587), g, f32(f32(0.299) * r)))
    end)
    assert.is_true(fused ~= expected(pixels, PERIOD, define), "the pattern must show a stray FMA")
  end)

  support.on_each_device("36 MB of RGB is greyed and darkened in one launch", function()
    local pixels = pattern(function(r, g, b)
      return (30 * r + 59 * g + 11 * b) % 500 == 250
    end)
    local grey = weighted(0.3, 0.59, 0.11)
    local wanted = expected(pixels, 4000 * 3000, function(r, g, b)
      return reference.fma(grey(r, g, b), f32(0.6), 0.5)
    end)
    local result = image_of(pixels, 4000, 3000, 3)
      :greyscale({ weights = { 0.3, 0.59, 0.11 }, type = "f32" })
      :linear(0.6, 0.5)
      :cast("u8", { round = "floor" })
    cases.same_bytes(wanted, in_one_pass(result))
  end)

  for _, height in ipairs { 2048, 2047 } do
    support.on_each_device(height .. " rows of i32 are split and merged", function()
      local random = support.random(height)
      local noise = cases.periodic(4 * 2048 + 3 * height, 4 * 2048 + 3 * height, function()
        return string.char(random(0, 255))
      end)
      local rows, halves = {}, { {}, {} }
      for y = 0, height - 1 do
        rows[y + 1] = noise:sub(3 * y + 1, 3 * y + 4 * 2048)
        table.insert(halves[y % 2 + 1], rows[y + 1])
      end
      local bytes = table.concat(rows)
      local stacked = lc.from_bytes(bytes, 2048, height, 1, "i32"):split_rows { stacked = true }
      cases.same_bytes(table.concat(halves[1]) .. table.concat(halves[2]), in_one_pass(stacked))
      local top, bottom = stacked:crop(0, 0, 2048, 1024), stacked:crop(0, 1024, 2048, height - 1024)
      cases.same_bytes(bytes, lc.merge_rows(top, bottom):bytes())
    end)
  end
end)
