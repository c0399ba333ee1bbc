-- The limits that a launch must keep for the driver to accept it.
local jobs = require "lucida.launch.job"
local occupancy = require "lucida.launch.occupancy"
local text = require "lucida.text"

local limits = {}

local count = text.count
local MAX_DIMS = { grid = { 2147483647, 65535, 65535 }, block = { 1024, 1024, 64 } }
local MAX_REGISTERS = 255

local function dimension(job, name)
  for axis, size in ipairs(job[name]) do
    local most = MAX_DIMS[name][axis]
    if size < 1 or size > most then
      return ("%s.%s is %s, and must be from 1 to %s"):format(
        name, jobs.AXES[axis], count(size), count(most))
    end
  end
end

local function block_size(job)
  local threads, card = job.block_threads, job.card
  if threads > occupancy.MAX_BLOCK then
    return ("a block of %s has %s threads, and the limit is %d"):format(
      jobs.show(job.block), text.fixed(threads, 0), occupancy.MAX_BLOCK)
  elseif job.registers > MAX_REGISTERS then
    return ("a thread has %s registers, and the limit is %d"):format(
      count(job.registers), MAX_REGISTERS)
  end
  local by_registers = occupancy.warps_by_registers(card, job.registers) * occupancy.WARP
  if threads > by_registers then
    return ("a block has %d threads, and at %d registers each an SM's %s registers hold at most %d")
      :format(threads, job.registers, count(card.registers_per_sm), by_registers)
  elseif threads > (job.kernel.max_threads or threads) then
    return ("a block has %d threads, and this kernel was compiled for at most %d"):format(
      threads, job.kernel.max_threads)
  end
end

local function shared_memory(job)
  if job.shared > job.card.shared_per_block then
    local static = job.kernel.shared or 0
    return ("a block has %s bytes of shared memory%s, and the limit on the %s is %s"):format(
      count(job.shared), static > 0 and (" (%s of them static)"):format(count(static)) or "",
      job.card.name, count(job.card.shared_per_block))
  end
end

---The limits that a launch breaks, in words; nil if it is legal.
---@param job lucida.Job
---@return string?
function limits.broken(job)
  local broken = {}
  broken[#broken + 1] = dimension(job, "grid")
  broken[#broken + 1] = block_size(job) or dimension(job, "block")
  broken[#broken + 1] = shared_memory(job)
  return broken[1] and table.concat(broken, "; ")
end

return limits
