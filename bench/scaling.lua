-- tools/with-lucida lua bench/scaling.lua
-- How time grows with the length of a graph and with the pixels, on the current device; and how
-- long NVRTC takes over the longest passes that the planner makes. Exits with 1 past a limit.
local core = require "lucida.core"
local lc = require "lucida"

local MAX_GROWTH = 15 -- how many times longer ten times the work may take
local MAX_COMPILE_SECONDS = 2
local missed = false

local function verdict(ok)
  missed = missed or not ok
  return ok and "ok" or "OVER"
end

local function repeated(image, count, step)
  for i = 1, count do
    image = step(image, i)
  end
  return image
end

-- The best of three runs, so that compiles do not count.
local function to_last_pixel(start, step)
  return function(count)
    local best = math.huge
    for _ = 1, 3 do
      collectgarbage()
      local began = core.now()
      repeated(start(), count, step):pixel(0, 0)
      best = math.min(best, core.now() - began)
    end
    return best * 1000
  end
end

-- Small, so that the graph is timed and not the caches.
local function ramp()
  return (lc.coords(16, 8))
end

local frame = ("\1"):rep(16 * 8)

local growths = {
  { "chain, steps", 10000, to_last_pixel(ramp, function(image)
    return image + 1
  end) },
  { "diamond, levels", 1000, to_last_pixel(ramp, function(image)
    return (image + image:flip("horizontal")) * 0.5
  end) },
  { "lazy sum, frames", 4000, to_last_pixel(ramp, function(sum)
    return sum + lc.from_bytes(frame, 16, 8)
  end) },
  { "point chain, rows of 8192", lc.device() == "cpu" and 200 or 2000, function(rows)
    return lc.noise(8192, rows, 3):compute():greyscale():darken(0.6):time().ms
  end },
}

print(("%-28s %8s %10s %10s %7s"):format("on " .. lc.device(), "n", "ms", "ms at 10n", "growth"))
for _, case in ipairs(growths) do
  local small, large = case[3](case[2]), case[3](10 * case[2])
  print(("%-28s %8d %10.3f %10.3f %6.1fx  %s"):format(case[1], case[2], small, large, large / small,
    verdict(large / small <= MAX_GROWTH)))
end

local function input(channels)
  return lc.noise(301, 200, channels):compute()
end

local function long(channels, operation, argument)
  return repeated(input(channels), 200, function(image)
    return operation(image, argument)
  end)
end

local function around(operation, argument)
  local core_result = operation(repeated(input(3), 12, function(image)
    return image:gamma(1.1)
  end), argument)
  return repeated(core_result, 12, function(image)
    return image:gamma(0.9)
  end)
end

local passes = {
  { "darken", function() return long(1, lc.darken, 0.99) end },
  { "gamma", function() return long(1, lc.gamma, 1.01) end },
  { "pow", function() return long(4, lc.pow, 1.01) end },
  { "sin", function() return long(1, lc.sin) end },
  { "atan2", function() return long(3, lc.atan2, 2) end },
  { "mod", function() return long(1, lc.mod, 7) end },
  { "div", function() return long(1, lc.div, 3) end },
  { "unaligned loads", function()
    return repeated(0, 12, function(sum, i)
      return sum + input(3):crop(i, 0, 200, 200)
    end):cast("u8")
  end },
}
for _, call in ipairs { { "blur", 2 }, { "median", 2 }, { "resize", 170 }, { "rotate", 10 } } do
  passes[#passes + 1] = lc[call[1]] and { "gammas around " .. call[1], function()
    return around(lc[call[1]], call[2])
  end }
end

local card = core.card()
local arch = card and 10 * card.major + card.minor or 90
print(("\n%-28s %8s %10s %10s %7s"):format("longest pass, sm_" .. arch, "lines", "registers",
  "spilled", "seconds"))
for _, case in ipairs(passes) do
  local longest = { source = "" }
  for _, pass in ipairs(case[2]():explain().passes) do
    longest = #pass.source > #longest.source and pass or longest
  end
  local began = core.now() -- also appended to the source, so that the kernel cache cannot have it
  local taken = core.resources(("%s// %.9f\n"):format(longest.source, began), longest.kernel, arch)
  local seconds = core.now() - began
  print(("%-28s %8d %10d %10d %7.2f  %s"):format(case[1], select(2, longest.source:gsub("\n", "")),
    taken.registers, taken.local_bytes, seconds, verdict(seconds <= MAX_COMPILE_SECONDS)))
end
os.exit(missed and 1 or 0)
