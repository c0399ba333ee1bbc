-- What a launch costs. Blocks run in waves, and a wave lasts as long as its slowest resource.
-- The kernel's code is unknown, so there are two stand-ins for it: one that reads and writes an
-- element at a time, and one that is a chain of dependent arithmetic.
local jobs = require "lucida.launch.job"
local occupancy = require "lucida.launch.occupancy"

local cost = {}

-- Fitted to an H100, and taken for every card.
local L2_SECONDS = 230e-9 -- for a thread to read and write an element that is in L2
local MEMORY_SECONDS = 700e-9 -- and one that is not
local COPY_SHARE = 0.89 -- of the bandwidth on paper, what a plain copy reaches

local SM_BYTES_PER_CLOCK = 64
local BUSY_WARPS = 16 -- 4 schedulers, each issuing a dependent instruction every 4 clocks
local AMPLE_ELEMENTS = 2 ^ 30 -- the work of a looping kernel whose size is not given

cost.BUSY_WARPS = BUSY_WARPS

---A launch reduced to what decides its time. A remedy is a shape with a few fields changed.
---@class lucida.Shape
---@field job lucida.Job
---@field blocks number
---@field block_threads number
---@field blocks_per_sm integer
---@field coalescing number
---@field elements number the work to be done

---@param job lucida.Job
---@param blocks_per_sm integer
---@param coalescing number
---@return lucida.Shape
function cost.shape(job, blocks_per_sm, coalescing)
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

---The threads that keep the card busy: enough for its memory and for its schedulers. Half of what
---the card holds always counts as enough; past that, more bytes a thread are the better remedy.
---@param job lucida.Job
---@return integer
function cost.threads_needed(job)
  local card = job.card
  local wanted = math.max(cost.threads_to_saturate(job), card.sms * BUSY_WARPS * occupancy.WARP)
  return math.ceil(math.min(wanted, card.sms * card.threads_per_sm / 2))
end

-- Sums `wave(blocks, blocks on the busiest SM)`, the time for one element a thread, over a launch.
local function over_waves(shape, wave)
  local sms = shape.job.card.sms
  local slots = sms * shape.blocks_per_sm
  local rest = shape.blocks % slots
  local time = math.floor(shape.blocks / slots) * wave(slots, shape.blocks_per_sm)
    + (rest > 0 and wave(rest, math.ceil(rest / sms)) or 0)
  return time * math.max(1, shape.elements / (shape.blocks * shape.block_threads))
end

---The time of a kernel that only moves its elements, without the cost of launching it.
---@param shape lucida.Shape
---@return number seconds
function cost.memory_seconds(shape)
  local job, card = shape.job, shape.job.card
  local working = math.min(shape.block_threads, shape.elements / shape.blocks)
  local block_bytes = working * 2 * job.element_bytes / shape.coalescing
  local sm_rate = SM_BYTES_PER_CLOCK * card.clock_khz * 1e3
  return over_waves(shape, function(blocks, on_one_sm)
    return math.max(
      latency(job), blocks * block_bytes / copy_rate(card), on_one_sm * block_bytes / sm_rate)
  end)
end

---The time of a chain of dependent arithmetic, where one thread alone takes 1 for each element.
---@param shape lucida.Shape
---@return number
function cost.arithmetic_time(shape)
  return over_waves(shape, function(_, on_one_sm)
    return math.max(1, on_one_sm * occupancy.warps(shape.block_threads) / BUSY_WARPS)
  end)
end

---How many times faster a remedy makes whichever stand-in it helps more.
---@param shape lucida.Shape
---@param changes table fields of the shape
---@return number gain at least 1
function cost.gain(shape, changes)
  local cured = jobs.with(shape, changes)
  return math.max(1, cost.memory_seconds(shape) / cost.memory_seconds(cured),
    cost.arithmetic_time(shape) / cost.arithmetic_time(cured))
end

return cost
