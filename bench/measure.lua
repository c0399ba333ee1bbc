-- Measures one case.
local curve = require "bench.curve"
local lc = require "lucida"
local timer = require "bench.timer"

---A case gives `chain`, `call`, `series` or `curve`; with none, it stands for a plain copy.
---@class bench.Case
---@field name string
---@field chain? fun(img: lucida.Image): lucida.Image built, computed and freed in every timed call
---@field call? fun(input: any) work that returns no lazy image, and so has no kernel time
---@field series? fun(img: lucida.Image, n: integer): lucida.Image a chain that is new for each n
---@field curve? bench.Curve
---@field layout? string the name of a curve's line
---@field prepare? fun(img: lucida.Image): any turns the noise into the input, untimed
---@field from_idle? boolean waits for the device after every call
---@field traffic? boolean whether it reads all its input, and so has a share of the copy rate;
---true for a `chain` if left out
---@field channels? integer 3 if left out
---@field type? string
---@field width? integer
---@field height? integer
---@field threads? integer
---@field job? string the name by which the peers know the same work
---@field peer_extra? fun(input: any): function work that lucida does and the peers leave out; its
---time is added to theirs
---@field variant? {of: string, title: string, in_ms: boolean?} set if it is another case, `of`, on
---a different image; the report gives its time if `in_ms`, and otherwise its share
---@field targets? bench.Target[]

---@class bench.Row
---@field case bench.Case
---@field ms? number of a call, by the wall clock
---@field seen_ms? number of a call of a `series` that has been made before
---@field points? bench.Point[] of a curve, whose `ms` is a geometric mean
---@field step? bench.Step a curve's largest
---@field kernel_ms? number by `img:time()`
---@field of_copy? number
---@field passes? integer
---@field first_seconds? number of the first call
---@field compiled? boolean whether the first call compiled a kernel
---@field peer_extra_ms? number
---@field error? string
---@field peers table<string, number> milliseconds, by the peer's name

local measure = {}

local COPY_BYTES = 2 ^ 28
local SAMPLE_BYTES = { u8 = 1, u16 = 2, i32 = 4, f32 = 4 }

-- Of an image, or of a list of them.
local function bytes_of(img)
  if type(img) == "table" then
    local total = 0
    for _, each in ipairs(img) do
      total = total + bytes_of(each)
    end
    return total
  end
  return img.width * img.height * img.channels * SAMPLE_BYTES[img.type]
end

local copy_rates = {}

-- The bytes that a plain copy reads and writes in a millisecond on the current device. The first
-- `img:time()` on a device times that copy, so other work goes first to raise an idle card's clock.
local function copy_rate()
  local device = lc.device()
  if not copy_rates[device] then
    timer.in_a_loop(function() lc.noise(64, 64):compute():free() end)
    local timing = lc.noise(64, 64):time()
    copy_rates[device] = 1e6 * timing.gbps / timing.of_copy
  end
  return copy_rates[device]
end

local function time_work(row, work)
  local before = lc.counters()
  row.first_seconds = timer.once(work) / 1e3
  local after = lc.counters()
  row.passes, row.compiled = after.passes - before.passes, after.compiles > before.compiles
  row.ms = (row.case.from_idle and timer.from_idle or timer.in_a_loop)(work)
end

local function time_curve(row, definition, input)
  row.points, row.ms = curve.trace(definition, function(setting)
    local chain = definition.chain(setting)
    return timer.briefly(function() chain(input):compute():free() end)
  end)
  row.step = curve.largest_step(definition, row.points)
end

local function time_case(row, case, side)
  local rate = copy_rate()
  if not (case.chain or case.call or case.series or case.curve) then
    row.ms, row.of_copy = 2 * COPY_BYTES / rate, 1
    return
  end
  local noise = lc.noise(case.width or side, case.height or side, case.channels or 3, case.type)
  local input = (case.prepare or lc.compute)(noise)
  if case.curve then
    time_curve(row, case.curve, input)
  elseif case.series then
    row.ms, row.seen_ms = timer.first_and_second(function(n)
      case.series(input, n):compute():free()
    end)
  elseif case.chain then
    time_work(row, function() case.chain(input):compute():free() end)
    local result = case.chain(input)
    row.kernel_ms = result:time().ms
    if case.traffic ~= false then
      row.of_copy = (bytes_of(input) + bytes_of(result)) / row.ms / rate
    end
  else
    time_work(row, function() case.call(input) end)
    row.of_copy = case.traffic and bytes_of(input) / row.ms / rate or nil
  end
  row.peer_extra_ms = case.peer_extra and timer.in_a_loop(case.peer_extra(input))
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

---Compiles the kernels of curves, from a process on each core. A process that fails leaves its
---kernels to be compiled when the case is timed.
---@param cases bench.Case[]
---@param side integer
---@return table<string, number> seconds of the slowest first call, by the case's name
function measure.precompile(cases, side)
  local names, seconds = {}, {}
  for _, case in ipairs(cases) do
    names[#names + 1] = case.curve and "'" .. case.name .. "'" or nil
  end
  if #names > 0 then
    local pipe = assert(io.popen(
      ([[printf '%%s\0' %s | xargs -0 -n 1 -P %d "$LUA" bench/precompile.lua %d]]):format(
        table.concat(names, " "), lc.configure { threads = 0 }.threads, side)))
    for name, figure in pipe:read("*a"):gmatch("([^\n]+)\t([^\n]+)") do
      seconds[name] = tonumber(figure)
    end
    pipe:close()
  end
  return seconds
end

return measure
