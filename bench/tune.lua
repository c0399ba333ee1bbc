-- tune.lua [SIDE [EXPRESSION...]]: the default launch against the best that `tune` finds.
--
-- It takes the point chains of `make bench`, or else the expressions given, in which `img` is RGB
-- noise. `tune` stores the best launches in the kernel cache, so give it a LUCIDA_CACHE of its own.
local jobs = require "lucida.launch.job"
local lc = require "lucida"
local text = require "lucida.text"
local words = require "lucida.cli.words"

local SECONDS = 10 -- of searching, for all the chains together
local WITHIN = 1.05

local side = tonumber(arg[1] or 8192)
assert(side and side >= 2 and side % 1 == 0, "SIDE must be a whole number of at least 2")

local cases = {}
for i = 2, #arg do
  cases[i - 1] = { name = arg[i], chain = words.edit(arg[i]) }
end
for _, case in ipairs(arg[2] and {} or require "bench.cases.point"(side)) do
  cases[#cases + 1] = case.chain and case or nil
end

local function measure(case)
  local image = lc.noise(case.width or side, case.height or side, case.channels or 3, case.type)
  local result = case.chain(image:compute())
  local launch, outcome = lc.tune(result, { budget = SECONDS / #cases })
  result:free()
  image:free()
  local ratio = outcome.default_ms / outcome.ms
  return {
    case.name, text.figure(outcome.default_ms), text.figure(outcome.ms), text.fixed(ratio, 3),
    text.count(outcome.tried),
    ratio == 1 and "the default" or ("<<<%s, %s>>>"):format(
      launch.grid and jobs.show(launch.grid) or "auto", jobs.show(launch.block)),
    ratio > WITHIN and "MISSED: not within 5%" or "",
  }
end

local rows = { { "chain", "default ms", "tuned ms", "ratio", "tried", "kept", "" } }
for i, case in ipairs(cases) do
  rows[i + 1] = measure(case)
end
print(("%dx%d on %s\n%s"):format(side, side, lc.device(), text.columns(rows, "lrrrrll")))
