-- Wall-clock timing of calls. peers/peer.c and peers/peer.py time other libraries by the same rule
-- as `timer.in_a_loop`, so change the three together.
local core = require "lucida.core"
local lc = require "lucida"

local timer = {}

local BATCH_MS = 20 -- so long that the wait which ends a batch, about 10 µs, does not show
local BUDGET_MS = 300 -- for all the batches of one measurement, unless MIN_BATCHES take longer
local MIN_BATCHES, MAX_BATCHES, MAX_SINGLE_CALLS = 3, 7, 201
local BRIEF_BATCH_MS, SERIES_LENGTH = 3, 41

-- Milliseconds from the first of `calls` calls until the device has finished the last.
local function batch_ms(work, calls)
  local start = core.now()
  for _ = 1, calls do
    work()
  end
  lc.sync()
  return 1e3 * (core.now() - start)
end

local function median(times)
  table.sort(times)
  return times[math.floor(#times / 2) + 1]
end

-- After a warm-up: how many calls make a batch of at least `least_ms`, and that batch's time.
local function fill_batch(work, least_ms)
  timer.once(work)
  local calls, ms = 1, batch_ms(work, 1)
  while ms < least_ms do
    calls = math.ceil(calls * math.min(1.2 * least_ms / ms, 100)) -- aims a fifth too long
    ms = batch_ms(work, calls)
  end
  return calls, ms
end

-- The median time of a call. `estimate_ms`, of one batch, says how many batches fit the budget.
local function median_ms(work, calls, estimate_ms, max_batches)
  local times = {}
  for i = 1, math.max(MIN_BATCHES, math.min(math.floor(BUDGET_MS / estimate_ms), max_batches)) do
    times[i] = batch_ms(work, calls) / calls
  end
  return median(times)
end

---One call, with no warm-up, from an idle device until the device has finished.
---@param work function
---@return number milliseconds
function timer.once(work)
  lc.sync()
  return batch_ms(work, 1)
end

---What a call costs when calls follow each other with no wait, so that the host prepares one while
---the GPU runs the one before.
---@param work function
---@return number milliseconds
function timer.in_a_loop(work)
  local calls, ms = fill_batch(work, BATCH_MS)
  return median_ms(work, calls, ms, MAX_BATCHES)
end

---As `in_a_loop`, in a tenth of the time, and good to about 1%.
---@param work function
---@return number milliseconds
function timer.briefly(work)
  local calls, ms = fill_batch(work, BRIEF_BATCH_MS)
  return median { ms / calls, batch_ms(work, calls) / calls, batch_ms(work, calls) / calls }
end

---What a call costs when the script waits for each result, so that no host work is hidden.
---@param work function
---@return number milliseconds
function timer.from_idle(work)
  timer.once(work) -- the warm-up
  return median_ms(work, 1, batch_ms(work, 1), MAX_SINGLE_CALLS)
end

---Calls `work(1)` twice, then `work(2)` twice and so on, each time from an idle device.
---@param work fun(n: integer)
---@return number first the median milliseconds of a first call
---@return number second that, less the median of what the second call saves
function timer.first_and_second(work)
  local firsts, savings = {}, {}
  for n = 1, SERIES_LENGTH do
    local function nth() work(n) end
    firsts[n] = timer.once(nth)
    savings[n] = firsts[n] - timer.once(nth)
  end
  return median(firsts), median(firsts) - median(savings)
end

return timer
