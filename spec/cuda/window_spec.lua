-- The GPU's tiles, shortcuts and launches for window programs, against the CPU, which
-- spec/filters/at_spec.lua compares with the definitions.
local filters = require "bench.own_filters"
local lc = require "lucida"
local support = require "spec.support"

local function on_cpu(make)
  local image
  support.using("cpu", function() image = make():compute() end)
  return image
end

local function noise(width, height, channels, type)
  return on_cpu(function() return lc.noise(width, height, channels, type) end)
end

local function check(filter, input, label)
  assert.is_true(filter(input):bytes() == filter(input:to(support.gpu)):bytes(), label)
end

local function compiles_in(action)
  local before = lc.counters().compiles
  action()
  return lc.counters().compiles - before
end

-- Its second level reads a mirrored plane and a constant one.
local function two_levels(img)
  local slope = img:at(2, 0, { border = "wrap" }) - img:at(0, -1)
  return slope:at(-3, 1, { border = "mirror" }) + slope:at(1, 2, { border = 5 }) + img
end

describe("a window on a GPU", function()
  support.on_gpu("joins its tiles, wherever the image ends in one", function()
    for _, size in ipairs { { 256, 32 }, { 257, 33 }, { 530, 70 }, { 1, 100 }, { 300, 1 } } do
      local label = table.concat(size, "x")
      check(filters.life, noise(size[1], size[2], 1, "u8"):gt(150):compute(), label)
      check(filters.harris, noise(size[1], size[2], 1, "f32"), label)
      check(two_levels, noise(size[1], size[2], 3, "u16"), label)
    end
  end)

  support.on_gpu("makes a crop from any place", function()
    local input = noise(300, 80, 3, "u8")
    for _, at in ipairs { { 0, 0 }, { 1, 3 }, { 29, 40 } } do
      check(function(img) return filters.sobel(img):crop(at[1], at[2], 271, 40) end, input)
    end
  end)

  support.on_gpu("reaches as far as a tile allows", function()
    check(function(img)
      return img:at(32, -32, { border = "mirror" }) - img:at(-32, 32, { border = "mirror" })
    end, noise(150, 70, 1, "f32"))
  end)

  support.on_gpu("looks weights up in tables of any size", function()
    check(filters.bilateral(1), noise(140, 40, 1, "u8"))
    check(filters.bilateral(3), noise(70, 20, 1, "u8"))
  end)

  support.on_gpu("gives the same bytes for neat numbers and others, from one kernel", function()
    local input = noise(300, 40, 1, "u8")
    local function slope(weight, divisor)
      return function(img)
        local x = img:at(1, 0) * weight - img:at(-1, 0) - img:at(0, 1) * weight
        local y = (img:at(0, 1) - img:at(0, -1)) / divisor
        return lc.merge_channels((x * x + img):sqrt():cast "u8", y:cast "u8")
      end
    end
    check(slope(2, 3), input)
    assert.equal(0, compiles_in(function()
      for _, weight in ipairs { -3, 0, 0.25, 0.3, 257, 2 ^ 127, math.huge } do
        check(slope(weight, 2), input, "weight " .. weight)
      end
      for _, divisor in ipairs { 0.7, -2, 0, 1e-38, 1e38 } do
        check(slope(2, divisor), input, "divisor " .. divisor)
      end
    end))
  end)

  support.on_gpu("regroups a sum only if that is exact", function()
    local input = noise(300, 40, 1, "u16")
    for _, start in ipairs { 0, -7, 0.1, 2 ^ 24 + 2 } do
      check(function(img)
        local by_rows, by_columns = start, img
        for a = -1, 1 do
          for b = -1, 1 do
            by_rows, by_columns = by_rows + img:at(b, a), by_columns + img:at(a, b)
          end
        end
        return lc.merge_channels(by_rows / 9, by_columns)
      end, input, "from " .. start)
    end
  end)

  support.on_gpu("divides and takes roots of any float", function()
    local any = on_cpu(function()
      return lc.from_bytes(noise(4 * 200, 60, 1, "u8"):bytes(), 200, 60, 1, "f32")
    end)
    local usual = (noise(200, 60, 1, "f32") * 70000):compute()
    local function larger(img)
      return img:at(1, 0):maximum(img:at(0, 1))
    end
    for _, input in ipairs { any, usual, (usual * 0):compute(), (-usual * 0):compute() } do
      check(function(img) return larger(img):sqrt() end, input, "root")
      check(function(img) return larger(img):sqrt():cast "u8" end, input, "rounded root")
      for _, divisor in ipairs { 9, 0.1, 2 - 2 ^ -23, -3, 1e-38, 0 } do
        check(function(img) return larger(img) / divisor end, input, "divisor " .. divisor)
      end
    end
  end)

  support.on_gpu("gives the same bytes under any launch that it takes", function()
    local input = lc.noise(300, 70, 3, "u16"):compute()
    local tiled, far = two_levels(input), input:at(90, 1) - input:at(0, 1)
    local launches = { {}, { grid = 1 }, { grid = { 2, 2, 2 } }, { grid = 500, block = 128 } }
    for _, image in ipairs { tiled, far } do
      local results = {}
      for i, launch in ipairs(launches) do
        results[i] = require("lucida.core").trial(image, launch):bytes()
        assert.is_true(results[i] == results[1])
      end
    end
    support.fails(function() tiled:explain { block = 96 } end, "window", "128x1")
  end)

  support.on_gpu("gives each image of a stack its own numbers, tables and offsets", function()
    local function with_tables(img, i)
      local across, down = img:at(1, 0) - img, img:at(0, 1, { border = i }) - img
      return (across * across * (-0.001 * i)):exp() + (down * down * -0.001):exp()
    end
    local function far(img, i)
      return img:at(40 + i, 0, { border = "wrap" }) * i - img:at(0, -70, { border = i })
    end
    for _, filter in ipairs { with_tables, far } do
      local images, expected = {}, {}
      for i = 1, 3 do
        local input = noise(100 + 30 * i, 80 + i, 1, "u8")
        images[i] = filter(input:to(support.gpu), i):crop(i, i, 70, 75)
        expected[i] = filter(input, i):crop(i, i, 70, 75):bytes()
      end
      assert.is_true(lc.stack(images):bytes() == table.concat(expected))
    end
  end)
end)

describe("a sweep of windows", function()
  local function title(image)
    return tostring(image:sweep { {} }):match "[^\n]*"
  end

  it("counts the operations in its title, if they are too many to list", function()
    local input = noise(8, 8, 1, "f32")
    assert.equal("at > at > sub", title(input:at(1, 0) - input:at(0, 1)))
    assert.equal("91 operations: 39 at, 30 add, 11 mul, 8 sub, 3 div", title(filters.harris(input)))
    local state = input
    for _ = 1, 20 do
      state = state:at(1, 0, { border = "wrap" }) - state:at(0, 1)
    end
    assert.matches("^60 operations in %d+ passes$", title(state))
  end)
end)
