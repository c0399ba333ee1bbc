local define = require "spec.measuring.objects"
local lc = require "lucida"
local support = require "spec.support"

local NAN, INFINITY = 0 / 0, math.huge

-- One channel of f32 figures, as text so that NaN equals NaN.
local function figures(region)
  local texts = {}
  for i, name in ipairs { "sum", "mean", "min", "max" } do
    local value = region[name][1]
    texts[i] = value ~= value and "nan" or ("%.17g"):format(value)
  end
  return table.concat(texts, " ")
end

describe("regions", function()
  support.on_each_device("measures the shapes of objects", function()
    local random = support.random(5)
    for _, size in ipairs { { 1, 1 }, { 1, 300 }, { 515, 1 }, { 530, 131 } } do
      local labels = define.label(define.noise(size[1], size[2], 42, random), 8)
      assert.same(define.regions(labels), lc.from_table(labels, "i32"):regions())
    end
  end)

  -- The floats are multiples of 2^-8, so the definition's sums are exact too.
  for _, case in ipairs {
    { "u8", 3, function(random) return random(0, 255) end },
    { "u16", 1, function(random) return random(60000, 65535) end },
    { "i32", 2, function(random) return random(-1, 1) * random(2 ^ 30, 2 ^ 31 - 2) end },
    { "f32", 4, function(random) return random(-2 ^ 20, 2 ^ 20) / 2 ^ random(0, 8) end },
  } do
    support.on_each_device("measures " .. case[1] .. " samples, with more labels than a tile's "
      .. "table holds", function()
      local random = support.random(6)
      local labels = define.rows(131, 130, function(x, y)
        return y > 12 and random(-1, 1) or (x + 131 * y) % 600 + 1
      end)
      local image = define.map(labels, function()
        return define.rows(case[2], 1, function() return case[3](random) end)[1]
      end)
      assert.same(define.regions(labels, image),
        lc.from_table(labels, "i32"):regions(lc.from_table(image, case[1])))
    end)
  end

  -- The CPU adds these up by columns, and goes back to rows at the stripes.
  support.on_each_device("measures short runs between rows of long ones", function()
    local random = support.random(7)
    local labels = define.rows(600, 135, function(x, y)
      if y % 50 > 45 then return y end
      return (x + y) % 2 == 0 and 1 + math.floor(x / 7) + 512 * math.floor(y / 60) or random(-1, 0)
    end)
    local image = define.map(labels, function() return { random(0, 65535), random(0, 9) } end)
    local expected = define.regions(labels, image)
    local regions = lc.from_table(labels, "i32"):regions(lc.from_table(image, "u16"))
    for label, region in ipairs(regions) do
      if region.area > 0 or expected[label] then assert.same(expected[label], region) end
    end
  end)

  -- A card sends back only as many bytes of each total as the size and the type can fill.
  support.on_each_device("keeps the greatest totals that a size allows", function()
    for _, size in ipairs { { 128, 1 }, { 1, 129 }, { 256, 1 }, { 2, 257 }, { 17, 1 } } do
      local w, h = size[1], size[2]
      for type, value in pairs { u8 = 255, u16 = 65535, i32 = -2 ^ 31 + 65535 } do
        local regions = lc.new(w, h, 2, "i32"):regions(lc.new(w, h, value, type))
        assert.same({ area = w * h, x = 0, y = 0, width = w, height = h,
          centroid = { (w - 1) / 2, (h - 1) / 2 }, sum = { w * h * value }, mean = { value },
          min = { value }, max = { value } }, regions[2])
        assert.equal("0 nan nan nan", figures(regions[1]))
      end
    end
  end)

  support.on_each_device("sums floats without rounding, at each object's own scale", function()
    local samples = { 2 ^ 100, 2 ^ 70, -2 ^ 100, 2 ^ -149, 2 ^ -126, 1, NAN, 2, INFINITY, -INFINITY,
      INFINITY, NAN }
    local labels = lc.from_table({ { 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6 } }, "i32")
    local tiny = 2 ^ -149 + 2 ^ -126
    local expected = {
      { 2 ^ 70, 2 ^ 70 / 3, -2 ^ 100, 2 ^ 100 }, { tiny, tiny / 2, 2 ^ -149, 2 ^ -126 },
      { NAN, NAN, 1, 1 }, { INFINITY, INFINITY, 2, INFINITY }, { NAN, NAN, -INFINITY, INFINITY },
      { NAN, NAN, NAN, NAN },
    }
    local regions = labels:regions(lc.from_table({ samples }, "f32"))
    for i, e in ipairs(expected) do
      assert.equal(figures { sum = { e[1] }, mean = { e[2] }, min = { e[3] }, max = { e[4] } },
        figures(regions[i]))
    end
  end)

  support.on_each_device("gives a label that no pixel has an area of 0", function()
    local regions = lc.from_table { { 0, 3, 1 } }:regions(lc.from_table({ { 9, 8, 7 } }, "f32"))
    local absent = regions[2]
    assert.same({ 3, 0, 0, 0, 0, 0 },
      { #regions, absent.area, absent.x, absent.y, absent.width, absent.height })
    assert.equal("0 nan nan nan", figures(absent))
    assert.is_true(absent.centroid[1] ~= absent.centroid[1])
    assert.equal("8 8 8 8", figures(regions[3]))
    assert.same({}, lc.from_table({ { 0, -7 } }, "i32"):regions())
  end)

  it("refuses what it cannot measure", function()
    support.fails(function() lc.new(2, 2, 1, "f32"):regions() end, "labels", "f32")
    support.fails(function() lc.new(2, 2, { 1, 1 }):regions() end, "labels", "one channel")
    support.fails(function() lc.new(2, 2):regions(lc.new(3, 2)) end, "3x2", "2x2")
    support.fails(function() lc.new(1, 1, 2 ^ 31 - 1, "i32"):regions() end, "2147483647",
      "16777216")
    lc.configure { memory_limit = support.live_bytes() + 1e7 }
    local ok, message = pcall(lc.regions, lc.new(1, 1, 1e5, "i32"))
    lc.configure { memory_limit = false }
    assert.is_false(ok)
    assert.matches("100000 labels .* memory_limit", message)
  end)
end)
