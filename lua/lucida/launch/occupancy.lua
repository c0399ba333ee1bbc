-- Occupancy: how many blocks an SM holds at once, and which resource runs out first. The rules for
-- allocating an SM's resources are in csrc/cuda/occupancy.c, which lucida's own launches use too.
local core = require "lucida.core"

local occupancy = {}

local WARP = 32
local MAX_BLOCK = 1024

occupancy.WARP, occupancy.MAX_BLOCK = WARP, MAX_BLOCK

---@alias lucida.Limiter "threads"|"blocks"|"registers"|"shared"

---The blocks that an SM holds, and the resource that limits them. `registers` is for each thread,
---and `shared` is a block's static and dynamic bytes together.
---@type fun(card: lucida.Card, threads: number, registers: number, shared: number): integer, string
occupancy.blocks_per_sm = core.blocks_per_sm

---How many warps an SM has registers for, at `registers` for each thread.
---@type fun(card: lucida.Card, registers: integer): integer
occupancy.warps_by_registers = core.warps_by_registers

---The most registers that a thread can have if an SM is to hold so many warps.
---@type fun(card: lucida.Card, warps: integer): integer
occupancy.register_budget = core.register_budget

---The most bytes of shared memory that a block can have if an SM is to hold so many blocks.
---@type fun(card: lucida.Card, blocks: integer): integer
occupancy.shared_budget = core.shared_budget

---The warps that a block of so many threads takes up.
---@param threads number
---@return integer
function occupancy.warps(threads)
  return math.ceil(threads / WARP)
end

---The share of an SM's warp slots that so many blocks fill.
---@param card lucida.Card
---@param threads number in a block
---@param blocks integer on the SM
---@return number
function occupancy.ratio(card, threads, blocks)
  return blocks * occupancy.warps(threads) * WARP / card.threads_per_sm
end

---The block size that puts most threads on an SM; if several do, the one nearest to 256.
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
