-- One call at a time on an idle card. In a loop, the host's work on a call hides behind the kernel
-- of the call before; here all of it shows.
local lc = require "lucida"
local target = require "bench.target"
local work = require "bench.work"

local function resize(width, height, what, chain)
  return {
    name = ("%dx%d to %s"):format(width, height, what),
    width = width,
    height = height,
    chain = chain,
    from_idle = true,
    targets = { target.resize_overhead },
  }
end

-- The nth of its sizes is n pixels wider and taller than `scale` gives.
local function resize_to_new_sizes(width, height, what, scale)
  return {
    name = ("%dx%d to new sizes near %s"):format(width, height, what),
    width = width,
    height = height,
    series = function(img, n)
      return img:resize(math.floor(width * scale) + n, math.floor(height * scale) + n)
    end,
    targets = { target.over_seen(25) },
  }
end

return function(side)
  local quarter = work.resize(1 / 4, "lanczos")
  return {
    title = "One call on an idle card",
    columns = { "overhead", "over_seen", "passes" },
    -- Next to no work, so this is the least that a launch and a wait cost.
    { name = "invert, 64x64", width = 64, height = 64, chain = lc.invert, from_idle = true },
    resize(4000, 3000, "a thumbnail of 512", work.method("thumbnail", 512)),
    resize(1920, 1080, "1/4", quarter),
    resize(side, side, "1/4", quarter),
    resize(side, side, "1/40", work.resize(1 / 40, "lanczos")),
    resize_to_new_sizes(4000, 3000, "1/8", 1 / 8),
    resize_to_new_sizes(1920, 1080, "2", 2),
    resize_to_new_sizes(side, side, "0.8", 0.8),
    resize_to_new_sizes(side, side, "1/4", 1 / 4),
    resize_to_new_sizes(side, side, "1/40", 1 / 40),
  }
end
