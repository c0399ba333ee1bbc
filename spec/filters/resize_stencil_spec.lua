-- A resize in floats and then a small filter, in one pass. The filter must see the resized image
-- rounded to its type, and with the filter's own border around it.
local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

-- Lua expressions over a stored `img`, with its channels and type. `resize` gives the resized
-- image, and `o` has the filter's options.
local CHAINS = {
  { "resize(img):sobel(o)", 1, "f32" },
  { "resize(img:invert()):box_blur(1, o):darken(0.5)", 3, "f32" },
  { "resize(img):darken(0.7):blur(1, {radius = 2, border = o.border})", 1, "u16" },
  { "resize(img):sharpen(0.6, 1.5, o)", 1, "f32" },
  { "resize(img):swizzle('g'):convolve({{1, 2, -4}}, o)", 2, "f32" },
}

-- The input's width and height, and the result's. The widest take several tiles. A u16 image shares
-- the pass only if it is enlarged.
local SIZES_FOR_U16 = {
  { 1, 1, 2, 2 }, { 2, 5, 3, 9 }, { 4, 3, 8, 7 }, { 100, 4, 121, 5 }, { 300, 18, 522, 23 },
}
local SIZES_FOR_FLOATS = {
  { 4, 1, 3, 1 }, { 1, 11, 1, 9 }, { 9, 9, 8, 7 }, { 100, 6, 121, 5 }, { 610, 30, 483, 23 },
  { 300, 8, 522, 9 },
}

local function lazily(image)
  return image
end

-- `chain(image, between)` must take one pass, and give the bytes that the CPU gives when `between`
-- stores the resized image.
local function check(chain, image, label)
  local fused = chain(image, lazily)
  assert.equal(1, trial.passes(fused), label)
  cases.same_bytes(chain(image:to("cpu"), lc.compute):bytes(), fused:bytes(), label)
end

describe("a filter after a resize", function()
  for _, case in ipairs(CHAINS) do
    support.on_each_device("is one pass, with the bytes of two: " .. case[1], function()
      local build = support.compile("local img, resize, o = ... return " .. case[1])
      for _, size in ipairs(case[3] == "u16" and SIZES_FOR_U16 or SIZES_FOR_FLOATS) do
        for _, border in ipairs { "replicate", 200 } do
          check(function(image, between)
            local function resize(input)
              return between(input:resize(size[3], size[4]))
            end
            return build(image, resize, { border = border })
          end, lc.noise(size[1], size[2], case[2], case[3]):compute(),
            table.concat(size, " ") .. " " .. border)
        end
      end
    end)
  end

  support.on_each_device("may have a crop before it, whose edge it sees, or after it", function()
    local source = lc.noise(170, 20, 1, "f32"):compute()
    for _, crop in ipairs { { 0, 5, 30, 9 }, { 0, 1, 125, 27 }, { 0, 29, 200, 1 } } do
      for _, border in ipairs { "replicate", 200 } do
        check(function(image, between)
          local part = image:resize(240, 30):crop(crop[1] + 7, crop[2], crop[3], crop[4])
          return between(part):sobel { border = border }
        end, source)
        check(function(image, between)
          local edges = between(image:resize(240, 30)):sobel { border = border }
          return edges:crop(crop[1], crop[2], crop[3], crop[4])
        end, source)
      end
    end
  end)

  support.on_each_device("replicates the edge of the resized image", function()
    local source = reference.noise(24, 14, 1, "f32")
    local shift = { { 0, 0, 0 }, { 0, 0, 0 }, { 0, 0, 1 } }
    local resized = reference.image(source):resize(19, 11)
    local shifted = resized:convolve(shift)
    assert.equal(1, trial.passes(shifted))
    local got, rows = shifted:to_table(), resized:to_table()
    for y = 1, 11 do
      for x = 1, 19 do
        assert.same(rows[math.min(y + 1, 11)][math.min(x + 1, 19)], got[y][x])
      end
    end
  end)

  it("has a pass of its own after a steep reduction, or a resize to bytes", function()
    assert.equal(2, trial.passes(lc.noise(50, 50, 3, "f32"):compute():resize(20):sobel()))
    assert.equal(2, trial.passes(lc.noise(50, 50, 4, "u8"):compute():resize(99):box_blur(1)))
  end)

  it("has a pass of its own if its border is mirrored or wrapped", function()
    local resized = lc.noise(50, 50, 1, "f32"):compute():resize(40)
    assert.equal(2, trial.passes(resized:sobel { border = "mirror" }))
    assert.equal(2, trial.passes(resized:sobel { border = "wrap" }))
  end)
end)
