-- Filters that are made of other operations, as a script's own would be. They only build a chain,
-- which fuses with whatever comes before and after it.
local core = require "lucida.core"

---@type lucida.Functions
local lc = core.functions

local bodies = {}

local MOST_BILATERAL_RADIUS = 32

-- Arithmetic gives f32. This rounds its result to `type`, or else to the type and white of `image`.
local function rounded(result, image, type)
  result = result:cast(type or image.type)
  if result.type == image.type and result.white ~= image.white then
    return result:with { white = image.white }
  end
  return result
end

---@param image lucida.Image
---@param radius integer|integer[]
---@param options table
---@return lucida.Image
function bodies.open(image, radius, options)
  local eroded = image:erode(radius, { shape = options.shape, border = options.border })
  return eroded:dilate(radius, options)
end

---@param image lucida.Image
---@param radius integer|integer[]
---@param options table
---@return lucida.Image
function bodies.close(image, radius, options)
  local dilated = image:dilate(radius, { shape = options.shape, border = options.border })
  return dilated:erode(radius, options)
end

-- Each pixel moves by the weighted mean of its neighbours' differences from it. So a flat image
-- stays exactly flat.
---@param image lucida.Image
---@param sigma_space number
---@param sigma_value number
---@param options table
---@return lucida.Image
function bodies.bilateral(image, sigma_space, sigma_value, options)
  local radius = options.radius or math.ceil(2 * sigma_space)
  if radius > MOST_BILATERAL_RADIUS then
    error(("a sigma_space of %g needs a radius of %.0f, and the largest is %d")
      :format(sigma_space, radius, MOST_BILATERAL_RADIUS), 0)
  end
  local outside = { border = options.border }
  local ones = {}
  for c = 1, image.channels do
    ones[c] = 1
  end
  local falloff = math.max(-0.5 / sigma_value ^ 2, -1e38) -- f32 must hold it

  ---@type lucida.Image|number, lucida.Image|number
  local total, weights = 0, 1 -- those of the centre
  for dy = -radius, radius do
    for dx = -radius, radius do
      if dx ~= 0 or dy ~= 0 then
        local difference = image:at(dx, dy, outside) - image
        local square = difference * difference
        if image.channels > 1 then
          square = square:recomb { ones }
        end
        local exponent = square * falloff
        if image.type ~= "f32" then -- no integer shows so small a weight, and denormals are slow
          exponent = exponent:maximum(-60)
        end
        local weight = exponent:exp() * math.exp(-0.5 * (dx * dx + dy * dy) / sigma_space ^ 2)
        total, weights = total + weight * difference, weights + weight
      end
    end
  end
  return rounded(image + total / weights, image, options.type)
end

-- Each method estimates a missing colour in four ways, from `own`, which is the pixel, and
-- `pair(dx, dy)`, which is the sum of the two pixels at plus and minus that offset. They are for:
--
--     green, at a red or blue pixel
--     blue at a red pixel, or red at a blue one
--     the colour that is left and right of a green pixel
--     the colour that is above and below it
local ESTIMATES = {}

function ESTIMATES.bilinear(_, pair)
  local across, down = pair(1, 0), pair(0, 1)
  return (across + down) * 0.25, (pair(1, 1) + pair(1, -1)) * 0.25, across * 0.5, down * 0.5
end

-- Malvar, He and Cutler's: bilinear, corrected by the curvature of the pixel's own colour.
function ESTIMATES.malvar(own, pair)
  local across, down, corners = pair(1, 0), pair(0, 1), pair(1, 1) + pair(1, -1)
  local far_across, far_down = pair(2, 0), pair(0, 2)
  local far, at_green = far_across + far_down, own * 0.625 - corners * 0.125
  return (across + down) * 0.25 + own * 0.5 - far * 0.125,
    corners * 0.25 + own * 0.75 - far * 0.1875,
    across * 0.5 + at_green - far_across * 0.125 + far_down * 0.0625,
    down * 0.5 + at_green - far_down * 0.125 + far_across * 0.0625
end

---@param mosaic lucida.Image
---@param pattern string
---@param options table
---@return lucida.Image
function bodies.demosaic(mosaic, pattern, options)
  if mosaic.channels ~= 1 then
    error(("a mosaic must have one channel, and this has %d"):format(mosaic.channels), 0)
  end
  -- A mirrored pixel lies an even distance from the one that it copies, so it has the right colour.
  local outside = { border = "mirror" }
  local function pair(dx, dy)
    return mosaic:at(dx, dy, outside) + mosaic:at(-dx, -dy, outside)
  end
  local green, opposite, beside, above = ESTIMATES[options.method or "malvar"](mosaic, pair)

  local x, y = core.coords_of(mosaic)
  local red_place = pattern:find("r") - 1 -- in the top left 2x2 pixels, row by row
  local in_blue_column = x:bxor(red_place % 2):band(1)
  local in_blue_row = y:bxor(math.floor(red_place / 2)):band(1)
  local is_green = in_blue_column:bxor(in_blue_row)

  -- Beside green, a row has one of red and blue, and lacks the other.
  local of_row, other = lc.where(is_green, beside, mosaic), lc.where(is_green, above, opposite)
  return rounded(lc.merge_channels(lc.where(in_blue_row, other, of_row),
    lc.where(is_green, mosaic, green), lc.where(in_blue_row, of_row, other)), mosaic, options.type)
end

return bodies
