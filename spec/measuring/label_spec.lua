local define = require "spec.measuring.objects"
local lc = require "lucida"
local support = require "spec.support"

-- The sizes straddle a word of 32 pixels, a GPU's tile, a CPU's band and a group of 1024 words.
local SIZES = { { 1, 1 }, { 1, 70 }, { 300, 1 }, { 31, 33 }, { 33, 65 }, { 64, 3 }, { 545, 70 } }

local PATTERNS = {
  empty = function() return false end,
  full = function() return true end,
  chessboard = function(x, y) return (x + y) % 2 == 0 end,
  ["a snake along the rows"] = function(x, y, w)
    return y % 2 == 1 or x == (y % 4 == 0 and 1 or w)
  end,
  ["a comb, joined at the bottom"] = function(x, y, _, h) return x % 2 == 1 or y == h end,
  ["rising diagonals"] = function(x, y) return (x + y) % 3 == 0 end,
  ["falling diagonals"] = function(x, y) return (x - y) % 3 == 0 end,
}

local function check_labels(mask, what)
  local image = lc.from_table(mask)
  for _, connectivity in ipairs { 4, 8 } do
    local expected, expected_count = define.label(mask, connectivity)
    local labels, count = image:label { connectivity = connectivity }
    assert.equal(expected_count, count, what)
    define.check(labels, expected, what .. ", connectivity " .. connectivity)
  end
end

describe("label", function()
  support.on_each_device("numbers objects in the order of their first pixels", function()
    local random = support.random(1)
    for _, size in ipairs(SIZES) do
      for _, percent in ipairs { 41, 60 } do -- where objects start to span the image
        check_labels(define.noise(size[1], size[2], percent, random), table.concat(size, "x"))
      end
    end
    check_labels(define.noise(2, 4200, 75, random), "several of the CPU's bands")
    check_labels(define.noise(4130, 34, 50, random), "bands of long rows")
  end)

  support.on_each_device("follows objects that wind through many tiles", function()
    for name, is_set in pairs(PATTERNS) do
      local w, h = 289, 67
      check_labels(define.rows(w, h, function(x, y) return is_set(x, y, w, h) and 1 or 0 end), name)
    end
  end)

  support.on_each_device("takes any value but 0 as part of an object, with 8 neighbours", function()
    local mask = lc.from_table({ { -1 / math.huge, 0 / 0, 0, 0 }, { 1e-40, 0, 0, -3 } }, "f32")
    local labels, count = mask:label()
    assert.same({ { { 0, 1, 0, 0 }, { 1, 0, 0, 2 } }, 2, "i32" },
      { labels:to_table(), count, labels.type })
  end)

  support.on_each_device("fuses with the chains before and after it", function()
    local image = lc.from_table(define.noise(70, 9, 100, support.random(2)))
    local expected = define.label(image:flip("horizontal"):gt(150):to_table(), 8)
    local before = lc.counters().passes
    local third = image:flip("horizontal"):gt(150):label():eq(3)
    define.check(third, define.map(expected, function(v) return v == 3 and 255 or 0 end), "third")
    assert.equal(2, lc.counters().passes - before)
  end)

  it("#slow takes sides of 2^24", function()
    support.using("cpu", function()
      local side = 2 ^ 24
      for _, size in ipairs { { side, 1 }, { 1, side } } do
        local x, y = lc.coords(size[1], size[2])
        local labels, count = (size[1] > 1 and x or y):ne(1000):label()
        assert.same({ 2, 2 }, { count, (labels:pixel(size[1] - 1, size[2] - 1)) })
        labels:free()
      end
    end)
  end)

  it("refuses what it cannot label", function()
    support.fails(function() lc.new(2, 2, { 1, 2, 3 }):label() end, "mask", "one channel", "3")
    support.fails(function() lc.new(2, 2):label { connectivity = 6 } end, "4 or 8", "6")
    support.fails(function() lc.new(2 ^ 17, 2 ^ 16):label() end, "131072x65536", "2^33")
    lc.configure { memory_limit = support.live_bytes() + 1e6 }
    local ok, message = pcall(lc.label, lc.new(4000, 4000, 1))
    lc.configure { memory_limit = false }
    assert.is_false(ok)
    assert.matches("label: .*memory_limit", message)
  end)
end)

describe("hysteresis", function()
  support.on_each_device("keeps the objects that have a strong pixel", function()
    local random = support.random(3)
    local cases = { { 150, 254, 8 }, { 110.5, 250.5, 4 }, { -5, 300, 8 }, { -5, -1, 4 } }
    for _, size in ipairs(SIZES) do
      local rows = define.noise(size[1], size[2], 100, random)
      for _, case in ipairs(cases) do
        local low, high, connectivity = case[1], case[2], case[3]
        define.check(lc.from_table(rows):hysteresis(low, high, { connectivity = connectivity }),
          define.hysteresis(rows, low, high, connectivity), table.concat(case, " "))
      end
    end
  end)

  support.on_each_device("carries one strong pixel back along a whole snake", function()
    local w, h = 4100, 35
    local rows = define.rows(w, h, function(x, y)
      return PATTERNS["a snake along the rows"](x, y, w) and (x + y == w + h and 2 or 1) or 0
    end)
    define.check(lc.from_table(rows):hysteresis(0, 1),
      define.map(rows, function(v) return v > 0 and 255 or 0 end), "snake")
  end)

  support.on_each_device("compares floats, and fuses with what follows", function()
    local image = lc.from_table({ { 0.3, 0.9, 0 / 0, 0.3, 0.25, 0.5, 0.25, 0.6 } }, "f32")
    assert.same({ { 0, 0, 255, 255, 255, 255, 255, 0 } },
      image:hysteresis(0.25, 0.5):invert():to_table())
  end)

  it("refuses levels in the wrong order", function()
    support.fails(function() lc.new(2, 2):hysteresis(9, 3) end, "low must be at most high")
  end)
end)

describe("fill_holes and remove_small", function()
  support.on_each_device("agree with their definitions", function()
    local random = support.random(4)
    for _, size in ipairs(SIZES) do
      local mask = define.noise(size[1], size[2], 38, random)
      local image, what = lc.from_table(mask), table.concat(size, "x")
      define.check(image:fill_holes(), define.fill_holes(mask), what)
      for _, area in ipairs { 0, 2, 40 } do
        define.check(image:remove_small(area), define.remove_small(mask, area), what)
      end
    end
  end)

  it("keep the mask's type and white, and name themselves in errors", function()
    local kept = lc.from_table({ { 0.5, 0, 2, 3 } }, "f32"):remove_small(2)
    assert.same({ { { 0, 0, 2, 3 } }, "f32", 1 }, { kept:to_table(), kept.type, kept.white })
    support.fails(function() lc.new(2, 2, { 1, 2 }):fill_holes() end, "fill_holes: ", "one channel")
    support.fails(function() lc.new(2, 2):remove_small(-1) end, "remove_small: ", "area")
  end)
end)
