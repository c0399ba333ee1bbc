-- Masked statistics, histograms in bins, percentiles and Otsu's level.
local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

local NAN, HUGE = reference.nan, math.huge

-- The samples of channel c where a mask is not 0, in reading order, and the {x, y} of each.
local function samples(picture, c, mask)
  local list, places = {}, {}
  for y, row in ipairs(picture) do
    for x, pixel in ipairs(row) do
      if not mask or mask[y][x][1] ~= 0 then
        list[#list + 1], places[#list + 1] = pixel[c], { x - 1, y - 1 }
      end
    end
  end
  return list, places
end

-- Noise of both signs in which values repeat, so that the first of several must be found.
local function coarse(width, height, channels, type)
  local step = ({ u8 = 8, u16 = 2048, i32 = 2 ^ 27, f32 = 1 / 32 })[type]
  return reference.map_samples(reference.noise(width, height, channels, type), type, function(v)
    return math.floor(v / step) * step - (type == "f32" and 0.5 or 0)
  end)
end

-- Two thirds of it are set, to values that a narrower type would lose.
local function mask_for(picture, type)
  local random, set = support.random(5), ({ u8 = 2, u16 = 256, i32 = -65536, f32 = 0.25 })[type]
  return reference.picture(picture.width, picture.height, 1, type, function()
    return random(0, 2) > 0 and set or 0
  end)
end

local function row_of(values, type)
  return lc.from_table({ values }, type or "f32")
end

local function is_nan(value)
  return value ~= value
end

describe("stats", function()
  local function check(picture, mask)
    local stats = reference.image(picture):stats { mask = mask and reference.image(mask) }
    assert.equal(picture.channels, #stats)
    for c, got in ipairs(stats) do
      local list, places = samples(picture, c, mask)
      local least, greatest, sum, squares = 1, 1, 0.0, 0.0
      for i, v in ipairs(list) do
        least, greatest = v < list[least] and i or least, v > list[greatest] and i or greatest
        sum = sum + v
      end
      for _, v in ipairs(list) do
        squares = squares + (v - sum / #list) ^ 2
      end
      assert.near((squares / #list) ^ 0.5, got.stddev, got.stddev * 1e-9)
      assert.same({ count = #list, sum = sum, mean = sum / #list, stddev = got.stddev,
        min = list[least], min_at = places[least], max = list[greatest], max_at = places[greatest],
      }, got)
    end
  end

  trial.each("says where the first extremes are", trial.layouts, 3, function(layout)
    for _, size in ipairs { { 77, 9 }, { 1, 700 }, { 1, 1 } } do
      check(coarse(size[1], size[2], layout[1], layout[2]))
    end
  end)

  trial.each("takes only what a mask marks", trial.layouts, 4, function(layout)
    local picture = coarse(77, 9, layout[1], layout[2])
    check(picture, mask_for(picture, reference.types[layout[1]]))
  end)

  trial.on_cpu("reads stored grey bytes, whole or through a view", function()
    local picture = coarse(333, 130, 1, "u8")
    local mask = mask_for(picture, "u8")
    check(picture, mask)
    local image, marked = reference.image(picture):compute(), reference.image(mask):compute()
    for _, view in ipairs {
      function(whole) return whole:crop(5, 7, 301, 99) end,
      function(whole) return whole:flip("vertical") end,
      function(whole) return whole:flip("horizontal") end,
    } do
      assert.same(view(image):cast("u16"):stats { mask = view(marked) },
        view(image):stats { mask = view(marked) })
    end
    local white = lc.new(70001, 2, 255):compute():stats()[1]
    assert.same({ 255, 0, { 0, 0 } }, { white.mean, white.stddev, white.min_at })
  end)

  trial.each("finds lone extremes far into an image", reference.types, 2, function(type)
    local x, y = lc.coords(1500, 900)
    local function spot(at_x, at_y) return lc.minimum(x:eq(at_x), y:eq(at_y)) / 255 end
    local image = 9 + spot(1499, 700) + spot(3, 701) - spot(1037, 555) - spot(1038, 555)
    local stats = image:cast(type):compute():stats()[1]
    assert.same({ { 1037, 555 }, { 1499, 700 }, 9 }, { stats.min_at, stats.max_at, stats.mean })
  end)

  support.on_each_device("has no figures for an empty mask", function()
    local stats = lc.noise(9, 5):compute():stats({ mask = lc.new(9, 5, 0):compute() })[1]
    assert.same({ 0, 0 }, { stats.count, stats.sum, stats.min_at, stats.max_at })
    for _, name in ipairs { "min", "max", "mean", "stddev" } do
      assert.is_true(is_nan(stats[name]), name)
    end
  end)

  support.on_each_device("is not disturbed by what a mask hides", function()
    local image = row_of { 1e30, NAN, 2 ^ 23, HUGE, 2 ^ 23 + 2, -HUGE }
    local stats = image:stats({ mask = row_of { 0, 0, NAN, 0, -1, 0 } })[1]
    assert.same({ 2, 2 ^ 23 + 1, 1 }, { stats.count, stats.mean, stats.stddev })
  end)

  support.on_each_device("places infinities, and not NaN", function()
    local stats = row_of({ NAN, 1, HUGE, -HUGE, HUGE }):stats()[1]
    assert.same({ -HUGE, { 3, 0 }, HUGE, { 2, 0 } },
      { stats.min, stats.min_at, stats.max, stats.max_at })
    assert.is_nil(row_of({ NAN, NAN }):stats()[1].max_at)
  end)

  support.on_each_device("computes the image and its mask in one pass", function()
    local image, before = lc.noise(40, 9, 4):compute(), lc.counters().passes
    local bright = image:split_channels():gt(127)
    assert.is_true(image:invert():stats({ mask = bright })[1].max <= 127)
    assert.equal(before + 1, lc.counters().passes)
  end)

  support.on_gpu("rounds sums of floats as the CPU does", function(gpu)
    for _, layout in ipairs { { 1301, 900, 1 }, { 301, 7, 3 } } do
      local image = ((lc.noise(layout[1], layout[2], layout[3], "f32") - 0.5) ^ 9):compute()
      assert.same(image:to("cpu"):stats(), image:to(gpu):stats())
    end
  end)
end)

describe("histogram", function()
  local RANGES = { u8 = { 10, 206 }, u16 = { 0.5, 49000 }, i32 = { -2 ^ 30, 2 ^ 31 },
    f32 = { -0.25, 0.1875 } }

  trial.each("counts in bins, under a mask", trial.layouts, 4, function(layout)
    local picture, range = coarse(77, 9, layout[1], layout[2]), RANGES[layout[2]]
    local mask = mask_for(picture, "u8")
    for _, bins in ipairs { 1, 7, 49 } do
      local got = reference.image(picture):histogram { bins = bins, range = range,
        mask = reference.image(mask) }
      for c = 1, picture.channels do
        local wanted = {}
        for i = 1, bins do
          wanted[i] = 0
        end
        for _, v in ipairs((samples(picture, c, mask))) do
          if v >= range[1] and v <= range[2] then
            local bin = math.floor((v - range[1]) * bins / (range[2] - range[1]))
            wanted[math.min(bin + 1, bins)] = wanted[math.min(bin + 1, bins)] + 1
          end
        end
        assert.same(wanted, got[c])
      end
    end
  end)

  support.on_each_device("has up to 65536 bins", function()
    local counts = lc.merge_channels(lc.coords(300, 200)):cast("i32")
      :histogram { bins = 65536, range = { -65236, 300 } }
    assert.same({ 0, 200, 200, 300, 0 },
      { counts[1][65236], counts[1][65237], counts[1][65536], counts[2][65436], counts[2][65437] })
  end)

  trial.on_cpu("chooses a range, and returns it", function()
    local function both(image, bins) return { image:histogram { bins = bins } } end
    assert.same({ { { 2, 1 } }, { 0, 256 } }, both(row_of({ 0, 127, 128 }, "u8"), 2))
    assert.same({ { { 1, 2 } }, { -1, 3 } }, both(row_of { NAN, -1, 1, 3 }, 2))
    assert.same({ { { 0, 1, 0 } }, { 6.5, 7.5 } }, both(row_of({ 7 }, "i32"), 3))
    assert.same({ { { 0 } }, { 0, 1 } }, both(row_of { NAN }, 1))
    assert.same({ { 1 } }, both(row_of { 3e38 }, 1)[1])
    local extremes = row_of { -HUGE, NAN, 0, HUGE }
    assert.same({ { 1 } }, (extremes:histogram { bins = 1, range = { 0, 1 } }))
    assert.equal(1, select("#", row_of({ 7 }, "u8"):histogram()))
  end)
end)

describe("percentile", function()
  local PERCENTS = { 50, 0, 1, 7, 25, 33.3, 50.1, 75, 99, 100 }

  local function check(picture, mask)
    local got = reference.image(picture)
      :percentile(PERCENTS, { mask = mask and reference.image(mask) })
    assert.equal(picture.channels, #got)
    for c = 1, picture.channels do
      local list, wanted = samples(picture, c, mask), {}
      table.sort(list)
      for i, percent in ipairs(PERCENTS) do
        wanted[i] = list[math.max(math.ceil(#list * (percent / 100)), 1)]
      end
      assert.same(wanted, got[c])
    end
  end

  trial.each("picks from the sorted samples", trial.layouts, 4, function(layout)
    check(reference.noise(77, 9, layout[1], layout[2]))
    check(reference.noise(1, 1, layout[1], layout[2]))
    local picture = coarse(50, 4, layout[1], layout[2])
    check(picture, mask_for(picture, "u8"))
  end)

  trial.each("tells apart samples one bit apart", { "i32", "f32" }, 2, function(type)
    check(reference.picture(70, 31, 1, type, function(x, y)
      return (x * 31 + y) * 7 % 2170 - (type == "i32" and 2 ^ 31 or 2 ^ 24)
    end))
  end)

  support.on_each_device("leaves out NaN, and keeps infinities", function()
    local image = row_of { NAN, HUGE, 2, NAN, -HUGE }
    assert.same({ { -HUGE, 2, HUGE } }, image:percentile { 0, 50, 100 })
    assert.is_true(is_nan(row_of({ NAN }):percentile(50)[1][1]))
  end)

  trial.on_cpu("is NaN for an empty mask", function()
    assert.is_true(is_nan(lc.noise(3, 3):percentile(50, { mask = lc.new(3, 3, 0) })[1][1]))
  end)
end)

describe("otsu", function()
  -- The level that leaves the least variance within the two sides.
  local function level_of(list)
    local function spread(is_wanted)
      local count, sum, squares = 0, 0.0, 0.0
      for _, v in ipairs(list) do
        if is_wanted(v) then
          count, sum, squares = count + 1, sum + v, squares + v ^ 2
        end
      end
      return squares - sum ^ 2 / math.max(count, 1)
    end
    local best, least = nil, HUGE
    for _, t in ipairs(list) do
      local within = spread(function(v) return v <= t end) + spread(function(v) return v > t end)
      if within < least then
        best, least = t, within
      end
    end
    return best
  end

  trial.each("splits dark from bright", { "u8", "u16" }, 2, function(type)
    local picture = reference.map_samples(reference.noise(23, 11, 1, type), type, function(v)
      return v ^ 2 / reference.white[type]
    end)
    local image, mask = reference.image(picture), mask_for(picture, "u8")
    local level = level_of((samples(picture, 1)))
    assert.equal(level, image:otsu())
    assert.equal(level_of((samples(picture, 1, mask))), image:otsu { mask = reference.image(mask) })
    assert.equal(image:threshold(level):bytes(), image:threshold("otsu"):bytes())
  end)

  trial.on_cpu("gives the lowest of equal levels, and a flat image's own", function()
    assert.same({ 10, 7 }, { row_of({ 200, 10 }, "u8"):otsu(), lc.new(3, 2, 7):otsu() })
    assert.same({ { 0, 0 } }, lc.new(2, 1, 7):threshold("otsu"):to_table())
  end)

  trial.on_cpu("leaves alpha alone", function()
    assert.same({ { { 255, 1 }, { 0, 2 } } },
      lc.from_table({ { { 90, 1 }, { 80, 2 } } }):threshold("otsu"):to_table())
  end)
end)

it("the levels refuse bad arguments", function()
  cases.refused {
    ["grey:stats{mask = rgb}"] = "mask has 3 channels, and must have 1",
    ["rgb:histogram{mask = lc.noise(3, 4)}"] = "mask is 3x4 and the image 4x3",
    ["(grey / 2):histogram()"] = "unless bins is given",
    ["grey:histogram{bins = 65537}"] = "bins must be",
    ["grey:histogram{range = {0, 1}}"] = "range needs bins",
    ["grey:histogram{bins = 2, range = {1}}"] = "must be {low, high}",
    ["grey:histogram{bins = 2, range = {1, 1}}"] = "must rise",
    ["grey:histogram{bins = 2, range = {-1e308, 1e308}}"] = "must rise by a finite amount",
    ["((grey + 1) / 0):histogram{bins = 2}"] = "infinite sample, so it needs a range",
    ["grey:percentile{50, 101}"] = "percents[2] must be",
    ["grey:percentile{('2'):rep(1025):byte(1, -1)}"] = "at most 1024",
    ["rgb:otsu()"] = "3 channels of colour",
    ["rgba:threshold('otsu')"] = "3 channels of colour",
    ["(grey / 2):otsu()"] = "must be u8 or u16",
    ["grey:otsu{mask = grey * 0}"] = "mask is 0 everywhere",
  }
end)
