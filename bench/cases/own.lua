-- Filters that a user writes with `at`, against hand-written and compiled ones.
local filters = require "bench.own_filters"
local target = require "bench.target"
local work = require "bench.work"

local BUILT_IN = "built-in sobel"

local function mask(img)
  return img:gt(127):compute()
end

return function(side, on_cpu)
  local near_built_in = target.costs(1.25, BUILT_IN, "the built-in sobel")
  local one_pass, quick_start = target.passes(1), target.first_call(2)
  local function targets(...)
    return { one_pass, quick_start, ... }
  end
  ---@type bench.Topic
  local topic = {
    title = ("Filters written with `at`%s, at %d×%d"):format(on_cpu and ", on the CPU" or "", side,
      side),
    columns = on_cpu and { "passes" } or { "of_copy", "passes", "first_call" },
    peers = on_cpu and { "opencv" } or { "npp", "torch_compile" },
    { name = BUILT_IN, chain = work.method("sobel") },
    { name = "Sobel", chain = filters.sobel, job = "sobel", targets = targets(near_built_in) },
    { name = "Sobel, odd width", chain = filters.sobel, width = side - 1 },
    { name = "Sobel, RGB", chain = filters.sobel, channels = 3 },
    { name = "Sobel, f32", chain = filters.sobel, type = "f32" },
    { name = "Life", chain = filters.life, prepare = mask, targets = targets(near_built_in) },
    { name = "Harris, f32", chain = filters.harris, type = "f32", job = "harris",
      targets = targets(target.of_copy(0.55), target.times(2, "torch_compile")) },
    { name = "Harris, u8", chain = filters.harris },
    { name = "bilateral 5x5", chain = filters.bilateral(2), job = "bilateral5",
      targets = targets(target.times(1, "npp")) },
    { name = "bilateral 7x7", chain = filters.bilateral(3), job = "bilateral7" },
    { name = "bilateral 9x9", chain = filters.bilateral(4), job = "bilateral9",
      targets = targets(target.times(1, "npp")) },
    { name = "bilateral 5x5, f32", chain = filters.bilateral(2), type = "f32" },
    { name = "Kuwahara 5x5", chain = filters.kuwahara(2) },
    { name = "Kuwahara 7x7", chain = filters.kuwahara(3), targets = targets() },
  }
  for _, radius in ipairs(on_cpu and { 2, 4 } or {}) do -- the same taps as OpenCV's
    local across = 2 * radius + 1
    topic[#topic + 1] = { name = ("bilateral %dx%d, round"):format(across, across),
      chain = filters.bilateral(radius, true), job = "bilateral" .. across, targets = {} }
  end
  for _, case in ipairs(topic) do
    case.channels = case.channels or 1
    if on_cpu then -- each may take 1.5 times as long as OpenCV's built-in
      case.targets = case.job and case.targets and { target.times(0.67, "opencv") }
    end
  end
  return topic
end
