-- The search behind `tune`: first the block, then the grid for the best few blocks, and last a
-- rematch of the winner with the default.
local BLOCKS = {
  128, 256, 512, 1024, 64, { 32, 8 }, { 64, 4 }, { 128, 2 }, { 32, 4 }, { 64, 2 }, 192, 384,
  { 32, 16 }, { 128, 4 }, { 256, 2 }, { 16, 16 }, { 32, 2 }, 32,
}
local WAVES = { 1, 2, 4, 8 } -- of a grid that strides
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

local function striding(card, block)
  local threads = type(block) == "table" and block[1] * block[2] or block
  local per_sm = math.min(math.floor(card.threads_per_sm / threads), card.blocks_per_sm)
  local launches = {}
  for i, waves in ipairs(WAVES) do
    launches[i] = { grid = waves * per_sm * card.sms, block = block }
  end
  return launches
end

-- Times launches while `has_time()`, and gives them fastest first.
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
    for _, launch in ipairs(striding(card, timed[i].launch.block)) do
      try(launch)
    end
  end
  table.sort(timed, by_time)
  return timed
end

-- The best of many noisy times flatters its launch. So that must win again, by turns with the
-- default: its worst time against the default's best.
local function rematch(time, best, default_ms)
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
  time {} -- pays for the compile
  local before = seconds_left()
  local default_ms = time {}
  local each = before < math.huge and before - seconds_left() or 0
  local timed = explore(card, time, function()
    return seconds_left() > (2 * ROUNDS + 1) * each
  end)
  local ms
  if timed[1] then
    ms, default_ms = rematch(time, timed[1], default_ms)
  end
  return ms and timed[1].launch or {},
    { ms = ms or default_ms, default_ms = default_ms, tried = #timed + 1 }
end

return search
