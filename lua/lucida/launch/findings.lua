-- Why a legal launch is slow. Each rule names a cause and a remedy; the cost model prices the
-- remedy, and the price is the finding's rank.
local cost = require "lucida.launch.cost"
local faults = require "lucida.launch.faults"
local jobs = require "lucida.launch.job"
local occupancy = require "lucida.launch.occupancy"
local sectors = require "lucida.launch.sectors"
local text = require "lucida.text"

local findings = {}

---@class lucida.Finding
---@field code string
---@field text string the cause, and what to change
---@field gain? number how many times faster that change could make the same work

local count, counted, percent = text.count, text.counted, text.percent
local WARP = occupancy.WARP
local ENOUGH = 0.8 -- of occupancy, of coalescing, and of the waves' places
local NOTICEABLE = 1.05 -- estimates closer than this are a tie
local LATENCY_RANK = 1.1 -- where too_few_threads stands when it has no gain: above all with none

local function has_spare_work(shape)
  return shape.job.loops and shape.elements > shape.job.threads
end

-- The changes to a shape that run `threads` threads in blocks of another size.
local function reblocked(job, block_threads, threads)
  local per_sm = occupancy.blocks_per_sm(job.card, block_threads, job.registers, job.shared)
  return {
    block_threads = block_threads,
    blocks_per_sm = per_sm,
    blocks = math.ceil(threads / block_threads),
  }
end

-- The changes that fill the card with blocks of this size, as far as there is work for them.
local function filled(shape, block_threads)
  local changes = reblocked(shape.job, block_threads, shape.elements)
  changes.blocks = math.min(changes.blocks, changes.blocks_per_sm * shape.job.card.sms)
  return changes
end

-- A rule returns its text and its gain, or nothing if it does not apply.
local rules = {}

function rules.too_few_blocks(job, shape)
  local sms = job.card.sms
  if job.blocks >= sms then
    return
  end
  local cause = ("The grid has %s for %d SMs, and a block runs on one SM, so %s idle. "):format(
    counted(job.blocks, "block"), sms, sms - job.blocks == 1 and "1 is" or
    count(sms - job.blocks) .. " are")
  if has_spare_work(shape) then
    -- With most SMs at work, what is still missing is threads on each: too_few_threads says so.
    local blocks = filled(shape, job.block_threads).blocks
    blocks = job.blocks > sms / 2 and math.min(blocks, sms) or blocks
    return cause .. ("Share the work among %s."):format(counted(blocks, "block")),
      cost.gain(shape, { blocks = blocks })
  end
  local smaller = math.max(WARP, math.floor(job.threads / sms / WARP) * WARP)
  if smaller >= job.block_threads then
    return cause .. ("Give the launch work for %d blocks or more."):format(sms)
  end
  local spread = reblocked(job, smaller, job.threads)
  return cause .. ("Spread the threads over %s of %d: one SM runs only %d warps at full speed.")
    :format(counted(spread.blocks, "block"), smaller, cost.BUSY_WARPS), cost.gain(shape, spread)
end

function rules.too_few_threads(job, shape)
  local working, needed = math.min(job.threads, shape.elements), cost.threads_needed(job)
  if working >= needed then
    return
  end
  local cause = ("The work is done by %s, and it takes about %s to keep this card busy, so the "
    .. "time goes in waiting: the launch is bound by latency. "):format(
    counted(working, "thread"), count(needed))
  if not has_spare_work(shape) then
    return cause .. ("The card could do %s times the work in about the same time. Put more work in "
      .. "one launch, or divide each thread's among several."):format(text.figure(needed / working))
  end
  local full = filled(shape, (occupancy.best_block(job)))
  return cause .. ("Share the work among %s, such as %s of %d."):format(
    counted(full.blocks * full.block_threads, "thread"), counted(full.blocks, "block"),
    full.block_threads), cost.gain(shape, full)
end

function rules.partial_warp(job, shape, report)
  local whole = report.warps_per_block * WARP
  if whole == job.block_threads then
    return
  end
  local threads = has_spare_work(shape) and job.blocks * whole or job.threads
  return ("A block of %s takes up %s of 32 lanes, so %s of the lanes work. Use a multiple of 32 "
    .. "threads, such as %d."):format(counted(job.block_threads, "thread"),
    counted(report.warps_per_block, "warp"), percent(report.lane_use), whole),
    cost.gain(shape, reblocked(job, whole, threads))
end

function rules.uncoalesced(job, shape)
  if shape.coalescing >= ENOUGH or (job.elements or WARP) < WARP or faults.is_serial(job) then
    return
  end
  local across = job.flat and job.block_threads or math.min(job.block[1], job.width or math.huge)
  local remedy = ("Make block.x a multiple of %d, with threadIdx.x running along a row.")
    :format(sectors.whole_row(job.element_bytes))
  if not job.flat and across == job.width then
    remedy = "The image is too narrow for a wider block: index it flat, with a 1-D launch."
  end
  return ("A row of the block reads %s side by side, and memory moves in sectors of 32, so a warp "
    .. "uses %s of what it fetches. %s"):format(counted(across * job.element_bytes, "byte"),
    percent(shape.coalescing), remedy), cost.gain(shape, { coalescing = 1 })
end

-- The fewest blocks of this size that make enough occupancy, or the most an SM can ever hold.
local function blocks_wanted(job)
  local most = occupancy.blocks_per_sm(job.card, job.block_threads, 0, 0)
  return math.min(most, math.ceil(ENOUGH / occupancy.ratio(job.card, job.block_threads, 1)))
end

-- The most shared memory that lets enough blocks on an SM, how many that is, and how many fit
-- with none.
local function less_shared(job)
  local by_others = occupancy.blocks_per_sm(job.card, job.block_threads, job.registers, 0)
  local blocks = math.min(blocks_wanted(job), by_others)
  return occupancy.shared_for(job.card, blocks), blocks, by_others
end

function rules.shared_limits_occupancy(job, shape, report)
  if report.occupancy >= ENOUGH or report.limited_by ~= "shared" then
    return
  end
  local bytes, blocks, without = less_shared(job)
  return ("Each block takes %s of an SM's %s bytes of shared memory, which leaves room for %s. At "
    .. "%s bytes or less there is room for %d. If no value is used twice, do without it."):format(
    count(job.shared), count(job.card.shared_per_sm), counted(shape.blocks_per_sm, "block"),
    count(bytes), blocks), cost.gain(shape, { blocks_per_sm = without })
end

-- Another block size if that is enough, since it needs no change to the kernel.
local function occupancy_remedy(job, report)
  local threads, per_sm = occupancy.best_block(job)
  local reached = occupancy.ratio(job.card, threads, per_sm)
  local by_size = report.limited_by == "threads" or report.limited_by == "blocks"
  if reached >= ENOUGH or (by_size and reached > report.occupancy) then
    return ("Blocks of %d threads reach %s."):format(threads, percent(reached)),
      reblocked(job, threads, job.threads)
  elseif by_size then
    return "No block size that this kernel allows does better: look to its registers, its shared "
      .. "memory and its __launch_bounds__."
  elseif report.limited_by == "shared" then
    local bytes, blocks = less_shared(job)
    return ("Use at most %s bytes a block."):format(count(bytes)), { blocks_per_sm = blocks }
  end
  local registers = occupancy.registers_for(
    job.card, blocks_wanted(job) * occupancy.warps(job.block_threads))
  return ("Get down to %d registers with __launch_bounds__, unless that spills, or keep several "
    .. "loads in flight in each thread."):format(registers),
    reblocked(jobs.with(job, { registers = registers }), job.block_threads, job.threads)
end

function rules.low_occupancy(job, shape, report)
  if report.occupancy >= ENOUGH then
    return
  end
  local card = job.card
  local limiter = ({
    threads = ("its %s threads, which leave no room for another block"):format(
      count(card.threads_per_sm)),
    blocks = ("its %d places for blocks"):format(card.blocks_per_sm),
    registers = ("registers, at %d a thread"):format(job.registers),
    shared = ("shared memory, at %s bytes a block"):format(count(job.shared)),
  })[report.limited_by]
  local remedy, changes = occupancy_remedy(job, report)
  return ("Occupancy is %s: an SM holds %d of a possible %d warps to hide latency with, limited by "
    .. "%s. %s"):format(percent(report.occupancy), shape.blocks_per_sm * report.warps_per_block,
    card.threads_per_sm / WARP, limiter, remedy), changes and cost.gain(shape, changes)
end

function rules.tail_wave(job, shape, report)
  local used = report.waves / math.ceil(report.waves)
  -- A wave of threads that only move one element is over in a fraction of the launch's own cost.
  local brief = job.elements and not job.loops and not job.compiled
  if report.waves <= 1 or used > ENOUGH or brief then
    return
  end
  local slots = shape.blocks_per_sm * job.card.sms
  return ("The card holds %s blocks at once, so the last of %d waves has only %s, and up to %s of "
    .. "the time is lost. Launch a multiple of %s blocks that stride over the work, or many more "
    .. "and shorter ones."):format(count(slots), math.ceil(report.waves), count(job.blocks % slots),
    percent(1 - used), count(slots)), 1 / used
end

-- Findings that tie keep this order, which has a cause before its effect.
local ORDER = {
  "too_few_blocks", "too_few_threads", "partial_warp", "uncoalesced", "shared_limits_occupancy",
  "low_occupancy", "tail_wave",
}

local function verdict(gain)
  if not gain then
    return ""
  elseif gain < NOTICEABLE then
    return " On its own that gains little here."
  end
  return (" That could make it up to %s times as fast."):format(
    gain < 9.95 and text.fixed(gain, 1) or count(gain))
end

local function by_cost(job, shape, report)
  local list, ranks = {}, {}
  for _, code in ipairs(ORDER) do
    local said, gain = rules[code](job, shape, report)
    if said then
      local rank = math.max(gain or 1, code == "too_few_threads" and LATENCY_RANK or 1)
      local place = 1
      while ranks[place] and rank <= ranks[place] * NOTICEABLE do
        place = place + 1
      end
      table.insert(ranks, place, rank)
      table.insert(list, place, { code = code, text = said .. verdict(gain), gain = gain })
    end
  end
  return list
end

---Every finding that applies to a legal launch, worst first.
---@param job lucida.Job
---@param report lucida.Report with its figures filled in
---@return lucida.Finding[]
function findings.list(job, report)
  local list = {}
  list[#list + 1] = faults.ignores_thread_index(job)
  list[#list + 1] = faults.uncovered(job)
  local shape = cost.shape(job, report.blocks_per_sm, report.coalescing)
  for _, finding in ipairs(by_cost(job, shape, report)) do
    list[#list + 1] = finding
  end
  return list
end

return findings
