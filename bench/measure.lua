-- Times one case.
local core = require "lucida.core"
local lc = require "lucida"

---A case gives `chain` or `call`; with neither, it stands for the device's plain copy.
---@class bench.Case
---@field name string
---@field chain? fun(img: lucida.Image): lucida.Image timed on the device's clock
---@field call? fun(input: any) timed by the wall clock
---@field calls? integer that make one timed step, so that the collector's share is counted
---@field prepare? fun(img: lucida.Image): any turns the noise into the input
---@field reads? boolean `call` reads the image once, so it has a share of the copy rate
---@field surcharge? fun(img: lucida.Image): function work whose time is added to the peers'
---@field channels? integer 3 if left out
---@field type? string
---@field width? integer
---@field height? integer
---@field threads? integer
---@field job? string its name among the peers
---@field targets? bench.Target[]

---@class bench.Row
---@field case bench.Case
---@field ms? number
---@field of_copy? number
---@field passes? integer
---@field compile? number seconds of a first call that compiled
---@field surcharge? number
---@field error? string
---@field peers table<string, number>

local measure = {}

local SAMPLE_MS, BUDGET_MS, COPY_BYTES = 1, 300, 2 ^ 28
local SAMPLE_BYTES = { u8 = 1, u16 = 2, i32 = 4, f32 = 4 }

local function sample(work, samples, repeats)
  work()
  local times = {}
  for i = 1, samples do
    local start = core.now()
    for _ = 1, repeats do
      work()
    end
    times[i] = 1e3 * (core.now() - start) / repeats
  end
  table.sort(times)
  return times[math.floor(samples / 2) + 1]
end

-- As csrc/engine/timer.c, by the wall clock.
local function wall_ms(work, calls)
  local ms = sample(work, 1, calls or 1)
  if ms > BUDGET_MS then
    return ms
  end
  local repeats = calls or math.floor(math.min(SAMPLE_MS / ms + 1, 50))
  return sample(work, math.floor(math.max(3, math.min(BUDGET_MS / (ms * repeats), 15))), repeats)
end

local function copy_gbps()
  local timing = lc.noise(64, 64):time()
  return timing.gbps / timing.of_copy
end

local function first_call(row, work)
  lc.sync()
  local before, start = lc.counters(), core.now()
  work()
  lc.sync()
  local seconds, after = core.now() - start, lc.counters()
  row.passes = after.passes - before.passes
  row.compile = after.compiles > before.compiles and seconds or nil
end

local function time_chain(row, chain, input)
  first_call(row, function() chain(input):compute():free() end)
  local timing = chain(input):time()
  row.ms, row.of_copy = timing.ms, timing.of_copy
end

local function time_call(row, case, input)
  local function work()
    case.call(input)
  end
  first_call(row, work)
  row.ms = wall_ms(work, case.calls)
  if case.reads then
    local bytes = input.width * input.height * input.channels * SAMPLE_BYTES[input.type]
    row.of_copy = 1e-6 * bytes / row.ms / copy_gbps()
  end
  row.surcharge = case.surcharge and wall_ms(case.surcharge(input))
end

local function time_case(row, case, side)
  if not (case.chain or case.call) then
    row.ms, row.of_copy = 2e-6 * COPY_BYTES / copy_gbps(), 1
    return
  end
  local noise = lc.noise(case.width or side, case.height or side, case.channels or 3, case.type)
  local input = (case.prepare or lc.compute)(noise)
  if case.chain then
    time_chain(row, case.chain, input)
  else
    time_call(row, case, input)
  end
end

---Runs a case on the current device. What it raises goes into the row.
---@param case bench.Case
---@param side integer of the image, unless the case has its own
---@return bench.Row
function measure.case(case, side)
  local row = { case = case, peers = {} }
  lc.configure { threads = case.threads or 0 }
  local ok, message = pcall(time_case, row, case, side)
  collectgarbage()
  return ok and row or { case = case, peers = {}, error = tostring(message) }
end

return measure
