-- Pixels that move as whole runs of bytes take other paths than those at an edge or at the end of a
-- row. These images are wide enough for every path, on either back end.
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

local function moved(picture, width, height, sample)
  return reference.picture(width, height, picture.channels, picture.type, sample)
end

local function stacked_split(picture)
  local evens = math.ceil(picture.width / 2)
  return moved(picture, picture.width, picture.height, function(x, y, c)
    return picture[y + 1][x < evens and 2 * x + 1 or 2 * (x - evens) + 2][c]
  end)
end

local function part_of(picture, left, top, width, height)
  return moved(picture, width, height, function(x, y, c)
    return picture[top + y + 1][left + x + 1][c]
  end)
end

describe("runs of pixels", function()
  it("are flipped, split and swizzled at every width on the CPU", function()
    for _, type in ipairs { "u8", "u16", "i32" } do
      for channels = 1, 4 do
        for width = 2, 36 do
          local picture = reference.noise(width, 1, channels, type, width)
          local image, row = reference.image(picture):to("cpu"), picture[1]
          local flipped = moved(picture, width, 1, function(x, _, c)
            return row[width - x][c]
          end)
          reference.same(image:flip("horizontal"), flipped)
          local as_bytes = reference.map_samples(flipped, "u8", function(v)
            return reference.fit(v, "u8")
          end)
          local first_twice = reference.map(flipped, function(pixel)
            return { pixel[1], pixel[1] }
          end)
          reference.same(image:flip("horizontal"):cast("f32"):cast("u8"), as_bytes)
          reference.same(image:flip("horizontal"):swizzle("rr"), first_twice)
          reference.same(image:split_columns { stacked = true }, stacked_split(picture))
        end
      end
    end
  end)

  support.on_each_device("are split into two halves in one pass, whole or cropped", function()
    local picture = reference.noise(1203, 2, 3, "u8")
    local image, wanted = reference.image(picture), stacked_split(picture)
    assert.equal(1, #image:split_columns({ stacked = true }):explain().passes)
    reference.same(image:split_columns { stacked = true }, wanted)
    for _, span in ipairs { { 5, 590 }, { 601, 2 }, { 602, 601 }, { 100, 1000 } } do
      local part = image:invert():split_columns({ stacked = true }):crop(span[1], 1, span[2], 1)
      reference.same(part:invert(), part_of(wanted, span[1], 1, span[2], 1))
    end
  end)

  support.on_each_device("are padded with margins wider than a warp's run", function()
    local picture = reference.noise(1100, 2, 3, "u8")
    for _, border in ipairs { 7, "mirror" } do
      local wanted = moved(picture, 2303, 4, function(x, y, c)
        return reference.sample(picture, x - 603, y - 1, c, border)
      end)
      reference.same(reference.image(picture):pad(603, 1, 600, 1, { border = border }), wanted)
    end
  end)

  support.on_each_device("around an overlay keep the base's bytes", function()
    local base, overlay = reference.noise(1300, 3, 3, "u8"), reference.noise(600, 1, 3, "u8", 2)
    local result = reference.image(base):composite(reference.image(overlay), { x = 301, y = 1 })
    reference.same(result, reference.map(base, function(pixel, x, y)
      return y == 1 and overlay[1][x - 300] or pixel
    end))
  end)

  support.on_each_device("of one value are counted past 65535", function()
    for _, type in ipairs { "u8", "u16" } do
      local size = type == "u8" and 1 or 2
      local counts = lc.from_bytes(("\3"):rep(70000 * size), 700, 100, 1, type):histogram()
      assert.equal(70000, counts[1][(size == 1 and 3 or 3 * 257) + 1])
    end
  end)
end)

describe("%", function()
  support.on_each_device("is exact where the quotient rounds up to a whole number", function()
    local random, dividends, divisors, wanted = support.random(5), {}, {}, {}
    for i = 1, 700 do
      local b = reference.f32(random(1, 2 ^ 24) / 2 ^ random(10, 30)) * (i % 3 == 0 and -1 or 1)
      local a = reference.f32(b * random(1, 2 ^ (i <= 512 and random(1, 21) or 26)))
      a = (a + random(-1, 1) * reference.ulp(a)) * (i % 2 == 0 and -1 or 1)
      local rest = math.fmod(a, b)
      dividends[i], divisors[i], wanted[i] = a, b, reference.f32(rest * b < 0 and rest + b or rest)
    end
    local result = lc.from_table({ dividends }, "f32") % lc.from_table({ divisors }, "f32")
    reference.same(result, { wanted })
  end)
end)
