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
  local across, down = image:at(1, 0) - image:at(-1, 0), image:at(0, 1) - image:at(0, -1)
  local dx = across:at(0, -1) + 2 * across + across:at(0, 1)
  local dy = down:at(-1, 0) + 2 * down + down:at(1, 0)
  local energy = dx * dx + dy * dy

  -- A pixel must beat its two neighbours along the gradient. Of two equal pixels in a row or a
  -- column, the first wins: hence the 1.
  local function rival(x, y, allowance)
    local outside = { border = 0 }
    local later = energy:at(x, y, outside)
    return lc.maximum(energy:at(-x, -y, outside), allowance and later - allowance or later)
  end
  local run, rise = dx:abs(), dy:abs()
  local margin = run * TANGENT
  local to_beat = lc.where(rise:lt(margin), rival(1, 0, 1),
    lc.where((rise - 2 * run):gt(margin), rival(0, 1, 1),
      lc.where((dx * dy):lt(0), rival(-1, 1), rival(1, 1))))

  local is_edge = energy:gt(lc.maximum(to_beat, squared(math.min(low, high))))
  local is_strong = energy:gt(squared(math.max(low, high)))
  return lc.where(is_strong, is_edge, lc.minimum(is_edge, 1)):cast("u8"):hysteresis(0, 1)
end

return bodies
