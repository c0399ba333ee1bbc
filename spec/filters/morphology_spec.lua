-- Erode and dilate with two radii and with shapes, and the filters that are made of them.
local cases = require "spec.support.cases"
local define = require "spec.filters.define"
local lc = require "lucida"
local reference = require "spec.support.reference"
local trial = require "spec.filters.trial"

local function check(picture, name, radius, options)
  local image = lc[name](reference.image(picture), radius, options)
  local expected = define[name](picture, radius, options)
  cases.check(image, reference.map_samples(expected, picture.type, function(v) return v end))
end

local function noise(channels, type)
  return reference.noise(9, 6, channels, type)
end

describe("erode and dilate", function()
  for _, shape in ipairs { "square", "disk", "cross" } do
    trial.each_border("are exact for a " .. shape, 1, noise, function(picture, border)
      check(picture, "erode", { 3, 2 }, { shape = shape, border = border })
      check(picture, "dilate", { 1, 4 }, { shape = shape, border = border })
    end)
  end

  -- {channels, type, radius, shape}: one pass, one for each axis, and a union of rectangles.
  local paths = {
    { 1, "u8", { 0, 5 } }, { 3, "u8", { 7, 0 } }, { 1, "f32", { 0, 2 } }, { 1, "i32", { 3, 0 } },
    { 1, "u8", { 40, 1 } }, { 2, "u16", { 2, 30 } }, { 1, "f32", { 20, 2 } },
    { 1, "u8", 15, "disk" }, { 3, "u8", 5, "disk" }, { 4, "u16", 8, "cross" },
    { 1, "f32", 3, "disk" }, { 1, "u8", 17, "disk" }, { 1, "f32", 5, "disk" },
    { 3, "u8", { 30, 4 }, "disk" }, { 1, "u16", { 20, 40 }, "cross" },
    { 1, "u8", { 0, 3 }, "disk" },
  }
  trial.each("spread single pixels into the window's shape", paths, 7, function(case)
    local channels, type, radius, shape = case[1], case[2], case[3], case[4]
    local rx, ry = tonumber(radius) or radius[1], tonumber(radius) or radius[2]
    local spots = { { 2, 1 }, { 60, 44 }, { 449, 62 }, { 479, 20 }, { 513, 69 } }
    local x, y = lc.coords(530, 70)
    local dots, expected = x * 0, x * 0
    for i, spot in ipairs(spots) do
      local dx, dy = (x - spot[1]):abs(), (y - spot[2]):abs()
      local inside = lc.minimum(dx:le(rx), dy:le(ry))
      if shape == "cross" then
        inside = inside:minimum((dx * dy):eq(0))
      elseif shape == "disk" then
        inside = inside:minimum((dx * dx * ry ^ 2 + dy * dy * rx ^ 2):le((rx * ry) ^ 2))
      end
      dots = lc.where(dx + dy, dots, 10 * i)
      expected = lc.where(inside, 10 * i, expected)
    end
    local function stored(image)
      return image:to("cpu"):compute():cast(type):swizzle(("r"):rep(channels)):to(lc.device())
    end
    cases.same_bytes(stored(expected):bytes(),
      stored(dots):compute():dilate(radius, { shape = shape }):bytes())
  end)

  trial.on_cpu("are exact for every small shape of 32-bit samples", function()
    for rx = 1, 3 do
      for ry = 1, 3 do
        check(noise(2, "f32"), "erode", { rx, ry }, { shape = "disk", border = "wrap" })
        check(noise(3, "i32"), "dilate", { rx, ry }, { shape = "disk" })
        check(noise(1, "f32"), "dilate", { rx, ry }, { shape = "cross", border = 0.5 })
      end
    end
  end)

  local borders = { "replicate", "mirror", "wrap", 0, 200 }
  trial.each("keep the border's rule through a large disk", borders, 0, function(border)
    local picture = reference.noise(45, 4, 1, "u8")
    check(picture, "erode", { 16, 3 }, { shape = "disk", border = border })
    check(define.transpose(picture), "dilate", { 2, 16 }, { shape = "disk", border = border })
  end)

  trial.on_cpu("take one pass for a small disk, and few for each pixel of a large one", function()
    local image = lc.noise(64, 64, 1):compute()
    assert.equal("rank_strip", trial.kernels(image:erode(15, { shape = "disk" })))
    assert.is_true(trial.passes(image:erode(100, { shape = "disk" })) <= 120)
  end)
end)

describe("open and close", function()
  local windows = { { 2, "disk" }, { { 3, 1 }, "square" }, { { 1, 2 }, "cross" } }
  trial.each("are one after the other, in one pass", windows, 1, function(window)
    local picture = reference.noise(33, 9, 1, "u8")
    local radius, options = window[1], { shape = window[2] }
    local image = reference.image(picture)
    cases.check(image:open(radius, options),
      define.dilate(define.erode(picture, radius, options), radius, options))
    cases.check(image:close(radius, options),
      define.erode(define.dilate(picture, radius, options), radius, options))
    assert.equal("rank_pair", trial.kernels(image:open(radius, options)))
  end)

  trial.on_cpu("take a border in the image's own units, whatever the result's type", function()
    local opened = lc.new(5, 5, 9):open(1, { border = "white", type = "u16" })
    assert.same({ "u16", 255, 9 }, { opened.type, opened:pixel(0, 0), opened:pixel(2, 2) })
  end)
end)
