-- The structural similarity (SSIM) of Wang, Bovik, Sheikh and Simoncelli.
---@type lucida.Functions
local lc = require("lucida.core").functions

local bodies = {}

local SIGMA, RADIUS = 1.5, 5

-- The similarity at each pixel of one channel, from the two images' sum and their difference, for a
-- white of 1. In those terms both of its factors have one form, and equal images give exactly 1.
local function similarity(sum, difference)
  local function factor(of_sum, of_difference, k)
    local steadied = of_sum + 2 * k * k
    return (steadied - of_difference) / (steadied + of_difference)
  end
  local moments = lc.merge_channels(sum, difference, sum * sum, difference * difference)
  local s, d, ss, dd = moments:blur(SIGMA, { radius = RADIUS, alpha = false }):split_channels()
  s, d = s * s, d * d
  return factor(s, d, 0.01) * factor(ss - s, dd - d, 0.03)
end

-- Only the `ssim` of what `compare` returns: the mean over all channels, and over the pixels whose
-- windows lie inside the image.
---@param a lucida.Image
---@param b lucida.Image
---@return number
function bodies.compare(a, b)
  local width, height = a.width - 2 * RADIUS, a.height - 2 * RADIUS
  if width < 1 or height < 1 then
    error(("ssim needs images of at least 11x11, got %dx%d"):format(a.width, a.height), 0)
  end
  local scale = 1 / math.max(a.white, b.white)
  local sums = { ((a + b) * scale):split_channels() }
  local differences = { ((a - b) * scale):split_channels() }
  local total = 0
  for c = 1, #sums do
    local each = similarity(sums[c], differences[c]):crop(RADIUS, RADIUS, width, height)
    total = total + each:stats()[1].mean
  end
  return total / #sums
end

return bodies
