local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

local floor = math.floor

-- The tone curve of channel c in the tile at (left, top).
local function curve_of(picture, c, left, top, size, clip)
  local levels, area, counts = reference.white[picture.type] + 1, size[1] * size[2], {}
  for v = 0, levels - 1 do
    counts[v] = 0
  end
  for i = 0, area - 1 do
    local v = reference.sample(picture, left + i % size[1], top + floor(i / size[1]), c, "mirror")
    counts[v] = counts[v] + 1
  end
  local ceiling, excess = clip > 0 and math.max(floor(clip * area / levels), 1) or area, 0
  for v = 0, levels - 1 do
    excess, counts[v] = excess + math.max(counts[v] - ceiling, 0), math.min(counts[v], ceiling)
  end
  for i = 0, excess % levels - 1 do
    local v = i * floor(levels / (excess % levels))
    counts[v] = counts[v] + 1
  end
  local curve, so_far = {}, 0
  for v = 0, levels - 1 do
    so_far = so_far + counts[v] + floor(excess / levels)
    curve[v] = reference.round(reference.f32(so_far * reference.f32((levels - 1) / area)))
  end
  return curve
end

-- Unrounded. As in OpenCV, both sides grow if either is no multiple of its tiles.
local function clahe(picture, tiles, clip)
  local extra = (picture.width % tiles[1] > 0 or picture.height % tiles[2] > 0) and 1 or 0
  local size = { floor(picture.width / tiles[1]) + extra, floor(picture.height / tiles[2]) + extra }
  local curves = {}
  local function look_up(column, row, c, v)
    column = math.min(math.max(column, 0), tiles[1] - 1)
    row = math.min(math.max(row, 0), tiles[2] - 1)
    local key = (row * tiles[1] + column) * 4 + c
    curves[key] = curves[key] or curve_of(picture, c, column * size[1], row * size[2], size, clip)
    return curves[key][v]
  end
  return reference.picture(picture.width, picture.height, picture.channels, "f32", function(x, y, c)
    local v, across, down, total = picture[y + 1][x + 1][c], x / size[1] - 0.5, y / size[2] - 0.5, 0
    for row = floor(down), floor(down) + 1 do
      for column = floor(across), floor(across) + 1 do
        local weight = (1 - math.abs(across - column)) * (1 - math.abs(down - row))
        total = total + weight * look_up(column, row, c, v)
      end
    end
    return cases.is_alpha(picture, c) and v or total
  end)
end

-- Dull noise on a slope, so that tiles differ and counters are clipped.
local function scene(width, height, channels, type)
  local noise = reference.noise(width, height, channels, type)
  return reference.map_samples(noise, type, function(v, c, x, y)
    return (floor(v / reference.white[type] * 20) + x / 2 + y + 9 * c) * reference.white[type] / 255
  end)
end

local function check(picture, tiles, clip)
  local image = reference.image(picture):clahe { tiles = tiles, clip = clip }
  assert.equal(picture.type, image.type)
  reference.same(image, clahe(picture, tiles, clip), 0.52)
end

describe("clahe", function()
  local LAYOUTS = { { 1, "u8" }, { 3, "u8" }, { 1, "u16" }, { 4, "u8" }, { 2, "u16" }, { 2, "u8" } }

  trial.each("blends the clipped curves of tiles", LAYOUTS, 3, function(layout)
    check(scene(139, 50, layout[1], layout[2]), { 3, 2 }, 2)
  end)

  support.on_each_device("takes any size, tiles and limit", function()
    check(scene(96, 64, 1, "u8"), { 4, 2 }, 3.5)
    check(scene(96, 65, 1, "u8"), { 4, 2 }, 0)
    check(scene(260, 201, 1, "u8"), { 1, 1 }, 40)
    check(scene(1, 1, 1, "u8"), { 8, 8 }, 2)
    check(scene(3, 40, 1, "u8"), { 8, 1 }, 1e300)
  end)

  trial.on_cpu("has 8x8 tiles and a limit of 2 by default", function()
    local image = reference.image(scene(136, 128, 1, "u8"))
    assert.equal(image:clahe({ tiles = { 8, 8 }, clip = 2 }):bytes(), image:clahe():bytes())
    assert.equal(image:clahe({ tiles = { 3, 3 } }):bytes(), image:clahe({ tiles = 3 }):bytes())
  end)

  trial.on_cpu("treats the last channel as data if asked", function()
    local image = reference.image(scene(40, 30, 2, "u8"))
    assert.equal(select(2, image:split_channels()):clahe():bytes(),
      select(2, image:clahe({ alpha = false }):split_channels()):bytes())
  end)

  trial.on_cpu("stores nothing of the chains before and after it", function()
    assert.equal(3, #lc.noise(40, 30, 3):compute():greyscale():clahe():invert():explain().passes)
  end)

  it("refuses bad arguments", function()
    cases.refused {
      ["(grey / 2):clahe()"] = "must be u8 or u16",
      ["grey:clahe{tiles = {2, 2, 2}}"] = "{across, down}",
      ["grey:clahe{tiles = {2, 257}}"] = "tiles[2] must be",
      ["grey:clahe{tiles = 0}"] = "tiles must be",
      ["grey:clahe{clip = -1}"] = "must not be negative",
      ["lc.new(65536, 65536, 0):clahe{tiles = 1}"] = "use more tiles",
    }
  end)
end)
