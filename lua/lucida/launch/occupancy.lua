-- How many blocks an SM holds at once, and which resource runs out first.
local occupancy = {}

local WARP = 32
local SCHEDULERS = 4 -- each has a quarter of the registers, and a warp's cannot span two
local REGISTER_STEP = 8 -- a thread's registers are handed out in eights
local MAX_BLOCK = 1024

occupancy.WARP, occupancy.MAX_BLOCK = WARP, MAX_BLOCK

local function round_up(value, step)
  return math.ceil(value / step) * step
end

local function shared_step(card)
  return card.arch < 80 and 256 or 128
end

---@param threads number
---@return integer
function occupancy.warps(threads)
  return math.ceil(threads / WARP)
end

---The warps for which an SM has registers.
---@param card lucida.Card
---@param registers integer for each thread
---@return integer
function occupancy.warps_by_registers(card, registers)
  local per_warp = round_up(math.max(registers, 1), REGISTER_STEP) * WARP
  return SCHEDULERS * math.floor(card.registers_per_sm / SCHEDULERS / per_warp)
end

---The most registers a thread can have if an SM is to hold so many warps.
---@param card lucida.Card
---@param warps integer
---@return integer
function occupancy.registers_for(card, warps)
  local each = card.registers_per_sm / round_up(warps, SCHEDULERS) / WARP
  return math.floor(each / REGISTER_STEP) * REGISTER_STEP
end

---The most shared memory a block can have if an SM is to hold so many blocks.
---@param card lucida.Card
---@param blocks integer
---@return integer bytes
function occupancy.shared_for(card, blocks)
  local step = shared_step(card)
  return math.floor(card.shared_per_sm / blocks / step) * step - card.shared_reserved
end

---@alias lucida.Limiter "threads"|"blocks"|"registers"|"shared"

---Of limits that tie, the one named is the one that the kernel's author can do least about.
---@param card lucida.Card
---@param threads number in a block
---@param registers integer for each thread
---@param shared integer bytes for each block, static and dynamic
---@return integer blocks
---@return lucida.Limiter limited_by
function occupancy.blocks_per_sm(card, threads, registers, shared)
  local warps = occupancy.warps(threads)
  local bytes = round_up(shared + card.shared_reserved, shared_step(card))
  local blocks, limiter = math.floor(card.threads_per_sm / WARP / warps), "threads"
  for _, limit in ipairs {
    { "blocks", card.blocks_per_sm },
    { "registers", math.floor(occupancy.warps_by_registers(card, registers) / warps) },
    { "shared", math.floor(card.shared_per_sm / math.max(bytes, 1)) },
  } do
    if limit[2] < blocks then
      limiter, blocks = limit[1], limit[2]
    end
  end
  return blocks, limiter
end

---The share of an SM's warp slots that so many blocks fill.
---@param card lucida.Card
---@param threads number in a block
---@param blocks integer on the SM
---@return number
function occupancy.ratio(card, threads, blocks)
  return blocks * occupancy.warps(threads) * WARP / card.threads_per_sm
end

---The block size that puts most threads on an SM; of equals, the nearest to 256.
---@param job lucida.Job
---@return integer threads
---@return integer blocks_per_sm
function occupancy.best_block(job)
  local best, best_blocks = WARP, 0
  for threads = WARP, math.max(WARP, job.kernel.max_threads or MAX_BLOCK), WARP do
    local blocks = occupancy.blocks_per_sm(job.card, threads, job.registers, job.shared)
    local more = threads * blocks - best * best_blocks
    if more > 0 or (more == 0 and math.abs(threads - 256) < math.abs(best - 256)) then
      best, best_blocks = threads, blocks
    end
  end
  return best, best_blocks
end

return occupancy
