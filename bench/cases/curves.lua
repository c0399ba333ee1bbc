-- Each filter's time against its radius, scale or angle, to find cliffs: settings that take much
-- longer than the one next to them.
local target = require "bench.target"
local work = require "bench.work"

local LAYOUTS = { { "grey", 1 }, { "RGB", 3 }, { "RGBA", 4 } }

local function range(first, last, step)
  local settings = {}
  for setting = first, last, step do
    settings[#settings + 1] = setting
  end
  return settings
end

-- Every radius up to `dense`, and then radii about a sixth apart.
local function radii(dense, last)
  local settings = range(1, dense, 1)
  while settings[#settings] < last do
    settings[#settings + 1] = math.min(math.ceil(settings[#settings] * 7 / 6), last)
  end
  return settings
end

local function by_radius(name, settings, chain)
  return {
    name = name,
    axis = "radius",
    settings = settings,
    ticks = { 1, 2, 4, 8, 16, 32, 64, 128, 256, 512 },
    chain = chain or function(radius) return work.method(name, radius) end,
  }
end

local function blur(radius)
  return work.method("blur", radius / 3, { radius = radius })
end

local function sharpen(radius)
  return work.method("sharpen", radius / 3, 1, { radius = radius })
end

local function convolve(radius)
  return work.method("convolve", work.matrix(2 * radius + 1))
end

local median = by_radius("median", radii(15, 15))
median.judged_from = 3 -- below this, a few comparisons are enough

-- Setting 8 doubles the image's sides, and -8 halves them. Setting 0 would be no resize, so it
-- stands for a scale just under 1.
local function scale(setting)
  return setting == 0 and 0.99 or 2 ^ (setting / 8)
end

---@type bench.Curve[]
local CURVES = {
  by_radius("blur", radii(40, 512), blur),
  by_radius("box_blur", radii(40, 512)),
  by_radius("sharpen", radii(40, 512), sharpen),
  by_radius("convolve", radii(20, 48), convolve),
  by_radius("erode", radii(40, 512)),
  median,
  { name = "resize", axis = "scale", settings = range(-48, 8, 1), ticks = range(-48, 8, 8),
    value = scale, either_way = true,
    chain = function(setting) return work.resize(scale(setting), "lanczos") end },
  { name = "rotate", axis = "degrees", settings = range(1, 89, 4), ticks = range(15, 75, 15),
    linear = true, either_way = true,
    chain = function(degrees) return work.method("rotate", degrees, { expand = false }) end },
}

return function(side)
  local topic = {
    title = ("From one radius to the next, at %d×%d"):format(side, side),
    columns = { "fastest", "slowest", "step", "step_place", "first_call" },
  }
  for _, curve in ipairs(CURVES) do
    for _, layout in ipairs(LAYOUTS) do
      topic[#topic + 1] = { name = curve.name .. ", " .. layout[1], curve = curve,
        layout = layout[1], channels = layout[2], targets = { target.step(1.5) } }
    end
  end
  return topic
end
