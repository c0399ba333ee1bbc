local define = require "spec.filters.define"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

-- The masks, in eighths, as Malvar, He and Cutler print them. `row` is for the colour that lies
-- left and right of a green pixel; turned on its side, it is for the one above and below.
local MASKS = {
  bilinear = {
    green = { { 0, 2, 0 }, { 2, 0, 2 }, { 0, 2, 0 } },
    opposite = { { 2, 0, 2 }, { 0, 0, 0 }, { 2, 0, 2 } },
    row = { { 0, 0, 0 }, { 4, 0, 4 }, { 0, 0, 0 } },
  },
  malvar = {
    green = { { 0, 0, -1, 0, 0 }, { 0, 0, 2, 0, 0 }, { -1, 2, 4, 2, -1 }, { 0, 0, 2, 0, 0 },
      { 0, 0, -1, 0, 0 } },
    opposite = { { 0, 0, -1.5, 0, 0 }, { 0, 2, 0, 2, 0 }, { -1.5, 0, 6, 0, -1.5 },
      { 0, 2, 0, 2, 0 }, { 0, 0, -1.5, 0, 0 } },
    row = { { 0, 0, 0.5, 0, 0 }, { 0, -1, 0, -1, 0 }, { -1, 4, 5, 4, -1 }, { 0, -1, 0, -1, 0 },
      { 0, 0, 0.5, 0, 0 } },
  },
}

local function colour_at(pattern, x, y)
  local place = y % 2 * 2 + x % 2 + 1
  return pattern:sub(place, place)
end

local function definition(mosaic, pattern, method)
  local options, filtered = { scale = 8, border = "mirror" }, {}
  for name, mask in pairs(MASKS[method]) do
    filtered[name] = define.convolve(mosaic, mask, options)
  end
  filtered.column =
    define.transpose(define.convolve(define.transpose(mosaic), MASKS[method].row, options))
  return reference.picture(mosaic.width, mosaic.height, 3, mosaic.type, function(x, y, c)
    local wanted, own = ("rgb"):sub(c, c), colour_at(pattern, x, y)
    local from = wanted == own and mosaic or wanted == "g" and filtered.green
      or own ~= "g" and filtered.opposite
      or colour_at(pattern, x + 1, y) == wanted and filtered.row or filtered.column
    return from[y + 1][x + 1][1]
  end)
end

local PATTERNS = { "rggb", "bggr", "grbg", "gbrg" }

describe("demosaic", function()
  for method in pairs(MASKS) do
    trial.each(method .. " is its masks", { "u8", "u16", "f32" }, 1, function(type)
      for _, size in ipairs { { 37, 6 }, { 2, 3 }, { 1, 1 } } do
        local mosaic = trial.picture(size[1], size[2], 1, type)
        for _, pattern in ipairs(PATTERNS) do
          local image = reference.image(mosaic):demosaic(pattern, { method = method })
          assert.equal(1, trial.passes(image))
          trial.near(image, definition(mosaic, pattern, method), {}, pattern)
        end
      end
    end)
  end

  trial.on_cpu("gives one colour back exactly, up to the edges", function()
    local levels = { r = 200, g = 90, b = 10 }
    for _, pattern in ipairs(PATTERNS) do
      local mosaic = reference.picture(7, 6, 1, "u8", function(x, y)
        return levels[colour_at(pattern, x, y)]
      end)
      trial.flat(reference.image(mosaic):demosaic(pattern), { 200, 90, 10 }, pattern)
    end
  end)

  trial.on_cpu("keeps the pattern's place under a crop, and the white", function()
    local mosaic = lc.noise(20, 20, 1, "u16"):with { white = 4095 }
    local part = mosaic:demosaic("grbg"):crop(3, 5, 8, 8)
    assert.equal(mosaic:demosaic("grbg"):compute():crop(3, 5, 8, 8):bytes(), part:bytes())
    assert.same({ 4095, 4095 }, { part.white, mosaic:demosaic("grbg", { type = "f32" }).white })
  end)

  support.on_gpu("works on the image's device, whichever is current", function()
    assert.equal("cpu", lc.noise(4, 4, 1):to("cpu"):demosaic("rggb").device)
  end)

  it("refuses colour, and a pattern that is not Bayer's", function()
    support.fails(function() lc.noise(4, 4, 3):demosaic("rggb") end, "one channel, and this has 3")
    support.fails(function() lc.new(4, 4):demosaic("rgbg") end, 'pattern must be "rggb", "bggr"')
  end)
end)
