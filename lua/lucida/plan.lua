-- How the result of `img:explain()` prints, and its method.
local check = require "lucida.check"
local jobs = require "lucida.launch.job"
local text = require "lucida.text"

---@class lucida.Pass
---@field ops string[] the operations fused into it, in the order they were called
---@field summary string those in at most 160 characters: in order if they fit, and else counted
---@field reason string why the pass ends where it does, in words that may change
---@field results integer how many of the images that were asked for it stores, or a part of
---@field bytes integer that it must read and write
---@field launch lucida.Launch
---@field source string its CUDA C++, which includes the files of kernels/
---@field sources string[] that of each launch, `source` first; a wide u8 filter has two
---@field kernel string the name of the kernel in `source`
---@field width integer of the pass's work, in elements; one thread takes an element
---@field height integer likewise
---@field element_bytes integer an element's adjacent bytes, in the image with the largest pixels

---@class lucida.Plan
---@field device string
---@field passes lucida.Pass[]
---@field source fun(self: lucida.Plan, pass?: integer): string one pass's CUDA, or that of all

local COLUMNS = 100

local plans = {}

-- Runs of passes that would print alike, as `{ first, last, summary, bytes, launch, reason }`.
local function runs_of(plan)
  local runs, last_key = {}, nil
  for i, pass in ipairs(plan.passes) do
    local run = { first = i, summary = pass.summary, bytes = text.bytes(pass.bytes), launch = "" }
    if plan.device ~= "cpu" then
      local launch = pass.launch
      run.launch = ("<<<%s, %s>>>"):format(jobs.show(launch.grid), jobs.show(launch.block))
    end
    if pass.results > 1 then
      run.reason = ("stores %d results"):format(pass.results)
    elseif i < #plan.passes then
      run.reason = "cut: " .. pass.reason
    end
    local key = table.concat({ run.summary, run.bytes, run.launch, run.reason }, "\n")
    runs[#runs + 1] = key ~= last_key and run or nil
    runs[#runs].last, last_key = i, key
  end
  return runs
end

---@param plan lucida.Plan
---@return string
function plans.show(plan)
  local count = #plan.passes
  if count == 0 then
    return "no passes: the image is already computed on " .. plan.device
  end
  local runs, margin, figures = runs_of(plan), 0, 0
  for _, run in ipairs(runs) do
    run.label = "  " .. run.first .. (run.last > run.first and "-" .. run.last or "")
    margin = math.max(margin, #run.label + 2)
    figures = math.max(figures, #run.launch + #"  999 bytes  ")
  end
  local rows, indent = {}, (" "):rep(margin)
  for i, run in ipairs(runs) do
    local words = run.summary:gsub("(%d) ", "%1~") -- a count stays on the line of its name
    local wrapped = text.wrap(words, "", COLUMNS - margin - figures):gsub("~", " ")
    local first, rest = wrapped:match("([^\n]*)(.*)")
    rows[i] = { run.label, first, run.bytes, run.launch }
    run.below = rest:gsub("\n", "\n" .. indent)
      .. (run.reason and "\n" .. text.wrap(run.reason, indent .. "  ", COLUMNS) or "")
  end
  local lines = { ("%d %s on %s"):format(count, count == 1 and "pass" or "passes", plan.device) }
  for line in text.columns(rows, "rlrl"):gmatch("[^\n]+") do
    lines[#lines + 1] = line .. runs[#lines].below
  end
  return table.concat(lines, "\n")
end

---@param plan lucida.Plan
---@param number integer?
---@return string
function plans.source(plan, number)
  if type(plan) ~= "table" or not plan.passes then
    check.fail("source", "call it on a plan, as in img:explain():source(1)")
  elseif number ~= nil and #plan.passes == 0 then
    check.fail("source", "the plan has no passes: the image is already computed")
  elseif number ~= nil and not plan.passes[number] then
    check.fail("source", "pass must be a whole number from 1 to %d, got %s", #plan.passes,
      check.show(number))
  end
  local parts = {}
  for i = number or 1, number or #plan.passes do
    for _, source in ipairs(plan.passes[i].sources) do
      parts[#parts + 1] = ("// pass %d: %s\n%s"):format(i, plan.passes[i].kernel, source)
    end
  end
  return table.concat(parts, "\n")
end

return plans
