local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

local SPACES = { "srgb", "linear", "hsv", "ycbcr", "lab" }

local function linear(v)
  return v <= 0.04045 and v / 12.92 or ((v + 0.055) / 1.055) ^ 2.4
end

local function cie(t)
  return t > 216 / 24389 and t ^ (1 / 3) or (24389 / 27 * t + 16) / 116
end

-- Each space's definition, from sRGB.
local define = {}

function define.srgb(r, g, b)
  return { r, g, b }
end

function define.linear(r, g, b)
  return { linear(r), linear(g), linear(b) }
end

function define.hsv(r, g, b)
  local v = math.max(r, g, b)
  local d = v - math.min(r, g, b)
  local h = d == 0 and 0 or v == r and (g - b) / d or v == g and 2 + (b - r) / d or 4 + (r - g) / d
  return { 60 * h % 360, v == 0 and 0 or d / v, v }
end

function define.ycbcr(r, g, b)
  local y = 0.299 * r + 0.587 * g + 0.114 * b
  return { y, 0.5 + (b - y) / 1.772, 0.5 + (r - y) / 1.402 }
end

function define.lab(r, g, b)
  r, g, b = linear(r), linear(g), linear(b)
  local x = cie((0.4124564 * r + 0.3575761 * g + 0.1804375 * b) / 0.95047)
  local y = cie(0.2126729 * r + 0.7151522 * g + 0.0721750 * b)
  local z = cie((0.0193339 * r + 0.1191920 * g + 0.9503041 * b) / 1.08883)
  return { 116 * y - 16, 500 * (x - y), 200 * (y - z) }
end

local function in_space(picture, space)
  local white = reference.white[picture.type]
  local result = reference.map(picture, function(p)
    local pixel = define[space](p[1] / white, p[2] / white, p[3] / white)
    pixel[4] = p[4] and p[4] / white
    return pixel
  end)
  result.type = "f32"
  return result
end

describe("colourspace", function()
  support.on_each_device("is precise from linear light to sRGB, even far past white", function()
    local random, values = support.random(3), { 1, math.huge }
    for i = 3, 2000 do
      values[i] = reference.f32(2 ^ (random(-8000, i % 2 == 0 and 0 or 127000) / 1000))
    end
    local got = lc.from_table({ values }, "f32"):colourspace("linear", "srgb"):to_table()[1]
    assert.same({ 1, math.huge }, { got[1], got[2] })
    for i = 3, #values do
      local wanted = 1.055 * values[i] ^ (1 / 2.4) - 0.055
      assert.near(wanted, got[i], 3 * reference.ulp(math.max(wanted, 0.5)))
    end
  end)

  -- Row 0 is dark, where the curves are lines.
  local colours = reference.map_samples(reference.noise(61, 4, 3, "u8"), "u8", function(v, _, _, y)
    return y == 0 and v / 12 or v
  end)

  support.on_each_device("goes from every space to every other, in one pass", function(device)
    -- Greys and pure reds are left out, since the least error can turn their hue right round.
    local hued = reference.map(colours, function(p)
      return math.abs(p[2] - p[3]) < 2 and { 10, 200, 90 } or p
    end)
    for i, from in ipairs(SPACES) do
      local image = reference.image(in_space(hued, from))
      for _, to in ipairs(device == "cpu" and SPACES or { SPACES[(i + 1) % 5 + 1] }) do
        local result = image:colourspace(from, to)
        assert.equal(1, #result:explain().passes)
        local tolerance = to == "hsv" and 5e-3 or to == "lab" and 3e-4 or 2e-5
        reference.same(result, in_space(hued, to), tolerance, from .. " to " .. to)
      end
    end
  end)

  cases.each("divides colour and alpha by white", function(picture)
    picture = reference.noise(19, 3, picture.channels, picture.type)
    picture = reference.map_samples(picture, picture.type, math.abs)
    local result = reference.image(picture):colourspace("srgb", "ycbcr")
    cases.check(result, in_space(picture, "ycbcr"), 1, 3e-7)
  end, { channels = { 3, 4 }, on_gpu = 1 })

  support.on_each_device("brings every byte back from each space", function(device)
    local image = lc.noise(256, 64, 3)
    for _, space in ipairs(cases.some(SPACES, device, 1, "\3")) do
      local back = image:colourspace("srgb", space):colourspace(space, "srgb"):convert("u8")
      assert.equal(1, #back:explain().passes)
      cases.same_bytes(image:bytes(), back:bytes(), space)
    end
  end)

  it("gives published values, exact ends and neutral greys", function()
    local function of(pixel, space)
      return lc.from_table { { pixel } }:to("cpu"):colourspace("srgb", space)
    end
    reference.same(of({ 255, 0, 0 }, "lab"), { { { 53.2408, 80.0925, 67.2032 } } }, 1e-3)
    reference.same(of({ 0, 0, 255 }, "lab"), { { { 32.2970, 79.1875, -107.8602 } } }, 1e-3)
    reference.same(of({ 255, 255, 255 }, "lab"), { { { 100, 0, 0 } } })
    reference.same(of({ 0, 0, 0 }, "lab"), { { { 0, 0, 0 } } })
    reference.same(of({ 255, 0, 255 }, "linear"), { { { 1, 0, 1 } } })
    reference.same(of({ 255, 0, 255 }, "hsv"), { { { 300, 1, 1 } } })
    reference.same(of({ 0, 0, 0 }, "hsv"), { { { 0, 0, 0 } } })
    reference.same(of({ 255, 255, 255 }, "ycbcr"), { { { 1, 0.5, 0.5 } } })
    reference.same(of({ 77, 77, 77 }, "lab"):swizzle("gb"), { { { 0, 0 } } })
    reference.same(of({ 77, 77, 77 }, "hsv"):swizzle("rg"), { { { 0, 0 } } })
  end)

  it("keeps hue below 360, and takes any angle", function()
    support.using("cpu", function()
      local red = lc.from_table({ { { 1, 0, 1e-9 } } }, "f32"):colourspace("srgb", "hsv")
      assert.is_true(red:pixel(0, 0) < 360)
      local hues = lc.from_table({ { { 360, 1, 1 }, { -120, 1, 1 }, { 780, 1, 1 } } }, "f32")
      local rgb = hues:colourspace("hsv", "srgb")
      reference.same(rgb, { { { 1, 0, 0 }, { 0, 0, 1 }, { 1, 1, 0 } } })
    end)
  end)

  support.on_each_device("takes grey as sRGB or linear", function()
    local grey = lc.from_table { { { 128, 51 } } }
    reference.same(grey:colorspace("srgb", "linear"), { { { linear(128 / 255), 0.2 } } }, 1e-7)
    reference.same(grey:colourspace("srgb", "hsv"), { { { 0, 0, 128 / 255, 0.2 } } }, 1e-7)
  end)

  it("refuses what it cannot convert", function()
    cases.refused {
      ["ga:colourspace('lab', 'srgb')"] = 'the image has 2 channels, and "lab" needs 3',
      ["rgb:colourspace('srgb', 'xyz')"] = '"hsv", "ycbcr" or "lab", got "xyz"',
      ["rgb:colourspace('lab')"] = 'colourspace: to must be "srgb"',
    }
  end)
end)
