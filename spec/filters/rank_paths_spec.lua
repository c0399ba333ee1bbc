-- The rank filters choose among several algorithms, by radius and type. Each is tried here on
-- pictures that span several of its tiles, with stages and crops around it.
local cases = require "spec.support.cases"
local define = require "spec.filters.define"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

local BORDERS = { "replicate", "mirror", "wrap", 77 }

-- A square's extreme is the extreme of its columns' extremes, which is quick for any radius.
local function extreme(picture, name, radius, border)
  local pick = name == "erode" and math.min or math.max
  local function along(from, dx, dy)
    return reference.picture(from.width, from.height, from.channels, from.type, function(x, y, c)
      local best = from[y + 1][x + 1][c]
      for i = -radius, radius do
        best = pick(best, reference.sample(from, x + i * dx, y + i * dy, c, border))
      end
      return best
    end)
  end
  return along(along(picture, 0, 1), 1, 0)
end

-- Noise on slopes, so that even the widest windows give results that differ from place to place.
local function slopes(width, height, channels, type)
  local noise = reference.noise(width, height, channels, "u8")
  local scale = type == "u8" and 1 or type == "u16" and 257 or -1000
  return reference.map_samples(noise, type, function(v, c, x, y)
    local rise = (x + y) / (width + height)
    return math.floor(v / 4 + 191 * (c % 2 == 0 and rise or 1 - rise)) * scale
  end)
end

local function assert_exact(image, expected, label)
  reference.same(image, expected, 0, label)
end

describe("erode and dilate", function()
  -- Radius, channels and type.
  local narrow = { { 5, 1, "u8" }, { 3, 3, "u8" }, { 15, 1, "u16" }, { 10, 4, "u8" } }
  trial.each("are exact where the window fits in registers", narrow, 1, function(case, device)
    for _, border in ipairs(device == "cpu" and BORDERS or { "replicate", 77 }) do
      for _, size in ipairs { { 520, 3 }, { 3, 70 } } do
        local picture = slopes(size[1], size[2], case[2], case[3])
        local image = reference.image(picture):erode(case[1], { border = border })
        assert.equal("rank_strip", trial.kernels(image))
        assert_exact(image, extreme(picture, "erode", case[1], border), tostring(border))
      end
    end
  end)

  local layouts = { { 1, "u8" }, { 3, "u8" }, { 2, "u16" }, { 1, "i32" } }
  trial.each("are exact for windows smaller and larger than a tile", layouts, 1, function(layout)
    for i, radius in ipairs { 17, 23, 64, 65, 69, 259 } do
      local border = i % 2 == 0 and "replicate" or 77
      for _, size in ipairs { { 540, 1 }, { 1, 300 } } do
        local picture = slopes(size[1], size[2], layout[1], layout[2])
        local image = reference.image(picture):dilate(radius, { border = border })
        assert.equal("extreme_columns extreme_rows", trial.kernels(image))
        assert_exact(image, extreme(picture, "dilate", radius, border), "radius " .. radius)
      end
    end
  end)

  trial.on_cpu("take every border with a wide window", function()
    local picture = slopes(61, 47, 3, "u8")
    for _, border in ipairs(BORDERS) do
      assert_exact(reference.image(picture):erode(13, { border = border }),
        extreme(picture, "erode", 13, border), tostring(border))
    end
  end)

  support.on_each_device("share a pass, with a stage and a crop between them", function()
    local picture = slopes(510, 24, 1, "u8")
    local eroded = extreme(picture, "erode", 2, "replicate")
    local between = reference.picture(500, 20, 1, "u8", function(x, y)
      return 255 - eroded[y + 4][x + 8][1]
    end)
    for _, border in ipairs { "replicate", "mirror", 200 } do
      local image = reference.image(picture):erode(2):crop(7, 3, 500, 20):invert()
        :dilate(3, { border = border })
      assert.equal("rank_pair", trial.kernels(image))
      assert_exact(image, extreme(between, "dilate", 3, border), tostring(border))
    end
  end)

  trial.on_cpu("are two passes if the second wraps", function()
    local grey = lc.noise(40, 30):compute()
    assert.equal(2, trial.passes(grey:erode(1):dilate(1, { border = "wrap" })))
  end)
end)

describe("median", function()
  local function check(picture, radius, border, kernel)
    local image = reference.image(picture):median(radius, { border = border })
    assert.equal(kernel, trial.kernels(image))
    assert_exact(image, define.median(picture, radius, { border = border }),
      ("radius %d, border %s"):format(radius, border))
  end

  -- Radius, channels and type. From a radius of 5, several lanes share a window.
  local by_bits = { { 2, 1, "u8" }, { 3, 3, "u8" }, { 5, 1, "u16" }, { 4, 2, "i32" } }
  trial.each("is exact when found bit by bit", by_bits, 2, function(case)
    check(slopes(270, 2, case[2], case[3]), case[1], "mirror", "median_bits")
    check(slopes(2, 270, case[2], case[3]), case[1], "wrap", "median_bits")
  end)

  support.on_each_device("is exact when found by counting", function()
    check(slopes(40, 35, 1, "u8"), 6, "replicate", "median_counts")
    check(slopes(35, 3, 1, "u8"), 8, "wrap", "median_counts")
    check(slopes(3, 35, 2, "u8"), 9, 77, "median_counts")
  end)

  support.on_each_device("is exact on a mask, and on one with a few grey pixels", function()
    local noise = reference.noise(100, 4, 1, "u8")
    local mask = reference.map_samples(noise, "u8", function(v, _, x)
      return x == 97 and 100 or v < 128 and 0 or 255
    end)
    check(mask, 6, "mirror", "median_counts")
  end)

  support.on_each_device("reaches black and white, and keeps an edge between them", function()
    for _, sides in ipairs { { 0, 255 }, { 0, 254 }, { 1, 255 }, { 128, 129 }, { 127, 128 },
      { 0, 0 }, { 255, 255 } } do
      local bytes = (string.char(sides[1]):rep(13) .. string.char(sides[2]):rep(12)):rep(3)
      cases.same_bytes(bytes, lc.from_bytes(bytes, 25, 3, 1):median(7):bytes())
    end
  end)
end)
