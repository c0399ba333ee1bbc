-- The launch model as the rest of lucida calls it: `who` names the user's call in errors, and
-- `kernel` adds what a compiled kernel knows.
local cards = require "lucida.launch.cards"
local check = require "lucida.check"
local jobs = require "lucida.launch.job"
local limits = require "lucida.launch.limits"
local reports = require "lucida.launch.report"

local model = { card = cards.find, suggest = require "lucida.launch.suggest" }

---@param who string
---@param options lucida.ExplainOptions
---@param kernel? lucida.KernelFacts
---@return lucida.Report
function model.explain(who, options, kernel)
  return reports.new(jobs.parse(who, options, kernel))
end

---Raises, with the limit that it breaks, unless the driver would accept the launch.
---@param who string
---@param options lucida.ExplainOptions
---@param kernel? lucida.KernelFacts
---@return lucida.Launch launch with lists of three, and no other keys
function model.legal(who, options, kernel)
  local job = jobs.parse(who, options, kernel)
  local broken = limits.broken(job)
  if broken then
    check.fail(who, "invalid launch: %s", broken)
  end
  return { grid = job.grid, block = job.block, shared = job.shared - (job.kernel.shared or 0) }
end

return model
