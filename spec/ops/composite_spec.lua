local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

local MODES = { "over", "multiply", "screen", "add" }

local function blend(mode, b, s)
  return ({ over = s, multiply = b * s, screen = b + s - b * s, add = b + s })[mode]
end

-- Samples from 0 to white, with some pixels wholly transparent and some opaque.
local function layer(width, height, channels, type, seed)
  local noise = reference.noise(width, height, channels, type, seed)
  return reference.map_samples(noise, type, function(v, c, x, y)
    local extreme = cases.is_alpha(noise, c) and (x * seed + y) % 5
    return extreme == 0 and 0 or extreme == 1 and reference.white[type] or math.abs(v)
  end)
end

local function cover(picture, pixel)
  return #pixel % 2 == 0 and pixel[#pixel] / reference.white[picture.type] or 1
end

-- Source-over with a separable blend, in premultiplied doubles.
local function composite(base, overlay, o)
  local white, own = reference.white[base.type], reference.white[overlay.type]
  return reference.map_samples(base, base.type, function(v, c, x, y)
    local p = (overlay[y - (o.y or 0) + 1] or {})[x - (o.x or 0) + 1]
    local as, ab = p and cover(overlay, p) * (o.opacity or 1) or 0, cover(base, base[y + 1][x + 1])
    local both = as + ab - as * ab
    if as == 0 or cases.is_alpha(base, c) then
      return as == 0 and v or both * white
    end
    local s = #p < 3 and p[1] or base.channels > 2 and p[c]
    local b = v / white
    s = (s or 0.299 * p[1] + 0.587 * p[2] + 0.114 * p[3]) / own
    local mixed = as * ab * blend(o.mode or "over", b, s)
    return (as * (1 - ab) * s + mixed + (1 - as) * ab * b) / both * white
  end)
end

-- A whole number may round the other way when the true value is nearly a half.
local TOLERANCE = { u8 = 1, u16 = 1, i32 = 2 ^ 31 * 1e-6, f32 = 1e-6 }

local function check(base, overlay, options)
  local result = reference.image(base):composite(reference.image(overlay), options)
  assert.equal(1, #result:explain().passes)
  local expected = composite(base, overlay, options)
  cases.check(result, expected, reference.white[base.type], TOLERANCE[base.type])
end

describe("composite", function()
  for m, mode in ipairs(MODES) do
    cases.each("blends any overlay by " .. mode, function(like, _, device)
      local base = layer(21, 5, like.channels, like.type, 1)
      for _, channels in ipairs(cases.some({ 1, 2, 3, 4 }, device, 1, mode .. like.type)) do
        local overlay = layer(13, 3, channels, reference.types[(m + channels) % 4 + 1], 2)
        check(base, overlay, { x = 5, y = 1, opacity = channels > 2 and 0.7 or nil, mode = mode })
      end
    end)
  end

  support.on_each_device("takes any offset, with one kernel", function()
    local base, compiles = layer(37, 6, 3, "u8", 1), nil
    for _, overlay in ipairs { layer(9, 3, 4, "u8", 2), layer(50, 11, 4, "u8", 3) } do
      for _, x in ipairs { -1e18, -50, -9, -8, -1, 0, 1, 17, 28, 36, 37, 2 ^ 32 } do
        for _, y in ipairs { -11, -2, 0, 5, 6 } do
          check(base, overlay, { x = x, y = y })
          compiles = compiles or lc.counters().compiles
        end
      end
    end
    assert.equal(compiles, lc.counters().compiles)
  end)

  cases.each("keeps the base's samples exactly where nothing shows", function(picture, image)
    local clear = lc.from_bytes(("\9\0\9\0\9\255"):rep(2), 3, 2, 2) -- but for its last column
    local result = image:composite(clear, { x = 34, mode = "screen" })
    local expected = reference.map(picture, function(pixel, x, y)
      return x == 36 and y < 2 and { result:pixel(x, y) } or pixel
    end)
    cases.check(result, expected)
  end)

  support.on_each_device("rounds to nearest, and copies an opaque overlay exactly", function()
    local base = lc.from_table { { { 0, 100, 255 }, { 1, 2, 3 } } }
    local overlay = lc.from_table { { { 255, 0, 0, 128 }, { 7, 8, 9, 255 } } }
    reference.same(base:composite(overlay), { { { 128, 50, 127 }, { 7, 8, 9 } } })
  end)

  it("scales the overlay by its white, not by its type", function()
    support.using("cpu", function()
      local result = lc.new(1, 1, 0.5, "f32"):composite(lc.new(1, 1, 255) * 1)
      cases.check(result, { { 1 }, type = "f32" }, 1)
      result = lc.new(1, 1, 10):composite(lc.new(1, 1, 1, "f32"), { opacity = 0.5, type = "f32" })
      cases.check(result, { { 132.5 }, type = "f32" }, 255)
    end)
  end)

  it("refuses bad options", function()
    cases.refused {
      ["rgb:composite(ga, {opacity = 50})"] = "opacity must be a number from 0 to 1, got 50",
      ["rgb:composite(ga, {x = 0.5})"] = "x must be a whole number, got 0.5",
      ["rgb:composite(ga, {mode = 'burn'})"] = '"screen" or "add", got "burn"',
      ["rgb:composite('logo.png')"] = 'overlay must be an image, got "logo.png"',
    }
  end)
end)

describe("flatten", function()
  cases.each("lays an image over a colour", function(like)
    local picture, white = layer(21, 3, like.channels, like.type, 1), reference.white[like.type]
    local colour = like.channels == 2 and { white / 4 } or { white / 4, 0, white / 2 }
    for _, background in ipairs { colour, white / 8, false } do
      local expected = reference.picture(21, 3, like.channels - 1, like.type, function(x, y, c)
        local pixel = picture[y + 1][x + 1]
        local behind = background == colour and colour[c] or background or white
        return pixel[c] * cover(picture, pixel) + behind * (1 - cover(picture, pixel))
      end)
      local result = reference.image(picture):flatten(background or nil)
      cases.check(result, expected, white, white * 3e-7 + (white > 1 and 0.5 or 0))
    end
  end, { channels = { 2, 4 } })

  cases.each("passes an image without alpha through", function(picture, image)
    cases.check(image:flatten(0), picture)
  end, { channels = { 1, 3 }, on_gpu = 1 })

  support.on_each_device("takes alpha beyond its range as clear or opaque", function()
    local image = lc.from_table({ { { 0.25, -1 }, { 0.25, 2 }, { 0.25, 1 } } }, "f32")
    reference.same(image:flatten(0.75), { { 0.75, 0.25, 0.25 } })
    reference.same((lc.from_table { { { 9, 255 } } } * 1):flatten(), { { 9 } })
  end)

  it("refuses a background of other channels", function()
    cases.refused { ["ga:flatten{1, 2, 3}"] = "a list of 3, and the image has 1 colour channel" }
  end)
end)
