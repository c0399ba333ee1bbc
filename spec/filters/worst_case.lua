-- Finds the u8 input on which a separable filter's result is furthest from its definition.
--
-- A filter of bytes has rounded weights. Its worst input is 255 wherever a weight was rounded up
-- and 0 elsewhere, or the opposite. Which way each went is measured here, from how the error
-- follows each tap over thousands of random windows, so nothing depends on how weights are chosen.
--
-- A `filter` has these fields. Its windows are square, and alike along both axes.
--   weights   the definition's weights of one result pixel, along one side of a square input
--   at        which result pixel that is, from 0
--   apply     function(image, options) that gives the filtered image
--   resizes   if so, `apply` resizes the sides that are as long as `weights`, and keeps any other
--   keep      if sharpening: the result is keep * the middle sample + (1 - keep) * the weighted sum
local lc = require "lucida"

local worst_case = {}

-- Enough random windows to tell each weight's error from the noise of the last rounding.
local function windows_for(filter)
  local taps = 0
  for _, weight in ipairs(filter.weights) do
    taps = taps + (weight ~= 0 and 1 or 0)
  end
  return (8000 + taps * taps) * math.ceil(math.min(filter.keep or 1, 3)) ^ 2
end

-- Noise about mid grey, faint enough that sharpening it seldom saturates.
local function noise_for(filter, width, height)
  return ((lc.noise(width, height, 1) - 127.5) / (filter.keep or 1) + 127.5):cast("u8"):compute()
end

local function turned(image, is_down)
  return is_down and image:transpose():compute() or image
end

-- By how much the u8 result is above the f32 one, in a rectangle that is turned if `is_down`.
local function errors_in(filter, image, is_down, x, width, height)
  image = turned(image, is_down)
  local off = filter.apply(image, {}) - filter.apply(image, { type = "f32" }):clamp(0, 255)
  return turned(is_down and off:crop(0, x, height, width) or off:crop(x, 0, width, height), is_down)
end

-- These two give, for each tap, a number in proportion to its weight's error along one axis.

-- Each row is a window.
local function resize_errors(filter, is_down)
  local taps, count = #filter.weights, windows_for(filter)
  local noise = noise_for(filter, taps, count)
  local off = errors_in(filter, noise, is_down, filter.at, 1, count):compute()
  local products = off:resize(taps, count, { filter = "nearest" }) * (noise - 127.5)
  return products:resize(taps, 1, { filter = "box" }):to_table()[1]
end

-- The windows overlap along one row. It is repeated, as a very low image may take other arithmetic.
local function window_errors(filter, is_down)
  local taps, count, errors = #filter.weights, windows_for(filter), {}
  local noise = noise_for(filter, count + taps, 1)
  local rows = noise:resize(noise.width, is_down and 1 or filter.at, { filter = "nearest" })
  local off = errors_in(filter, rows, is_down, filter.at, count, 1):compute()
  for i = 1, taps do
    errors[i] = (off * (noise:crop(i - 1, 0, count, 1) - 127.5)):stats()[1].sum
  end
  return errors
end

-- A square that is 1 where test(x, y) holds and else 0, and its weighted sum. x and y are from 1.
local function mask_of(weights, test)
  local rows, sum = {}, 0
  for y, down in ipairs(weights) do
    local row = {}
    for x, across in ipairs(weights) do
      row[x] = test(x, y) and 1 or 0
      sum = sum + row[x] * across * down
    end
    rows[y] = row
  end
  return rows, sum
end

-- Pairs of levels for a mask's 0 and 1. Each meets the last rounding at another fraction, and
-- those of less contrast do not saturate under a filter's negative lobes.
local LEVELS = {}
for _, low in ipairs { 0, 1, 2, 70 } do
  for _, high in ipairs { 185, 253, 254, 255 } do
    LEVELS[#LEVELS + 1] = { low, high }
    LEVELS[#LEVELS + 1] = { high, low }
  end
end

local function clamped(level)
  return math.min(math.max(level, 0), 255)
end

local function largest_error(filter, test)
  local rows, sum = mask_of(filter.weights, test)
  local mask, largest, keep = lc.from_table(rows, "u8"), 0, filter.keep
  for _, level in ipairs(LEVELS) do
    local step = level[2] - level[1]
    local image, exact = (mask * step + level[1]):cast("u8"), level[1] + step * sum
    if keep then -- a middle sample of 0 or 255 would saturate, so choose one that gives mid grey
      local middle = filter.at + 1
      local weight = filter.weights[middle] ^ 2
      local rest = (1 - keep) * (exact - weight * (level[1] + step * rows[middle][middle]))
      local gain = keep + (1 - keep) * weight
      local sample = clamped(math.floor((128 - rest) / gain + 0.5))
      image = image:composite(lc.new(1, 1, sample), { x = filter.at, y = filter.at })
      exact = rest + gain * sample
    end
    local got = filter.apply(image, {}):crop(filter.at, filter.at, 1, 1):pixel(0, 0)
    largest = math.max(largest, math.abs(got - clamped(exact)))
  end
  return largest
end

-- The largest error found, in levels: where the input follows the errors of the weights along both
-- axes or along one, and where it follows their signs, which makes the largest sums.
function worst_case.error(filter)
  local errors_of = filter.resizes and resize_errors or window_errors
  local w, across, down = filter.weights, errors_of(filter, false), errors_of(filter, true)
  return math.max(
    largest_error(filter, function(x, y) return across[x] * w[y] + w[x] * down[y] > 0 end),
    largest_error(filter, function(x) return across[x] > 0 end),
    largest_error(filter, function(_, y) return down[y] > 0 end),
    largest_error(filter, function(x, y) return w[x] * w[y] > 0 end)
  )
end

return worst_case
