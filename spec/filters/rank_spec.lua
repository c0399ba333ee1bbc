local cases = require "spec.support.cases"
local define = require "spec.filters.define"
local lc = require "lucida"
local reference = require "spec.support.reference"
local trial = require "spec.filters.trial"

-- The whole range of the type, with its awkward values, NaN among them, in row 1.
local function awkward(channels, type)
  local picture = cases.picture(channels, type)
  return reference.picture(12, 4, channels, type, function(x, y, c)
    return picture[y + 1][x + 1][c]
  end)
end

local function check(picture, name, radius, border)
  local options = { border = border }
  local expected = define[name](picture, radius, options)
  local image = lc[name](reference.image(picture), radius, options)
  cases.check(image, reference.map_samples(expected, picture.type, function(v) return v end))
end

for _, name in ipairs { "median", "erode", "dilate" } do
  describe(name, function()
    local on_gpu = name == "dilate" and 0 or 1 -- it shares erode's kernels
    for radius = 1, 2 do
      local title = ("is exact for %s(%d)"):format(name, radius)
      trial.each_border(title, 1, awkward, function(picture, border)
        check(picture, name, radius, border)
      end)
    end

    local layouts = { { 1, "u8" }, { 3, "u8" }, { 1, "f32" } }
    trial.each("has no seams from " .. name, layouts, on_gpu, function(layout)
      check(reference.noise(530, 3, layout[1], layout[2]), name, 1)
      check(reference.noise(3, 270, layout[1], layout[2]), name, 1)
    end)

    trial.each("takes a wide window for " .. name, reference.types, on_gpu, function(type)
      local side, radius = name == "median" and 9 or 25, name == "median" and 15 or 9
      check(reference.noise(side, 2, 1, type), name, radius, "mirror")
      check(reference.noise(2, side, 1, type), name, radius, "mirror")
    end)

    trial.on_cpu("changes nothing with a radius of 0, and gives another type", function()
      local image = lc.noise(9, 5, 4)
      cases.same_bytes(image:bytes(), lc[name](image, 0):bytes())
      local wide = lc[name](image, 1, { type = "u16" })
      cases.same_bytes(lc[name](image, 1):cast("u16"):bytes(), wide:bytes())
    end)
  end)
end

describe("erode and dilate", function()
  local pair = { { "dilate", 200, 10 }, { "erode", 10, 200 } }
  trial.each("spread one pixel exactly as far as the radius", pair, 1, function(case)
    local ground, spot = string.char(case[3]), string.char(case[2])
    for _, radius in ipairs { 17, 200 } do
      local line = ground:rep(radius + 3) .. spot .. ground:rep(radius + 3)
      local spread = ground:rep(3) .. spot:rep(2 * radius + 1) .. ground:rep(3)
      cases.same_bytes(spread, lc[case[1]](lc.from_bytes(line, #line, 1, 1), radius):bytes())
      cases.same_bytes(spread, lc[case[1]](lc.from_bytes(line, 1, #line, 1), radius):bytes())
    end
  end)

  trial.each("take the largest radius", pair, 0, function(case)
    local ground, spot = string.char(case[3]), string.char(case[2])
    local spread = lc[case[1]](lc.from_bytes(spot .. ground:rep(4099), 4100, 1, 1), 4096)
    cases.same_bytes(spot:rep(4097) .. ground:rep(3), spread:bytes())
  end)
end)
