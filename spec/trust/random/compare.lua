-- Runs a pipeline in each way, and turns a disagreement into a short script that repeats it.
local lc = require "lucida"
local pipeline = require "spec.trust.random.pipeline"
local support = require "spec.support"

local compare = {}

local function run(steps, device, fuse)
  local before, image, bytes = lc.configure().fuse, nil, nil
  lc.configure { fuse = fuse }
  local ok, failure = pcall(support.using, device, function()
    local lazy, launch = pipeline.build(steps)
    image = lazy
    bytes = image:compute(launch):bytes()
  end)
  lc.configure { fuse = before }
  return { image = image, bytes = bytes, failure = not ok and failure:match("[^\n]*") or nil }
end

local function difference(expected, got)
  local image, at, count = expected.image, nil, 0
  if #expected.bytes ~= #got.bytes then
    return ("it is %s, not %s"):format(tostring(got.image), tostring(image))
  end
  local size = math.floor(#got.bytes / (image.width * image.height))
  for i = 0, image.width * image.height - 1 do
    local first, last = i * size + 1, i * size + size
    if expected.bytes:sub(first, last) ~= got.bytes:sub(first, last) then
      at, count = at or i, count + 1
    end
  end
  local x, y = at % image.width, math.floor(at / image.width)
  return ("%d pixels of %s differ, first (%d, %d): %s, not %s"):format(count, tostring(image), x, y,
    table.concat({ got.image:pixel(x, y) }, " "), table.concat({ image:pixel(x, y) }, " "))
end

-- Nil if all ways agree; else the kind of fault, and a sentence. `gpu` is a device, or nil.
function compare.fault(steps, gpu)
  local expected = run(steps, "cpu", false)
  if expected.failure then
    return expected.image and "cpu step by step raises" or "it cannot be built", expected.failure
  end
  for _, device in ipairs { "cpu", gpu } do
    local got = run(steps, device, true)
    if got.failure then
      return device .. " fused raises", got.failure
    elseif got.bytes ~= expected.bytes then
      return device .. " fused differs from cpu step by step", difference(expected, got)
    end
  end
end

local function prefix(steps, count)
  local copy = { launch = steps.launch }
  for i = 1, count do
    copy[i] = steps[i]
  end
  return copy
end

-- Drops the last steps, then each other step, then the launch, while the fault stays.
function compare.shrink(steps, still_fails)
  local function try(candidate)
    local fails = still_fails(candidate)
    steps = fails and candidate or steps
    return fails
  end
  for count = 1, #steps - 1 do
    if try(prefix(steps, count)) then
      break
    end
  end
  for i = #steps - 1, 2, -1 do
    local candidate, result = prefix(steps, #steps), steps[i].result
    candidate[i] = { names = { result }, result = result, text = steps[i - 1].result }
    try(candidate)
  end
  if steps.launch then
    local candidate = prefix(steps, #steps)
    candidate.launch = nil
    try(candidate)
  end
  return steps
end

local SCRIPT = [[
local input = (function()
%send)()
local lc = require "lucida"
local function run(pipeline, device, fuse)
  lc.use(device)
  lc.configure { fuse = fuse }
  return lc.compute(pipeline()):bytes()
end

local function pipeline()
%send
local expected = run(pipeline, "cpu", false)
assert(run(pipeline, "cpu", true) == expected, "cpu fused differs")
]]

-- A script that needs only lucida, and raises if the ways disagree.
function compare.script(steps, gpu)
  local folder = debug.getinfo(1, "S").source:match("^@(.*)/")
  local input = support.read(folder .. "/input.lua"):gsub("%-%-[^\n]*\n", ""):gsub("\n\n", "\n")
  return SCRIPT:format(input, pipeline.text(steps))
    .. (gpu and ('assert(run(pipeline, %q, true) == expected, "cuda differs")\n'):format(gpu) or "")
end

-- Nil if all ways agree; else a sentence, and the script of the shrunk pipeline.
function compare.check(steps, gpu)
  local kind, detail = compare.fault(steps, gpu)
  if not kind then
    return nil
  elseif not detail:find("restart the process", 1, true) then
    steps = compare.shrink(steps, function(candidate)
      local found, said = compare.fault(candidate, gpu)
      detail = found == kind and said or detail
      return found == kind
    end)
  end
  return kind .. ": " .. detail, compare.script(steps, gpu)
end

return compare
