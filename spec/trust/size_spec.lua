local lc = require "lucida"
local standin = require "spec.standin.control"
local support = require "spec.support"

-- Runs a script that returns an image, in a new process, for a length `n`. Returns the counters,
-- with the last pixel as `value`.
local function measure(device, n, script)
  local output, status = support.child(([[
    local n = %d
    local image = (function() %s end)()
    local value = image:pixel(image.width - 1, image.height - 1)
    local counters = lc.counters()
    print(value, counters.passes, counters.compiles, counters.bytes_peak)
  ]]):format(n, script), { LUCIDA_DEVICE = device, LUCIDA_CACHE = support.tmpdir() })
  assert(status == 0, output)
  local value, passes, compiles, peak = output:match("(%S+)%s+(%S+)%s+(%S+)%s+(%S+)")
  return { value = tonumber(value), passes = tonumber(passes), compiles = tonumber(compiles),
    peak = tonumber(peak) }
end

local function at_most(limit, value)
  assert(value <= limit, ("%.0f is more than %.0f"):format(value, limit))
end

describe("#slow a large graph:", function()
  support.on_each_device("a chain of 100,000 steps", function(device)
    local got = measure(device, 100000, [[
      lc.configure { memory_limit = 2 ^ 16 }
      local image = lc.new(37, 3, 0, "f32")
      for _ = 1, n do image = image + 1 end
      assert(#image:explain().passes < 40, "the whole chain is still held")
      return image
    ]])
    assert.equal(100000, got.value)
    at_most(100000 / 50, got.passes)
    at_most(8, got.compiles)
  end)

  support.on_each_device("a diamond 100 deep", function(device)
    local got = measure(device, 100, [[
      local image = lc.coords(37, 3)
      for _ = 1, n do image = (image + image:flip("horizontal")) * 0.5 + 1 end
      return image
    ]])
    assert.equal(18 + 100, got.value)
    at_most(20, got.passes)
    at_most(4 * 37 * 3 * 4, got.peak)
  end)

  support.on_each_device("a diamond 100 deep whose paths never meet", function(device)
    local got = measure(device, 100, [[
      local image = lc.coords(n + 8, 3)
      for _ = 1, n do
        local width = image.width - 1
        image = (image:crop(0, 0, width, 3) + image:crop(1, 0, width, 3)) * 0.5
      end
      return image
    ]])
    assert.equal(7 + 50, got.value)
    at_most(100, got.passes)
    at_most(12, got.compiles)
    at_most(8 * 108 * 3 * 4, got.peak)
  end)

  local SUM = [[
    local sum, frames = 0, {}
    for i = 1, n do
      local level = i %% 200
      frames[level] = frames[level] or string.char(level):rep(%d)
      sum = sum + lc.from_bytes(frames[level], #frames[level], 1)
    end
    return sum
  ]]
  local total = 50 * (199 * 200 / 2)

  support.on_each_device("a sum of 10,000 frames, under a memory_limit", function(device)
    local got = measure(device, 10000,
      "lc.configure { memory_limit = 2 ^ 17 }" .. SUM:format(256))
    assert.equal(total, got.value)
    at_most(10000 / 5, got.passes)
    at_most(16, got.compiles)
  end)

  it("a sum of 10,000 frames that come to 1.3 GB, with no limit, on cpu", function()
    local got = measure("cpu", 10000, SUM:format(131072))
    assert.equal(total, got.value)
    at_most(10000 / 5, got.passes)
    at_most(600e6, got.peak)
  end)
end)

describe("memory", function()
  it("in Lua's heap stays small in a loop that makes only images on cpu", function()
    local output = support.child([[
      pcall(collectgarbage, "incremental")
      local image, before, most = lc.new(1, 1), collectgarbage("count"), 0
      for _ = 1, 200000 do
        image:invert()
        most = math.max(most, collectgarbage("count"))
      end
      io.write(most / before)
    ]], { LUCIDA_DEVICE = "cpu" })
    at_most(10, assert(tonumber(output), output))
  end)

  support.on_each_device("grows with the pixels, and passes do not", function(device)
    local script = "return lc.noise(1000, n, 3):compute():greyscale():darken(0.6):compute()"
    local small, large = measure(device, 10, script), measure(device, 100, script)
    assert.equal(small.passes, large.passes)
    at_most(10 * small.peak, large.peak)
  end)

  local function refused(action, text)
    local peak, calls = lc.counters().bytes_peak, standin and standin.counts().cuMemAlloc_v2
    support.fails(action, "memory", text)
    assert.equal(peak, lc.counters().bytes_peak)
    assert.equal(calls, standin and standin.counts().cuMemAlloc_v2)
  end

  support.on_each_device("that the device lacks is refused before allocating", function()
    for _, side in ipairs { 2 ^ 20, 2 ^ 24 } do
      local image = lc.noise(side, side, 4, "f32")
      refused(function() image:compute() end, "do not fit")
      refused(function() image:bytes() end, "do not fit")
      refused(function() image:to_table() end, "do not fit")
      assert.equal(16, #image:crop(side - 1, side - 1, 1, 1):bytes())
    end
  end)

  support.on_each_device("past memory_limit is refused before allocating", function()
    finally(function()
      lc.configure { memory_limit = false }
    end)
    collectgarbage()
    lc.configure { memory_limit = lc.counters().bytes_live + 2 ^ 20 }
    refused(function() lc.new(2 ^ 15, 2 ^ 14):compute() end, "memory_limit")
    assert.equal(7, lc.new(100, 100, 7):pixel(99, 99))
  end)
end)

-- The expected rows come from a crop of lazy noise on the CPU, which computes only those rows.
local function check_last_rows(width, height)
  local function rows(image, count)
    return image:crop(0, image.height - count, image.width, count)
  end
  local function check(name, image, expected)
    assert(rows(image:compute(), 1):bytes() == rows(expected, 1):bytes(), name .. " is wrong")
    image:free()
  end
  local whole
  support.using("cpu", function()
    whole = lc.noise(width, height, 3)
  end)
  local big, strip = lc.noise(width, height, 3):compute(), rows(whole, 16):compute()
  assert.same({ strip:pixel(width - 1, 15) }, { big:pixel(width - 1, height - 1) })
  for _, call in ipairs { { "invert" }, { "flip", "horizontal" }, { "pad", 3, 1, 2, 0 },
    { "blur", 1 }, { "box_blur", 6 }, { "median", 1 }, { "sobel" } } do
    local operation = lc[call[1]]
    if operation then
      check(call[1], operation(big, call[2], call[3], call[4], call[5]),
        operation(strip, call[2], call[3], call[4], call[5]))
    end
  end
  check("flip", big:flip("vertical"), whole:crop(0, 0, width, 1))
  check("split", big:split_rows { stacked = true }, strip)
  if lc.transpose then
    check("transpose", big:transpose(), whole:crop(width - 1, 0, 1, height):transpose())
  end
  big:free()
  lc.trim()
end

describe("the last row", function()
  it("of a small image is right on cpu", function()
    support.using("cpu", function()
      check_last_rows(101, 70)
    end)
  end)

  local name = "of an image over 4 GiB, with over 65,535 rows, is right"
  if standin or not support.gpu or lc.devices()[2].memory < 30e9 then
    pending(name .. " (needs a real GPU with 30 GB)")
  else
    support.on_gpu(name, function()
      check_last_rows(21001, 70000)
    end)
  end
end)
