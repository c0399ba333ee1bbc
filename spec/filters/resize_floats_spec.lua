-- The resizes that add up floats: any with alpha, wide samples or another `type`.
local cases = require "spec.support.cases"
local define = require "spec.filters.define"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

local FILTERS = { "lanczos", "box", "bilinear", "bicubic" }

-- Whole numbers from `least` to `most`, the same on every Lua.
local function dice(seed)
  return function(least, most)
    seed = seed * 16807 % 2147483647
    return least + math.floor(seed / 2147483647 * (most - least + 1))
  end
end

describe("a resize in floats", function()
  trial.on_cpu("follows the definition between any two sizes", function()
    local roll = dice(12)
    for turn = 1, 96 do
      local layout, long = trial.layouts[turn % #trial.layouts + 1], roll(1, 260)
      local from, to = { long, roll(1, 6) }, { math.ceil(long * 2 / roll(1, 40)), roll(1, 9) }
      local x = roll(1, 2)
      local y = 3 - x
      trial.run(trial.picture(from[x], from[y], layout[1], layout[2]), "resize", to[x], to[y],
        { filter = FILTERS[roll(1, 4)], type = layout[2] == "u8" and "f32" or nil })
    end
  end)

  trial.on_cpu("takes one pass, or two if it is steep", function()
    local image = lc.new(8192, 8192, { 1, 2, 3, 4 })
    for _, width in ipairs { 32768, 9000, 6553, 2048, 512 } do
      assert.equal(1, trial.passes(image:resize(width)), width)
    end
    for _, width in ipairs { 204, 128, 1 } do
      assert.equal(2, trial.passes(image:resize(width)), width)
    end
  end)

  -- The last two take two passes, and the weights of the very last fill shared memory many times.
  local SIZES = { { 75, 50, 60, 40 }, { 75, 50, 25, 50 }, { 20, 15, 47, 33 }, { 600, 90, 9, 3 },
    { 5, 1300, 7, 4 } }

  support.on_each_device("lets an infinity reach only the pixels under its filter", function()
    for _, size in ipairs(SIZES) do
      local function dot(value)
        return reference.picture(size[1], size[2], 1, "f32", function(x, y)
          return x == math.floor(size[1] / 9) and y == math.floor(size[2] / 9) and value or 0
        end)
      end
      local weights = define.resize(dot(1), size[3], size[4], {})
      local got = reference.image(dot(math.huge)):resize(size[3], size[4]):to_table()
      for y, row in ipairs(got) do
        for x, v in ipairs(row) do
          local weight = weights[y][x][1]
          assert.equal(math.abs(weight) < 1e-13 and 0 or weight * math.huge, v)
        end
      end
    end
  end)

  support.on_each_device("gives +0 for a sum that is too small to hold", function()
    for _, size in ipairs(SIZES) do
      local dust = reference.picture(size[1], size[2], 1, "f32", function(x, y)
        return (x + y) % 7 == 0 and -2 ^ -149 or 0
      end)
      for _, row in ipairs(reference.image(dust):resize(size[3], size[4]):to_table()) do
        for _, v in ipairs(row) do
          assert.is_true(v ~= 0 or 1 / v > 0)
        end
      end
    end
  end)

  support.on_gpu("is not spoilt by NaNs that other images left beside its input", function()
    local image = lc.noise(33, 5, 2):compute()
    local expected = image:to("cpu"):resize(20, 4):bytes()
    lc.trim()
    for width = 32, 64 do -- one of these blocks will hold the colours times alpha
      lc.new(width, 5, { 0 / 0, 0 / 0 }, "f32"):compute():free()
    end
    lc.configure { fuse = false }
    local ok, unfused = pcall(image.bytes, image:resize(20, 4))
    lc.configure { fuse = true }
    assert(ok, unfused)
    cases.same_bytes(expected, unfused)
  end)

  support.on_each_device("makes the same pixels for a crop", function()
    local roll = dice(5)
    for _, size in ipairs(SIZES) do
      local image = lc.noise(size[1], size[2], 1, "f32"):compute()
      local whole = image:to("cpu"):resize(size[3], size[4]):compute()
      local x, y = roll(1, size[3] - 1), roll(1, size[4] - 1)
      local width, height = roll(1, size[3] - x), roll(1, size[4] - y)
      cases.same_bytes(whole:crop(x, y, width, height):bytes(),
        image:resize(size[3], size[4]):crop(x, y, width, height):bytes(), table.concat(size, " "))
    end
  end)

  trial.each("keeps large i32 samples within 1, and flat up to 2^24", FILTERS, 0, function(filter)
    local roll = dice(7)
    for _, size in ipairs { { 49, 21, 7, 3 }, { 30, 20, 23, 31 }, { 1001, 3, 7, 2 } } do
      local options = { filter = filter }
      local picture = reference.picture(size[1], size[2], 1, "i32", function()
        return roll(-2 ^ 21, 2 ^ 21)
      end)
      reference.same(reference.image(picture):resize(size[3], size[4], options),
        define.resize(picture, size[3], size[4], options), 1, filter)
      local flat = lc.new(size[1], size[2], 2 ^ 24 - 1, "i32"):compute()
      trial.flat(flat:resize(size[3], size[4], options), { 2 ^ 24 - 1 }, filter)
    end
  end)
end)
