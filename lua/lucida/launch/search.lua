-- The search that `tune` runs. It times a list of blocks, then several grids for the best few of
-- those, and last times the winner against the default launch again.
local occupancy = require "lucida.launch.occupancy"

local BLOCKS = {
  128, 256, 512, 1024, 64, { 32, 8 }, { 64, 4 }, { 128, 2 }, { 32, 4 }, { 64, 2 }, 192, 384,
  { 32, 16 }, { 128, 4 }, { 256, 2 }, { 16, 16 }, { 32, 2 }, 32,
}
local WAVES = { 1, 2, 4, 8 } -- grids to try, in multiples of the blocks that the card holds at once
local FINALISTS = 3
local ROUNDS = 3
local MARGIN = 0.98 -- a time must be under this share of the default's to count as faster

---@class lucida.Tuning
---@field ms number under the launch that was kept
---@field default_ms number
---@field tried integer launches that were timed, the default among them

local function by_time(a, b)
  return a.ms < b.ms
end

local function striding_launches(card, block)
  local threads = type(block) == "table" and block[1] * block[2] or block
  local per_sm = occupancy.blocks_per_sm(card, threads, 0, 0)
  local launches = {}
  for i, waves in ipairs(WAVES) do
    launches[i] = { grid = waves * per_sm * card.sms, block = block }
  end
  return launches
end

-- Times launches for as long as `has_time()` is true, and returns them fastest first.
local function explore(card, time, has_time)
  local timed = {}
  local function try(launch)
    local ms = has_time() and time(launch)
    timed[#timed + 1] = ms and { launch = launch, ms = ms } or nil
  end
  for _, block in ipairs(BLOCKS) do
    try { block = block }
  end
  table.sort(timed, by_time)
  for i = 1, math.min(FINALISTS, #timed) do
    for _, launch in ipairs(striding_launches(card, timed[i].launch.block)) do
      try(launch)
    end
  end
  table.sort(timed, by_time)
  return timed
end

-- The least of many noisy times is likely to be a lucky one. So the winner and the default are
-- timed again by turns, and the winner's worst time must beat the default's best. Returns that
-- worst time, or nil if it does not; and the default's best time.
local function confirm(time, best, default_ms)
  local worst, to_beat = best.ms, default_ms
  for _ = 1, ROUNDS do
    if worst >= MARGIN * to_beat then
      break
    end
    to_beat = math.min(to_beat, time {})
    worst = math.max(worst, time(best.launch) or math.huge)
  end
  return worst < MARGIN * to_beat and worst or nil, to_beat
end

---@param card lucida.Card
---@param time fun(launch: lucida.Launch): number? milliseconds; nil if the launch is refused
---@param seconds_left fun(): number
---@return lucida.Launch best empty for the default
---@return lucida.Tuning
local function search(card, time, seconds_left)
  time {} -- a first run compiles the kernels, which must not be timed
  local before = seconds_left()
  local default_ms = time {}
  local seconds_each = before < math.huge and before - seconds_left() or 0
  local timed = explore(card, time, function()
    return seconds_left() > (2 * ROUNDS + 1) * seconds_each
  end)
  local ms
  if timed[1] then
    ms, default_ms = confirm(time, timed[1], default_ms)
  end
  return ms and timed[1].launch or {},
    { ms = ms or default_ms, default_ms = default_ms, tried = #timed + 1 }
end

return search
