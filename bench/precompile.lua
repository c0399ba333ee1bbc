-- precompile.lua SIDE NAME: calls the case NAME of the topic `curves` once at each setting, so that
-- its kernels are in the disk cache. It prints NAME, and the seconds of the slowest call that
-- compiled. The benchmark runs one of these on each core.
package.path = "./?.lua;" .. package.path

local lc = require "lucida"

local LARGEST_SIDE = 2048 -- kernels do not depend on sizes, and many processes share the card

-- By processor time, since the wall clock would count waits for the other processes.
local function slowest_compile(case, side)
  local input, slowest = lc.noise(side, side, case.channels):compute(), 0
  for _, setting in ipairs(case.curve.settings) do
    local compiles, start = lc.counters().compiles, os.clock()
    local result = case.curve.chain(setting)(input):compute()
    if lc.counters().compiles > compiles then
      slowest = math.max(slowest, os.clock() - start)
    end
    result:free()
  end
  return slowest
end

local side = math.min(assert(tonumber(arg[1])), LARGEST_SIDE)
---@type bench.Topic
local topic = require "bench.cases.curves"(side)
for _, case in ipairs(topic) do
  if case.name == arg[2] then
    print(case.name, slowest_compile(case, side))
  end
end
