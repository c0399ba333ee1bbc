-- Costly functions of one u8 sample are looked up in tables. Their results must have the bytes that
-- the same operations give for a stored u16 copy of the image, for which no table is made.
local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

-- Has every level in each channel, and rows that end in part of a vector.
local function every_level(channels)
  return reference.image(reference.picture(131, 3, channels, "u8", function(x, y, c)
    return (x + 131 * y) * (2 * c - 1) % 256
  end))
end

-- How many tables the kernel of a one-pass chain has.
local function tables_of(image)
  local passes = image:explain().passes
  assert.equal(1, #passes)
  return select(2, passes[1].source:gsub("__device__ Curve<", ""))
end

local function widened(image)
  return image:to("cpu"):cast("u16"):compute()
end

local function check(chain, image, tables)
  local result = chain(image)
  assert.equal(tables, tables_of(result))
  cases.same_bytes(chain(widened(image)):bytes(), result:bytes())
end

describe("tables of 256", function()
  support.on_each_device("give gamma's definition, and follow its numbers", function()
    local image = every_level(3)
    local picture = image:to_table()
    image:gamma(1):compute()
    local compiles = lc.counters().compiles
    for _, g in ipairs { { 2.2, 2.2, 2.2 }, { 0.5, 1, 3 }, { 0.5, 1, 3 }, { 0.5, 1, 4 } } do
      local result = image:gamma(g):to_table()
      for y, row in ipairs(picture) do
        for x, pixel in ipairs(row) do
          for c, v in ipairs(pixel) do
            assert(math.abs(255 * (v / 255) ^ (1 / g[c]) - result[y][x][c]) < 0.501)
          end
        end
      end
    end
    assert.equal(compiles, lc.counters().compiles)
  end)

  support.on_each_device("keep each pass's own values while several are queued", function()
    local image, results = lc.from_table { { 0, 1, 2 } }, {}
    for i = 1, 3 do
      local entries = {}
      for v = 0, 255 do
        entries[v + 1] = (10 * i + v) % 256
      end
      results[i] = image:lut(entries):compute()
    end
    for i = 1, 3 do
      reference.same(results[i], { { 10 * i, 10 * i + 1, 10 * i + 2 } })
    end
  end)

  support.on_each_device("hold floats, ints and NaN, through a flip", function()
    check(function(image)
      return (image:flip("horizontal") / 7):cast("i32")
    end, every_level(1), 1)
    check(function(image)
      return (image:flip("horizontal") - 100):log() + image
    end, every_level(1), 1)
  end)

  support.on_each_device("follow a value that is rounded to u8 in mid chain", function()
    check(function(image)
      return (image:greyscale { type = "u8" } / 9):exp()
    end, every_level(3), 1)
  end)

  support.on_each_device("work on both sides of a skeleton", function()
    check(function(image)
      local blurred = (image / 3):sqrt():blur(1, { radius = 1 })
      return blurred:linear(20):cast("u8"):gamma(2)
    end, every_level(1), 2)
  end)

  it("are shared by channels with one curve, and not made for cheap work", function()
    local image = every_level(3)
    assert.equal(1, tables_of(image:colourspace("srgb", "lab")))
    assert.equal(0, tables_of(image:invert():darken(0.5)))
    assert.equal(0, tables_of(image:cast("u16"):compute():gamma(2)))
  end)

  it("give each type of sample, beside a channel that is only copied", function()
    support.using("cpu", function()
      for _, type in ipairs(reference.types) do
        for channels = 1, 4 do
          local image = every_level(channels)
          local function chain(input)
            return ((input - 9):sqrt() * 300):cast(type):flip("horizontal")
          end
          check(chain, image, channels)
          if channels == 4 and type ~= "i32" then
            local toned = image:gamma(2, { type = type }):compute()
            reference.same(toned:swizzle("a"), image:swizzle("a"):to_table())
          end
        end
      end
    end)
  end)

  it("leave the curves for which there is no room to be computed", function()
    support.using("cpu", function()
      check(function(image)
        local total = image:swizzle("gbar") * 1
        for i = 1, 4 do
          total = total + (image + i):log()
        end
        return total
      end, every_level(4), 8)
    end)
  end)
end)
