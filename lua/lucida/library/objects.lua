-- Cleaning masks, on `label`, and Canny's edges, on `at` and `hysteresis`. What is known of each
-- object stays on the device, in `core.areas`, so millions of objects cost no Lua tables.
local core = require "lucida.core"

local lc = core.functions
local bodies = {}

---@param mask lucida.Image
---@return lucida.Image
function bodies.fill_holes(mask)
  local gaps, count = mask:eq(0):label { connectivity = 4 }
  local w, h = mask.width, mask.height
  local top_and_bottom = lc.join({ gaps:crop(0, 0, w, 1), gaps:crop(0, h - 1, w, 1) }, "vertical")
  local sides = lc.join({ gaps:crop(0, 0, 1, h), gaps:crop(w - 1, 0, 1, h) }, "horizontal")
  return lc.eq(core.areas(gaps, count, top_and_bottom) + core.areas(gaps, count, sides), 0)
end

---@param mask lucida.Image
---@param area integer
---@return lucida.Image
function bodies.remove_small(mask, area)
  local labels, count = mask:label()
  return lc.where(core.areas(labels, count, labels):ge(area), mask, 0)
end

-- tan(22.5°) to 15 bits, as OpenCV has it. Every number below is then exact in f32.
local TANGENT = 13573 / 32768

-- The directions of a gradient, to the nearest 45°.
local ACROSS, DOWN, FALLING, RISING = 0, 0.25, 0.5, 0.75

-- The square of the Sobel gradient's length, which is whole, plus its direction as the fraction.
local function gradient(image)
  local falling, rising = image:at(1, 1) - image:at(-1, -1), image:at(1, -1) - image:at(-1, 1)
  local dx = falling + rising + 2 * (image:at(1, 0) - image:at(-1, 0))
  local dy = falling - rising + 2 * (image:at(0, 1) - image:at(0, -1))
  local run, rise = dx:abs(), dy:abs()
  local direction = lc.where(rise:lt(run * TANGENT), ACROSS,
    lc.where((rise - 2 * run):gt(run * TANGENT), DOWN, lc.where((dx * dy):lt(0), RISING, FALLING)))
  return dx * dx + dy * dy + direction
end

-- What a gradient's square must exceed, to be above `level`.
local function squared(level)
  return level > 0 and math.floor(math.min(level, 32767) ^ 2) or 0
end

---@param image lucida.Image
---@param low number
---@param high number
---@return lucida.Image
function bodies.canny(image, low, high)
  if image.type ~= "u8" then
    error("the image must be u8; got " .. image.type, 0)
  end
  local slope = gradient(image)
  local square = slope:floor()
  local direction = slope - square

  -- A pixel must beat its two neighbours along the gradient. Their fractions change no comparison
  -- with a whole number. Of two equal pixels in a row or a column, the first wins.
  local function rival(x, y)
    local earlier, later = slope:at(-x, -y, { border = 0 }), slope:at(x, y, { border = 0 })
    return lc.maximum(earlier, x * y == 0 and later - 1 or later)
  end
  local to_beat = lc.where(direction:eq(ACROSS), rival(1, 0),
    lc.where(direction:eq(DOWN), rival(0, 1),
      lc.where(direction:eq(FALLING), rival(1, 1), rival(-1, 1))))

  local is_edge = square:gt(lc.maximum(to_beat, squared(math.min(low, high))))
  local is_strong = square:gt(squared(math.max(low, high)))
  return lc.where(is_edge, lc.where(is_strong, is_strong, 1), 0):hysteresis(0, 1)
end

return bodies
