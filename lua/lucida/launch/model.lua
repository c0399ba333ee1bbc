-- The launch model predicts what a launch does to a card, without running it. These are its entry
-- points for the rest of lucida. In each, `who` is the function that the user called, for errors,
-- and `kernel` is what is known of a compiled kernel, if there is one.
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
