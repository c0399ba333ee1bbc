local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

local COUNTED = { { 3, "u8" }, { 1, "u8" }, { 2, "u16" }, { 4, "u8" }, { 2, "u8" }, { 3, "u16" } }

local function samples(picture, c)
  local list = {}
  for _, row in ipairs(picture) do
    for _, pixel in ipairs(row) do
      list[#list + 1] = pixel[c]
    end
  end
  return list
end

local function summary(list)
  local low, high, sum, squares = math.huge, -math.huge, 0.0, 0.0
  for _, v in ipairs(list) do
    low, high, sum = math.min(low, v), math.max(high, v), sum + v
  end
  for _, v in ipairs(list) do
    squares = squares + (v - sum / #list) ^ 2
  end
  return { min = low, max = high, sum = sum, mean = sum / #list, stddev = (squares / #list) ^ 0.5 }
end

local function tally(list)
  local counts = {}
  for _, v in ipairs(list) do
    counts[v] = (counts[v] or 0) + 1
  end
  return counts
end

-- Noise in the middle of the type's range, over another span in each channel.
local function dull(channels, type)
  return reference.map_samples(reference.noise(37, 9, channels, type), type, function(v, c)
    return math.abs(v) / (c + 2) + reference.white[type] / 5
  end)
end

local function check_stats(picture, image)
  local stats = image:stats()
  assert.equal(picture.channels, #stats)
  for c, got in ipairs(stats) do
    for key, wanted in pairs(summary(samples(picture, c))) do
      local exact = key == "min" or key == "max" or key == "sum" and picture.type ~= "f32"
      assert.near(wanted, got[key], exact and 0 or math.abs(wanted) * 1e-9, key)
    end
  end
end

describe("stats", function()
  trial.each("summarises each channel", trial.layouts, 3, function(layout)
    for _, size in ipairs { { 37, 9 }, { 1, 1 }, { 1030, 2 } } do
      local picture = reference.noise(size[1], size[2], layout[1], layout[2])
      check_stats(picture, reference.image(picture))
    end
  end)

  local offsets = { { "i32", 2 ^ 31 - 4 }, { "f32", 2 ^ 23 }, { "u16", 65532 } }
  trial.each("finds a small spread about a large mean", offsets, 2, function(case)
    local picture = reference.picture(101, 7, 1, case[1], function(x, y)
      return case[2] + (x + y) % 3
    end)
    check_stats(picture, reference.image(picture))
  end)

  trial.each("sums past 2^32 exactly", { "u8", "u16", "i32" }, 1, function(type)
    local white, side = reference.white[type], type == "u8" and 4200 or 1500
    local expected = { min = white, max = white, sum = 1.0 * side * side * white, mean = white }
    expected.stddev, expected.count = 0, side * side
    expected.min_at, expected.max_at = { 0, 0 }, { 0, 0 }
    assert.same({ expected }, lc.new(side, side, white, type):stats())
  end)

  support.on_each_device("leaves NaN out of min and max", function()
    local stats = lc.from_table({ { reference.nan, -2, 5, reference.nan } }, "f32"):stats()[1]
    assert.same({ -2, 5 }, { stats.min, stats.max })
    assert.is_true(stats.mean ~= stats.mean)
  end)

  support.on_each_device("sees only a crop, through a chain", function()
    local picture = reference.noise(37, 9, 3, "u8")
    local part = reference.picture(21, 5, 3, "u8", function(x, y, c)
      return 255 - picture[y + 3][x + 4][c]
    end)
    check_stats(part, reference.image(picture):crop(3, 2, 21, 5):invert())
  end)
end)

describe("histogram", function()
  trial.each("counts each value of each channel", COUNTED, 2, function(layout)
    local picture = reference.noise(301, 7, layout[1], layout[2])
    local histogram = reference.image(picture):histogram()
    assert.equal(layout[1], #histogram)
    for c, counts in ipairs(histogram) do
      assert.equal(reference.white[layout[2]] + 1, #counts)
      local seen = {}
      for i, count in ipairs(counts) do
        seen[i - 1] = count ~= 0 and count or nil
      end
      assert.same(tally(samples(picture, c)), seen)
    end
  end)

  trial.each("counts a flat image", { "u8", "u16" }, 1, function(type)
    local counts = lc.new(1001, 301, { 0, 200, 255 }, type):compute():histogram()
    assert.same({ 301301, 301301, 301301 }, { counts[1][1], counts[2][201], counts[3][256] })
  end)
end)

-- Checks an operation that puts each colour channel through curve(samples, white), a function.
local function check_curve(name, picture, options, curve, tolerance)
  local curves = {}
  for c = 1, picture.channels do
    curves[c] = curve(samples(picture, c), reference.white[picture.type])
  end
  local expected = reference.map_samples(picture, picture.type, function(v, c)
    return cases.is_alpha(picture, c) and options.alpha ~= false and v or curves[c](v)
  end)
  cases.check(lc[name](reference.image(picture), options), expected, nil, tolerance)
end

describe("equalize", function()
  local function curve(list, white)
    table.sort(list)
    local upto = {}
    for i, v in ipairs(list) do
      upto[v] = i
    end
    return function(v)
      return white * (upto[v] - upto[list[1]]) / (#list - upto[list[1]])
    end
  end

  trial.each("flattens each colour's histogram", COUNTED, 0, function(layout)
    check_curve("equalize", dull(layout[1], layout[2]), {}, curve)
    check_curve("equalize", dull(layout[1], layout[2]), { alpha = false }, curve)
  end)
end)

describe("stretch", function()
  local function curve(list, white)
    local range = summary(list)
    return function(v)
      return (v - range.min) / (range.max - range.min) * white
    end
  end

  trial.each("brings each colour to 0..white", trial.layouts, 0, function(layout)
    local tolerance = ({ u8 = 1, u16 = 1, i32 = 2 ^ 11, f32 = 1e-6 })[layout[2]]
    check_curve("stretch", dull(layout[1], layout[2]), {}, curve, tolerance)
    check_curve("stretch", dull(layout[1], layout[2]), { alpha = false }, curve, tolerance)
  end)

  trial.on_cpu("reaches both ends from a narrow range", function()
    for type, low in pairs { u8 = 252, u16 = 65532, f32 = 1000000 } do
      local stretched = lc.from_table({ { low, low + 3 } }, type):stretch()
      assert.same({ { 0, reference.white[type] } }, stretched:to_table())
    end
  end)

  trial.on_cpu("leaves a flat channel alone, as equalize does", function()
    local image = lc.from_table { { { 7, 10, 0 }, { 7, 20, 0 } } }
    assert.same({ { { 7, 0, 0 }, { 7, 255, 0 } } }, image:stretch():to_table())
    assert.same({ { { 7, 0, 0 }, { 7, 255, 0 } } }, image:equalize():to_table())
  end)
end)

describe("compare", function()
  trial.each("gives the largest and the mean square error", trial.layouts, 2, function(layout)
    local a, b = reference.noise(37, 9, layout[1], layout[2]), dull(layout[1], layout[2])
    local largest, squares = 0, 0
    for c = 1, layout[1] do
      local others = samples(b, c)
      for i, v in ipairs(samples(a, c)) do
        largest, squares = math.max(largest, math.abs(v - others[i])), squares + (v - others[i]) ^ 2
      end
    end
    local got, mse = lc.compare(reference.image(a), reference.image(b)), squares / 333 / layout[1]
    assert.near(largest, got.max, layout[2] == "f32" and 1e-7 or 0)
    assert.near(mse, got.mse, mse * 1e-7)
    assert.near(10 * math.log(reference.white[layout[2]] ^ 2 / mse) / math.log(10), got.psnr, 1e-5)
  end)

  support.on_each_device("is exact for i32", function()
    local function pair(a, b)
      return lc.compare(lc.from_table({ { a } }, "i32"), lc.from_table({ { b } }, "i32"))
    end
    assert.equal(1, pair(2147483647, 2147483646).max)
    assert.equal(2 ^ 32 - 1, pair(-2147483648, 2147483647).max)
    assert.same({ max = 0, mse = 0, psnr = math.huge }, pair(5, 5))
  end)

  trial.on_cpu("compares the values of different types", function()
    local image = lc.noise(9, 5, 3)
    local got = lc.compare(image, image + 0.5)
    assert.same({ 0.5, 0.25 }, { got.max, got.mse })
    assert.near(20 * math.log(510) / math.log(10), got.psnr, 1e-9)
  end)

  trial.on_cpu("does not call a NaN equal to a number", function()
    local a, b = lc.from_table({ { 1, reference.nan } }, "f32"), lc.new(2, 1, 1, "f32")
    assert.not_equal(0, lc.compare(a, b).max)
  end)
end)
