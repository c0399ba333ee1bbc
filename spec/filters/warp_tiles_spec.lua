-- Warps and transposes of images that take several tiles, and coordinates far from the origin.
local cases = require "spec.support.cases"
local define = require "spec.filters.define"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

-- The matrix that turns and scales an image about a point near the middle of 150x140.
local function turn(degrees, scale)
  local cos, sin = scale * math.cos(math.rad(degrees)), scale * math.sin(math.rad(degrees))
  return { { cos, -sin, 70.3 - 75 * cos + 70 * sin }, { sin, cos, 18.6 - 75 * sin - 70 * cos } }
end

describe("a warp of many tiles", function()
  -- From a patch of a few pixels under each tile, to one that is too large to copy.
  local TURNS = { { 7, 1 }, { -45, 1 }, { 100, 9 }, { 200, 0.55 }, { 20, 0.11 } }
  local KINDS = {
    { 3, "u8", "bilinear" },
    { 4, "u8", "bicubic" },
    { 1, "u16", "nearest" },
    { 2, "f32", "bilinear" },
  }

  for _, kind in ipairs(KINDS) do
    local name = ("is %s for %d x %s at any angle and scale"):format(kind[3], kind[1], kind[2])
    support.on_each_device(name, function()
      local picture = trial.picture(150, 140, kind[1], kind[2])
      for i, how in ipairs(TURNS) do
        local border = trial.borders(picture)[(i + kind[1]) % 5 + 1]
        local options = { filter = kind[3], border = border, width = 131, height = 35 }
        trial.run(picture, "warp", turn(how[1], how[2]), options)
      end
    end)
  end

  support.on_each_device("reads through a view, and through point operations", function()
    local image = lc.noise(301, 400, 3):compute()
    local inputs = { image:crop(1, 2, 290, 390):flip "vertical", image:invert() }
    inputs[3] = image:split_rows { stacked = true }
    for _, input in ipairs(inputs) do
      local fused = input:rotate(7):bytes()
      assert.is_true(fused == input:compute():rotate(7):bytes())
    end
  end)

  support.on_each_device("follows a map that jumps between the pixels of a tile", function()
    local picture = trial.picture(150, 140, 1, "u8")
    local function from(x, y)
      return x + 0.25 + (x % 13 == 5 and 40 or 0), y + 30.5 - (y % 11 == 3 and 33 or 0)
    end
    local function coordinates(axis)
      return reference.image(reference.picture(131, 70, 1, "f32", function(x, y)
        return (select(axis, from(x, y)))
      end))
    end
    local image = reference.image(picture):remap(coordinates(1), coordinates(2))
    trial.near(image, define.gather(picture, 131, 70, from, {}), {})
  end)

  support.on_each_device("keeps an infinity from the pixels that give it no weight", function()
    local image = lc.from_table({ { 1, 2, math.huge, 4 }, { 5, 6, 7, 8 } }, "f32")
    for _, filter in ipairs { "bilinear", "lanczos" } do
      local moved = image:warp({ { 1, 0, 1 }, { 0, 1, 0 } }, { filter = filter })
      assert.same({ { 0, 1, 2, math.huge }, { 0, 5, 6, 7 } }, moved:to_table())
    end
  end)
end)

describe("a warp's coordinates", function()
  local SIDE = 2 ^ 24
  local MATRICES = {
    affine = { { 1.0123, 0.0371, 2.317 }, { -0.0283, 1.171, -1.213 } },
    perspective = { { 1.313, 0.117, -0.731 }, { -0.091, 1.507, 0.519 }, { 7e-9, 3e-9, 1 } },
  }

  for name, m in pairs(MATRICES) do
    support.on_each_device("keep six digits of a pixel at 2^24, if " .. name, function()
      local left, top = SIDE - 1000, SIDE - 2000
      local stripes = (lc.coords(SIDE, SIDE) % 2):cast "f32"
      local got = stripes:warp(m):crop(left, top, 70, 3):to_table()
      local last = m[3] or { 0, 0, 1 }
      for y = top, top + 2 do
        for x = left, left + 69 do
          -- The source's x, by Cramer's rule.
          local a, b, c = m[1][1] - x * last[1], m[1][2] - x * last[2], x - m[1][3]
          local d, e, f = m[2][1] - y * last[1], m[2][2] - y * last[2], y - m[2][3]
          local u = (c * e - b * f) / (a * e - b * d)
          assert.near(1 - math.abs(u % 2 - 1), got[y - top + 1][x - left + 1], 1e-6)
        end
      end
    end)
  end

  support.on_each_device("may be huge, and cancel", function()
    local image = lc.from_table({ { 7, 8 } }, "f32")
    -- Pixel (x, y) samples (2^30 * (x - y) + 1, 0).
    local matrix = { { 2 ^ -30, 2 ^ 60, -2 ^ -30 }, { 0, 2 ^ 60, 0 } }
    local got = image:warp(matrix, { width = 3, height = 3 }):to_table()
    assert.same({ { 8, 0, 0 }, { 0, 8, 0 }, { 0, 0, 8 } }, got)
  end)
end)

describe("a transpose of many tiles", function()
  trial.each("moves every size of pixel", trial.layouts, 0, function(layout)
    local picture = reference.noise(13, 267, layout[1], layout[2])
    local once = reference.image(picture):transpose():compute()
    cases.check(once, define.transpose(picture))
    cases.check(once:transpose(), picture)
  end)

  trial.on_cpu("takes point operations on both sides", function()
    local picture = reference.noise(267, 13, 3, "u8")
    local image = reference.image(picture):invert():rotate(270):linear(2, 1, { type = "u16" })
    cases.check(image, reference.picture(13, 267, 3, "u16", function(x, y, c)
      return 2 * (255 - picture[x + 1][267 - y][c]) + 1
    end))
  end)
end)
