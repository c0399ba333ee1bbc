-- Checks that random pipelines give the same bytes on the CPU, fused and step by step, and on the
-- first card if there is one. Exits with 1 if any does not.
local USAGE = [[
usage: tools/with-lucida lua spec/trust/pipelines.lua FIRST_SEED COUNT [OPTION...] [OPERATION...]
  OPERATION  each pipeline holds at least one of those named, or of spec/trust/random/idioms.lua
  --gpu      fail if there is no card
  --kernels  end with the number of passes that each kernel ran
  --nvrtc    also compile each pass for an H100, which needs NVRTC but no card
  --show     print each pipeline before it runs, to find one that crashes
]]
local lc = require "lucida"
local core = require "lucida.core"
local compare = require "spec.trust.random.compare"
local pipeline = require "spec.trust.random.pipeline"
local standin = require "spec.standin.control"
local support = require "spec.support"

local SLOW_SECONDS, MAX_SCRIPTS = 2, 2

local first, count = tonumber(arg[1] or ""), tonumber(arg[2] or "")
local options = { ["--gpu"] = false, ["--kernels"] = false, ["--nvrtc"] = false,
  ["--show"] = false }
local favoured, passes_of = {}, {}
for i = 3, #arg do
  if options[arg[i]] ~= nil then
    options[arg[i]] = true
  else
    favoured[#favoured + 1] = arg[i]
  end
end
if not (first and count) then
  io.stderr:write(USAGE)
  os.exit(2)
end
assert(support.gpu or not options["--gpu"], "there is no card")
io.stdout:setvbuf("line")

-- Compiles each pass afresh; returns the processor time of the slowest, and its kernel's name.
local function slowest_compile(steps)
  local card, worst, name, plan = nil, 0, nil, nil
  support.using(support.gpu or "cpu", function()
    card, plan = core.card(), lc.explain(pipeline.build(steps))
  end)
  for _, pass in ipairs(plan.passes) do
    local start = os.clock()
    core.resources(("%s// %.9f\n"):format(pass.source, core.now()), pass.kernel,
      card and 10 * card.major + card.minor or 90)
    if os.clock() - start > worst then
      worst, name = os.clock() - start, pass.kernel
    end
  end
  return worst, name
end

local done, failed, slow, started = 0, 0, 0, core.now()
for seed = first, first + count - 1 do
  local steps = pipeline.draw(seed, favoured)
  if options["--show"] then
    io.write(("-- seed %d\n%s"):format(seed, pipeline.text(steps)))
  end
  local start = os.clock()
  local fault, script = compare.check(steps, support.gpu)
  local suspect = support.gpu and not standin and os.clock() - start > SLOW_SECONDS
  if not fault and (suspect or options["--nvrtc"]) then
    local ok, seconds, kernel = pcall(slowest_compile, steps)
    if not ok then
      fault, script = seconds, compare.script(steps, "cuda")
    elseif seconds > SLOW_SECONDS then
      slow = slow + 1
      io.write(("-- SLOW seed %d: %s compiles in %.1f s\n%s"):format(seed, kernel, seconds,
        pipeline.text(steps)))
    end
  end
  if not fault and options["--kernels"] then
    support.using(support.gpu or "cpu", function() pipeline.count_kernels(steps, passes_of) end)
  end
  done = done + 1
  if fault then
    failed = failed + 1
    io.write(failed <= MAX_SCRIPTS and script or "")
    print(("-- FAILED seed %d: %s"):format(seed, fault))
    if fault:find("restart the process", 1, true) then
      break
    end
  end
end

local tally = {}
for kernel, passes in pairs(passes_of) do
  tally[#tally + 1] = ("-- %s: %d\n"):format(kernel, passes)
end
table.sort(tally)
io.write(table.concat(tally))

local misuses = standin and standin.counts().misuses or 0
local counters = lc.counters()
print(("seeds %d-%d on %s: %d pipelines, %d failed, %d slow to compile; %d compiles, %.1f s%s")
  :format(first, first + done - 1, standin and "the stand-in" or support.gpu or "the cpu alone",
    done, failed, slow, counters.compiles, core.now() - started,
    misuses > 0 and "; the driver was misused" or ""))
os.exit(failed + misuses == 0 and 0 or 1)
