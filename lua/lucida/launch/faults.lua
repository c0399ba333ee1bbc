-- Findings for a launch that gives wrong results or repeats work. They are listed before the
-- findings that only cost time.
local jobs = require "lucida.launch.job"
local text = require "lucida.text"

local faults = {}

local count, counted = text.count, text.counted

---Whether the kernel is known to read neither threadIdx nor blockIdx, so each thread does it all.
---@param job lucida.Job
---@return boolean
function faults.is_serial(job)
  return job.kernel.reads_thread_index == false and job.kernel.reads_block_index == false
end

---@param job lucida.Job
---@return lucida.Finding?
function faults.ignores_thread_index(job)
  local cause
  if faults.is_serial(job) then
    cause = "The kernel reads neither threadIdx nor blockIdx, so "
      .. (job.threads > 1 and ("all %s threads do the same work"):format(count(job.threads))
        or "its one thread does all the work")
      .. ", and more threads can only slow it."
  elseif job.kernel.reads_thread_index == false and job.block_threads > 1 then
    cause = ("The kernel never reads threadIdx, so a block's %s threads all do the same work.")
      :format(count(job.block_threads))
  elseif job.kernel.reads_block_index == false and job.blocks > 1 then
    cause = ("The kernel never reads blockIdx, so all %s blocks do the same work.")
      :format(count(job.blocks))
  end
  return cause and {
    code = "ignores_thread_index",
    text = cause .. " Give each thread its own element: i = blockIdx.x * blockDim.x + threadIdx.x.",
  }
end

local function describe_threads(job)
  if job.flat then
    return counted(job.threads, "thread") .. ", and thread i takes element i"
  end
  local across, down = 1.0 * job.grid[1] * job.block[1], 1.0 * job.grid[2] * job.block[2]
  return ("%.0fx%.0f threads, and thread (x, y) takes element (x, y)"):format(across, down)
end

---@param job lucida.Job
---@return lucida.Finding?
function faults.uncovered(job)
  local missed = job.elements and job.elements - jobs.covered(job) or 0
  if missed == 0 or job.loops or faults.is_serial(job) then
    return nil
  end
  return {
    code = "uncovered",
    text = ("The launch misses %s of the %s elements (%s): it has %s. Round the grid up to %s "
      .. "and test the index in the kernel; or, if the kernel strides, say loops=true."):format(
      count(missed), count(job.elements), jobs.show { job.width, job.height },
      describe_threads(job), jobs.show(jobs.covering_grid(job, job.block, job.flat))),
  }
end

return faults
