-- Estimates a launch's time. Blocks run in "waves" of as many as the card holds at once, and a wave
-- lasts as long as its slowest resource needs. The kernel's code is unknown, so the time is
-- estimated for two extremes: a kernel that only reads and writes one element at a time, and one
-- that is a chain of dependent arithmetic.
local jobs = require "lucida.launch.job"
local occupancy = require "lucida.launch.occupancy"

local cost = {}

-- Measured on an H100, and assumed for every card.
local L2_SECONDS = 230e-9 -- for a thread to read and write an element that is in L2
local MEMORY_SECONDS = 700e-9 -- likewise for an element that is not in L2
local COPY_SHARE = 0.89 -- the share of the bandwidth on paper that a plain copy reaches

local SM_BYTES_PER_CLOCK = 64
-- The warps that keep an SM busy: it has 4 schedulers, and a warp can issue a dependent instruction
-- only every 4 clocks.
local BUSY_WARPS = 16
local AMPLE_ELEMENTS = 2 ^ 30 -- the work of a looping kernel whose size is not given

cost.BUSY_WARPS = BUSY_WARPS

---A launch, reduced to what decides its time. A remedy is priced by changing a few of these fields.
---@class lucida.Scenario
---@field job lucida.Job
---@field blocks number
---@field block_threads number
---@field blocks_per_sm integer
---@field coalescing number
---@field elements number the work to be done

---@param job lucida.Job
---@param blocks_per_sm integer
---@param coalescing number
---@return lucida.Scenario
function cost.scenario(job, blocks_per_sm, coalescing)
  local planes = job.elements and not job.flat and job.grid[3] * job.block[3] or 1
  return {
    job = job,
    blocks = job.blocks,
    block_threads = job.block_threads,
    blocks_per_sm = blocks_per_sm,
    coalescing = coalescing,
    elements = job.loops and (job.elements or AMPLE_ELEMENTS) or jobs.covered(job) * planes,
  }
end

local function copy_rate(card)
  return card.peak_gbps * 1e9 * COPY_SHARE
end

-- A thread's time for one element, which is shorter if all the data fits in L2.
local function latency(job)
  local bytes = job.bytes or job.elements and 2 * job.elements * job.element_bytes
  return bytes and bytes <= job.card.l2_bytes and L2_SECONDS or MEMORY_SECONDS
end

---The threads that must each have an element in flight for memory to run at the copy rate.
---@param job lucida.Job
---@return number
function cost.threads_to_saturate(job)
  return copy_rate(job.card) * latency(job) / (2 * job.element_bytes)
end

---How many threads keep the card busy: enough for its memory, and for its schedulers. Half of what
---the card can hold always counts as enough, since beyond that it is better to move more bytes in
---each thread.
---@param job lucida.Job
---@return integer
function cost.threads_needed(job)
  local card = job.card
  local wanted = math.max(cost.threads_to_saturate(job), card.sms * BUSY_WARPS * occupancy.WARP)
  return math.ceil(math.min(wanted, card.sms * card.threads_per_sm / 2))
end

-- The time of a whole launch. `wave(blocks, blocks on the busiest SM)` gives the time of one wave
-- in which each thread takes one element; threads that take more multiply it.
local function over_waves(scenario, wave)
  local sms = scenario.job.card.sms
  local slots = sms * scenario.blocks_per_sm
  local rest = scenario.blocks % slots
  local time = math.floor(scenario.blocks / slots) * wave(slots, scenario.blocks_per_sm)
    + (rest > 0 and wave(rest, math.ceil(rest / sms)) or 0)
  return time * math.max(1, scenario.elements / (scenario.blocks * scenario.block_threads))
end

---The time of a kernel that only moves its elements, without the cost of launching it.
---@param scenario lucida.Scenario
---@return number seconds
function cost.memory_seconds(scenario)
  local job, card = scenario.job, scenario.job.card
  local working = math.min(scenario.block_threads, scenario.elements / scenario.blocks)
  local block_bytes = working * 2 * job.element_bytes / scenario.coalescing
  local sm_rate = SM_BYTES_PER_CLOCK * card.clock_khz * 1e3
  return over_waves(scenario, function(blocks, on_one_sm)
    return math.max(
      latency(job), blocks * block_bytes / copy_rate(card), on_one_sm * block_bytes / sm_rate)
  end)
end

---The time of a kernel that only does dependent arithmetic, in units of what one thread alone needs
---for one element.
---@param scenario lucida.Scenario
---@return number
function cost.arithmetic_time(scenario)
  return over_waves(scenario, function(_, on_one_sm)
    return math.max(1, on_one_sm * occupancy.warps(scenario.block_threads) / BUSY_WARPS)
  end)
end

---How many times faster a remedy makes the launch, for whichever of the two kernels gains more.
---@param scenario lucida.Scenario
---@param changes table the fields of the scenario that the remedy changes
---@return number gain at least 1
function cost.gain(scenario, changes)
  local improved = jobs.with(scenario, changes)
  return math.max(1, cost.memory_seconds(scenario) / cost.memory_seconds(improved),
    cost.arithmetic_time(scenario) / cost.arithmetic_time(improved))
end

return cost
