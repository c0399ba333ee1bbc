local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

local HOW = { "sum", "mean", "min", "max" }

local function add(a, b)
  return a + b
end

local function project(picture, axis, how)
  local type = how == "mean" and "f32" or how == "sum" and picture.type ~= "f32" and "i32"
    or picture.type
  local combine, along_x = math[how] or add, axis == "x"
  local length = along_x and picture.width or picture.height
  return reference.picture(along_x and 1 or picture.width, along_x and picture.height or 1,
    picture.channels, type, function(x, y, c)
      local total
      for i = 1, length do
        local v = picture[along_x and y + 1 or i][along_x and i or x + 1][c]
        total = total and combine(total, v) or v + 0.0
      end
      return reference.fit(how == "mean" and total / length or total, type)
    end)
end

describe("project", function()
  local turn = 0
  trial.each("collapses an axis", trial.layouts, 4, function(layout, device)
    turn = turn + 1
    for _, size in ipairs { { 141, 19 }, { 1, 1 } } do
      local picture = reference.noise(size[1], size[2], layout[1], layout[2])
      local image = reference.image(picture)
      for _, how in ipairs(device == "cpu" and HOW or { HOW[turn % 4 + 1] }) do
        cases.check(image:project("x", how), project(picture, "x", how), image.white)
        cases.check(image:project("y", how), project(picture, "y", how), image.white)
      end
    end
  end)

  trial.each("takes long lines in parts", { "u8", "f32" }, 2, function(type)
    for _, size in ipairs { { 8300, 2 }, { 3, 1100 } } do
      local picture = reference.noise(size[1], size[2], 1, type)
      for _, axis in ipairs { "x", "y" } do
        reference.same(reference.image(picture):project(axis), project(picture, axis, "sum"))
      end
    end
  end)

  trial.on_cpu("takes wide rows from a chain", function()
    for _, layout in ipairs { { 1, "u8" }, { 3, "u16" } } do
      local picture = reference.noise(2400, 9, layout[1], layout[2])
      local image = reference.image(picture):invert():compute():invert()
      for _, how in ipairs { "sum", "min", "max" } do
        reference.same(image:project("x", how), project(picture, "x", how))
        reference.same(image:project("y", how), project(picture, "y", how))
      end
    end
  end)

  support.on_each_device("leaves NaN out of min and max, but not out of sums", function()
    local nan = reference.nan
    local image = lc.from_table({ { nan, -2, nan }, { nan, math.huge, 1 } }, "f32")
    reference.same(image:project("y", "min"), { { nan, -2, 1 } })
    reference.same(image:project("x", "max"), { { -2 }, { math.huge } })
    reference.same(image:project("y"), { { nan, math.huge, nan } })
  end)

  trial.on_cpu("saturates a sum, unless it is f32", function()
    local image = lc.new(40000, 1, 65535, "u16")
    assert.equal(2 ^ 31 - 1, image:project("x"):pixel(0, 0))
    assert.equal(reference.f32(65535 * 40000), image:project("x", { type = "f32" }):pixel(0, 0))
  end)

  trial.on_cpu("takes the chain before it into its pass", function()
    assert.equal(1, #lc.noise(9, 9, 3):compute():greyscale():gt(9):project("y"):explain().passes)
  end)

  support.on_gpu("rounds sums of floats as the CPU does", function(gpu)
    -- Large terms cancel, so any other order would give other sums.
    local x, y = lc.coords(8300, 530)
    local image = (((x + y) % 2 - 0.5) * 2 ^ 52 * lc.minimum(x % 6, y % 6):lt(2)
      + lc.noise(8300, 530, 1, "f32") * 999):compute()
    for _, axis in ipairs { "x", "y" } do
      cases.same_bytes(image:to("cpu"):project(axis):bytes(), image:to(gpu):project(axis):bytes(),
        axis)
    end
  end)

  it("refuses bad arguments", function()
    cases.refused {
      ["grey:project()"] = "axis must be",
      ["grey:project('x', 'median')"] = "how must be",
    }
  end)
end)
