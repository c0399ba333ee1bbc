local lc = require "lucida"
local standin = require "spec.standin.control"
local support = require "spec.support"

-- A u8 mask that is 0 at these points, each { x, y }, and nowhere else.
local function mask_with(zeros, width, height)
  local bytes = {}
  for i = 1, width * height do
    bytes[i] = "\7"
  end
  for _, zero in ipairs(zeros) do
    bytes[zero[2] * width + zero[1] + 1] = "\0"
  end
  return lc.from_bytes(table.concat(bytes), width, height, 1)
end

local function by_definition(zeros, x, y)
  local least = math.huge
  for _, zero in ipairs(zeros) do
    least = math.min(least, (x - zero[1]) ^ 2 + (y - zero[2]) ^ 2)
  end
  return math.sqrt(least)
end

-- The f32 that is nearest to a number.
local function as_f32(value)
  if value == 0 or value == math.huge then
    return value
  end
  local unit = 2 ^ -23
  while unit * 2 ^ 24 <= value do
    unit = unit * 2
  end
  return math.floor(value / unit + 0.5) * unit
end

local function check(zeros, width, height)
  local rows = mask_with(zeros, width, height):distance():to_table()
  for y = 0, height - 1 do
    for x = 0, width - 1 do
      local expected = as_f32(by_definition(zeros, x, y))
      if rows[y + 1][x + 1] ~= expected then
        assert.equal(expected, rows[y + 1][x + 1], ("%d, %d of %dx%d"):format(x, y, width, height))
      end
    end
  end
end

local function scattered(count, width, height)
  local random, zeros = support.random(count + width), {}
  for i = 1, count do
    zeros[i] = { random(0, width - 1), random(0, height - 1) }
  end
  return zeros
end

describe("distance", function()
  support.on_each_device("is exact for few zeros and for many", function()
    for _, case in ipairs { { 1, 1, 1 }, { 2, 1, 70 }, { 3, 70, 1 }, { 1, 64, 32 }, { 5, 131, 67 },
      { 400, 37, 33 }, { 30, 1100, 3 }, { 4, 3, 600 } } do
      check(scattered(case[1], case[2], case[3]), case[2], case[3])
    end
  end)

  support.on_each_device("is exact where many zeros are nearly as close", function()
    local ring, diagonal = {}, {}
    for i = 0, 99 do
      local x, y = 45.5 + 44 * math.cos(i / 16), 45.5 + 44 * math.sin(i / 16)
      ring[i + 1] = { math.floor(x), math.floor(y) }
      diagonal[i + 1] = { i, math.floor(i / 3) }
    end
    check(ring, 91, 91)
    check(diagonal, 100, 34)
  end)

  support.on_each_device("gives the nearest f32 where a square is too large for one", function()
    check({ { 0, 0 }, { 8990, 2 } }, 9000, 3)
    check({ { 70000, 1 }, { 3, 0 } }, 70001, 2)
  end)

  support.on_each_device("is infinite with no zero, and 0 with nothing else", function()
    check({}, 40, 35)
    check({}, 33000, 1)
    assert.equal(0, lc.new(40, 35, 0):distance():stats()[1].max)
  end)

  support.on_each_device("takes -0 as zero, and NaN and tiny values as not", function()
    local samples = lc.from_table({ { 0 / 0, 1e-40, -1, 0, 0.25 } }, "f32")
    assert.same({ { 3, 2, 1, 0, 1 } }, (-samples):distance():to_table())
    assert.same({ { 2, 1, 0 } }, lc.from_table({ { -2 ^ 31, 1, 0 } }, "i32"):distance():to_table())
  end)

  support.on_each_device("sees zeros outside a later crop, but not an earlier one", function()
    local mask = mask_with({ { 0, 0 }, { 7, 4 } }, 8, 5)
    assert.same({ { 2, 3 } }, mask:distance():crop(2, 0, 2, 1):to_table())
    assert.equal(5, mask:crop(1, 0, 7, 5):distance():pixel(3, 0))
  end)

  support.on_each_device("takes very long sides #slow", function(device)
    local side = standin and device ~= "cpu" and 33000 or 2 ^ 24
    for _, size in ipairs { { side, 1 }, { 1, side } } do
      local x, y = lc.coords(size[1], size[2])
      local along = size[1] > 1 and x or y
      assert.equal(0, (along:distance() - along):abs():stats()[1].max)
    end
  end)

  it("keeps the mask's white, and drops its profile", function()
    local mask = lc.noise(4, 4):to_profile(require("spec.colour.profiles").grey)
    assert.equal("Grey 1.8", mask:metadata().profile)
    assert.is_nil(mask:distance():metadata().profile)
    assert.equal(255, mask:distance().white)
  end)

  it("refuses more than one channel", function()
    support.fails(function()
      lc.noise(4, 4, 3):distance()
    end, "distance", "the mask must have one channel; got 3")
  end)
end)
