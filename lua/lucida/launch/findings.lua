-- Findings that say why a legal launch is slow. Each rule names a cause and a remedy. cost.lua
-- estimates what the remedy would gain, and the findings are sorted by that gain.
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
local ENOUGH = 0.8 -- a good enough share: of occupancy, of coalescing, or of the waves' room
local NOTICEABLE = 1.05 -- estimates closer than this are a tie
-- The least rank of too_few_threads, which puts it above the findings that have no gain.
local LATENCY_RANK = 1.1

-- Whether more threads would have work to do: the kernel loops, over more elements than threads.
local function has_spare_work(scenario)
  return scenario.job.loops and scenario.elements > scenario.job.threads
end

-- The changes to a scenario that run `threads` threads in blocks of another size.
local function with_block_size(job, block_threads, threads)
  local per_sm = occupancy.blocks_per_sm(job.card, block_threads, job.registers, job.shared)
  return {
    block_threads = block_threads,
    blocks_per_sm = per_sm,
    blocks = math.ceil(threads / block_threads),
  }
end

-- The changes to a scenario that fill the card with blocks of this size, if there is that much
-- work.
local function filling_card(scenario, block_threads)
  local changes = with_block_size(scenario.job, block_threads, scenario.elements)
  changes.blocks = math.min(changes.blocks, changes.blocks_per_sm * scenario.job.card.sms)
  return changes
end

-- A rule returns its message and its gain, or nothing if it does not apply.
local rules = {}

function rules.too_few_blocks(job, scenario)
  local sms = job.card.sms
  if job.blocks >= sms then
    return
  end
  local cause = ("The grid has %s for %d SMs, and a block runs on one SM, so %s idle. "):format(
    counted(job.blocks, "block"), sms, sms - job.blocks == 1 and "1 is" or
    count(sms - job.blocks) .. " are")
  if has_spare_work(scenario) then
    -- If most SMs are at work already, advise only one block for each. That each also needs more
    -- threads is for too_few_threads to say.
    local blocks = filling_card(scenario, job.block_threads).blocks
    blocks = job.blocks > sms / 2 and math.min(blocks, sms) or blocks
    return cause .. ("Share the work among %s."):format(counted(blocks, "block")),
      cost.gain(scenario, { blocks = blocks })
  end
  local smaller = math.max(WARP, math.floor(job.threads / sms / WARP) * WARP)
  if smaller >= job.block_threads then
    return cause .. ("Give the launch work for %d blocks or more."):format(sms)
  end
  local spread = with_block_size(job, smaller, job.threads)
  return cause .. ("Spread the threads over %s of %d: one SM runs only %d warps at full speed.")
    :format(counted(spread.blocks, "block"), smaller, cost.BUSY_WARPS), cost.gain(scenario, spread)
end

function rules.too_few_threads(job, scenario)
  local working, needed = math.min(job.threads, scenario.elements), cost.threads_needed(job)
  if working >= needed then
    return
  end
  local cause = ("The work is done by %s, and it takes about %s to keep this card busy, so the "
    .. "time goes in waiting: the launch is bound by latency. "):format(
    counted(working, "thread"), count(needed))
  if not has_spare_work(scenario) then
    return cause .. ("The card could do %s times the work in about the same time. Put more work in "
      .. "one launch, or divide each thread's among several."):format(text.figure(needed / working))
  end
  local full = filling_card(scenario, (occupancy.best_block(job)))
  return cause .. ("Share the work among %s, such as %s of %d."):format(
    counted(full.blocks * full.block_threads, "thread"), counted(full.blocks, "block"),
    full.block_threads), cost.gain(scenario, full)
end

function rules.partial_warp(job, scenario, report)
  local whole = report.warps_per_block * WARP
  if whole == job.block_threads then
    return
  end
  local threads = has_spare_work(scenario) and job.blocks * whole or job.threads
  return ("A block of %s takes up %s of 32 lanes, so %s of the lanes work. Use a multiple of 32 "
    .. "threads, such as %d."):format(counted(job.block_threads, "thread"),
    counted(report.warps_per_block, "warp"), percent(report.lane_use), whole),
    cost.gain(scenario, with_block_size(job, whole, threads))
end

function rules.uncoalesced(job, scenario)
  if scenario.coalescing >= ENOUGH or (job.elements or WARP) < WARP or faults.is_serial(job) then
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
    percent(scenario.coalescing), remedy), cost.gain(scenario, { coalescing = 1 })
end

-- The blocks of this size that an SM needs for ENOUGH occupancy, or the most that it could ever
-- hold.
local function blocks_wanted(job)
  local most = occupancy.blocks_per_sm(job.card, job.block_threads, 0, 0)
  return math.min(most, math.ceil(ENOUGH / occupancy.ratio(job.card, job.block_threads, 1)))
end

-- Returns the most shared memory that a block can have for enough blocks to fit on an SM; that
-- number of blocks; and the number that would fit with no shared memory at all.
local function less_shared(job)
  local by_others = occupancy.blocks_per_sm(job.card, job.block_threads, job.registers, 0)
  local blocks = math.min(blocks_wanted(job), by_others)
  return occupancy.shared_budget(job.card, blocks), blocks, by_others
end

function rules.shared_limits_occupancy(job, scenario, report)
  if report.occupancy >= ENOUGH or report.limited_by ~= "shared" then
    return
  end
  local bytes, blocks, without = less_shared(job)
  return ("Each block takes %s of an SM's %s bytes of shared memory, which leaves room for %s. At "
    .. "%s bytes or less there is room for %d. If no value is used twice, do without it."):format(
    count(job.shared), count(job.card.shared_per_sm), counted(scenario.blocks_per_sm, "block"),
    count(bytes), blocks), cost.gain(scenario, { blocks_per_sm = without })
end

-- Returns advice, and the changes to the scenario that it makes. It prefers another block size, if
-- that is enough, since the kernel then needs no change.
local function occupancy_remedy(job, report)
  local threads, per_sm = occupancy.best_block(job)
  local reached = occupancy.ratio(job.card, threads, per_sm)
  local by_size = report.limited_by == "threads" or report.limited_by == "blocks"
  if reached >= ENOUGH or (by_size and reached > report.occupancy) then
    return ("Blocks of %d threads reach %s."):format(threads, percent(reached)),
      with_block_size(job, threads, job.threads)
  elseif by_size then
    return "No block size that this kernel allows does better: look to its registers, its shared "
      .. "memory and its __launch_bounds__."
  elseif report.limited_by == "shared" then
    local bytes, blocks = less_shared(job)
    return ("Use at most %s bytes a block."):format(count(bytes)), { blocks_per_sm = blocks }
  end
  local registers = occupancy.register_budget(
    job.card, blocks_wanted(job) * occupancy.warps(job.block_threads))
  return ("Get down to %d registers with __launch_bounds__, unless that spills, or keep several "
    .. "loads in flight in each thread."):format(registers),
    with_block_size(jobs.with(job, { registers = registers }), job.block_threads, job.threads)
end

function rules.low_occupancy(job, scenario, report)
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
    .. "%s. %s"):format(percent(report.occupancy), scenario.blocks_per_sm * report.warps_per_block,
    card.threads_per_sm / WARP, limiter, remedy), changes and cost.gain(scenario, changes)
end

function rules.tail_wave(job, scenario, report)
  local used = report.waves / math.ceil(report.waves)
  -- If each thread only moves one element, a wave takes less time than starting the launch does,
  -- and a partly empty one is not worth a finding.
  local is_brief = job.elements and not job.loops and not job.compiled
  if report.waves <= 1 or used > ENOUGH or is_brief then
    return
  end
  local slots = scenario.blocks_per_sm * job.card.sms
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

local function gain_sentence(gain)
  if not gain then
    return ""
  elseif gain < NOTICEABLE then
    return " On its own that gains little here."
  end
  return (" That could make it up to %s times as fast."):format(
    gain < 9.95 and text.fixed(gain, 1) or count(gain))
end

local function ranked_findings(job, scenario, report)
  local list, ranks = {}, {}
  for _, code in ipairs(ORDER) do
    local message, gain = rules[code](job, scenario, report)
    if message then
      local rank = math.max(gain or 1, code == "too_few_threads" and LATENCY_RANK or 1)
      local place = 1
      while ranks[place] and rank <= ranks[place] * NOTICEABLE do
        place = place + 1
      end
      table.insert(ranks, place, rank)
      table.insert(list, place, { code = code, text = message .. gain_sentence(gain), gain = gain })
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
  local scenario = cost.scenario(job, report.blocks_per_sm, report.coalescing)
  for _, finding in ipairs(ranked_findings(job, scenario, report)) do
    list[#list + 1] = finding
  end
  return list
end

return findings
