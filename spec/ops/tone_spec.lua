local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

local f32, WHITE = reference.f32, reference.white

-- The picture with change(v, c) done to its colours, and not to its alpha.
local function coloured(picture, change, type)
  return reference.map_samples(picture, type or picture.type, function(v, c)
    return cases.is_alpha(picture, c) and v or change(v, c)
  end)
end

local function first(count, list)
  local part = {}
  for c = 1, count do
    part[c] = list[c]
  end
  return part
end

describe("tone", function()
  cases.each("darken multiplies colour", function(picture, image)
    local expected = coloured(picture, function(v)
      return f32(f32(v) * f32(0.6))
    end)
    cases.check(image:darken(0.6), expected, image.white)
  end)

  cases.each("linear is one fused multiply-add, for each channel", function(picture, image)
    local a, b = { 0.3, -1.7, 0.5, 9 }, { 0.1, 200, 0, 9 }
    local expected = coloured(picture, function(v, c)
      return reference.fma(f32(v), f32(a[c]), f32(b[c]))
    end)
    for _, count in ipairs { picture.channels, picture.channels < 3 and 1 or 3 } do
      cases.check(image:linear(first(count, a), first(count, b)), expected, image.white)
    end
  end)

  cases.each("invert takes colour from white", function(picture, image)
    local expected = coloured(picture, function(v)
      return f32(f32(image.white) - f32(v))
    end)
    cases.check(image:invert(), expected, WHITE[picture.type])
  end)

  cases.each("gamma bends colour between black and white", function(picture, image)
    local white = image.white
    local expected = coloured(picture, function(v)
      return white * (v / white) ^ (1 / 2.2)
    end, "f32")
    cases.check(image:gamma(2.2, { type = "f32" }), expected, white, function(v)
      return 2e-6 * v
    end)
  end)

  cases.each("gamma of 1 changes nothing", function(picture, image)
    cases.check(image:gamma(1), picture)
  end, { types = { "u8", "u16" }, on_gpu = 1 })

  cases.each("threshold is white strictly above t", function(picture, image)
    for _, t in ipairs { 5, 0.5, -1, 127.5, 16777216, 2 ^ 31, -2 ^ 32 } do
      local expected = coloured(picture, function(v)
        return v > t and image.white or 0
      end)
      cases.check(image:threshold(t), expected, image.white)
    end
  end)

  cases.each("clamp limits every channel exactly", function(picture, image)
    for _, range in ipairs { { 0.25, 200.5 }, { -16777217, 16777217 }, { 7, math.huge } } do
      local lo, hi = range[1], range[2]
      local expected = reference.map_samples(picture, picture.type, function(v)
        return v < lo and lo or v > hi and hi or v
      end)
      cases.check(image:clamp(lo, hi), expected, image.white)
    end
  end)

  cases.each("alpha=false makes the last channel plain data", function(picture, image)
    local expected = reference.map_samples(picture, picture.type, function(v)
      return f32(v) * 0.5
    end)
    cases.check(image:darken(0.5, { alpha = false }), expected)
  end, { channels = { 2, 4 } })

  cases.each("type= changes the type and not the values", function(picture, image, device)
    for _, type in ipairs(cases.some(reference.types, device, 1, picture.type)) do
      local expected = coloured(picture, function(v)
        return f32(f32(v) * 2)
      end, type)
      cases.check(image:linear(2, { type = type }), expected, cases.white(type, image.white))
    end
  end, { channels = { 1, 4 } })

  support.on_each_device("rounds ties to even, after every step", function()
    local image = lc.from_table { { 1, 3, 5, 7, 255 } }
    reference.same(image:darken(0.5), { { 0, 2, 2, 4, 128 } })
    reference.same(image:darken(0.5):darken(2), { { 0, 4, 4, 8, 255 } })
  end)

  it("uses the white that an f32 image inherits", function()
    support.using("cpu", function()
      local image = lc.from_table { { 0, 100 } } * 0.5
      reference.same(image:invert(), { { 255, 205 } })
      reference.same(image:threshold(1), { { 0, 255 } })
    end)
  end)

  it("refuses bad numbers", function()
    cases.refused {
      ["rgb:darken{1, 2}"] = "darken: factor is a list of 2, and the image has 3 channels",
      ["rgb:darken(0 / 0)"] = "factor must be a finite number or a list of numbers, got nan",
      ["rgb:linear(1, {1, 2, 3, 4})"] = "b is a list of 4",
      ["rgb:gamma(0)"] = "g must be a finite number above 0",
      ["rgb:gamma{1, -1, 1}"] = "g[2] must be a finite number above 0, got -1",
      ["rgb:clamp(9, 1)"] = "lo is 9 and hi is 1",
      ["rgb:clamp(0, 0 / 0)"] = "lo must not be above hi",
      ["rgb:clamp({0, 0}, 1)"] = "lo is a list of 2",
    }
  end)
end)

describe("lut", function()
  local function entries(type, entry)
    local list = {}
    for v = 0, WHITE[type] do
      list[v + 1] = entry(v)
    end
    return list
  end

  cases.each("looks colour up, and fits the entries", function(picture, image)
    local function entry(v)
      return (v * 7919) % (image.white + 46) - 20.5
    end
    cases.check(image:lut(entries(picture.type, entry)), coloured(picture, entry), image.white)
  end, { types = { "u8", "u16" } })

  cases.each("has a column for each colour, and colours grey", function(picture, image)
    local palette = entries("u8", function(v)
      return { v + 16777217, -v, 3 }
    end)
    local expected = reference.map(picture, function(p)
      local g = #p > 2 and p[2] or p[1]
      return { p[1] + 16777217, -g, 3, #p % 2 == 0 and p[#p] or nil }
    end)
    expected.type = "i32"
    cases.check(image:lut(palette, { type = "i32" }), expected, 255)
  end, { types = { "u8" } })

  it("refuses a table that does not fit", function()
    local rows = "(function() local t = {} for i = 1, 256 do t[i] = %s end return t end)()"
    cases.refused {
      ["grey:lut{1, 2}"] = "the table has 2 entries, and a u8 image needs 256",
      ["(grey * 1):lut{1}"] = "the image is f32, and must be u8 or u16",
      ["rgb:lut(" .. rows:format("{1, 2}") .. ")"] = "have 2 numbers, and must have 1 or 3",
      ["ga:lut(" .. rows:format("{1, 2, 3, 4}") .. ")"] = "there is room for 3",
    }
  end)
end)
