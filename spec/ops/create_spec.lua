local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

local SIZES = { u8 = 1, u16 = 2, i32 = 4, f32 = 4 }

describe("in and out", function()
  cases.each("tables, bytes and pixel agree", function(picture, image, device)
    cases.check(image, picture, reference.white[picture.type])
    assert.equal(device, image.device)
    local bytes = image:bytes()
    assert.equal(37 * 4 * picture.channels * SIZES[picture.type], #bytes)
    local copy = lc.from_bytes(bytes, 37, 4, picture.channels, picture.type)
    local read = reference.map(picture, function(_, x, y)
      return { copy:pixel(x, y) }
    end)
    reference.same(image, read)
  end, { on_gpu = 16 })

  support.on_each_device("bytes are packed rows, little end first", function()
    reference.same(lc.from_bytes("\1\2\3\4\5\6", 1, 2, 3), { { { 1, 2, 3 } }, { { 4, 5, 6 } } })
    reference.same(lc.from_bytes("\1\2\3\4", 1, 2, 1, "u16"), { { 513 }, { 1027 } })
    assert.equal("\254\255\255\255", lc.from_table({ { -2 } }, "i32"):bytes())
    assert.equal("\0\0\192\63", lc.from_table({ { 1.5 } }, "f32"):bytes())
  end)

  support.on_each_device("from_table rounds and saturates, and grey is plain numbers", function()
    local image = lc.from_table { { -1, 0.5, 1.5, 300, reference.nan } }
    assert.same({ { 0, 0, 2, 255, 0 } }, image:to_table())
    assert.equal("2", tostring(image:pixel(2, 0)))
  end)

  support.on_each_device("pixel in a loop computes once", function()
    local x, y = lc.coords(300, 200)
    local image, passes = x + y * 300, lc.counters().passes
    local wrong = 0
    for i = 0, 59999, 7 do
      wrong = wrong + math.abs(image:pixel(i % 300, math.floor(i / 300)) - i)
    end
    assert.same({ 0, 1 }, { wrong, lc.counters().passes - passes })
  end)

  cases.each("new is one colour", function(picture)
    local pixel = picture[2][5]
    local expected = reference.picture(19, 2, #pixel, picture.type, function(_, _, c)
      return pixel[c]
    end)
    cases.check(lc.new(19, 2, pixel, picture.type), expected, reference.white[picture.type])
  end)

  support.on_each_device("coords count from the top left, to the longest side", function()
    local x, y = lc.coords(3, 2)
    cases.check(x, { { 0, 1, 2 }, { 0, 1, 2 }, type = "f32" }, 1)
    cases.check(y, { { 0, 0, 0 }, { 1, 1, 1 }, type = "f32" }, 1)
    local corner = lc.merge_channels(lc.coords(2 ^ 24, 2 ^ 24)):crop(2 ^ 24 - 1, 2 ^ 24 - 2, 1, 1)
    assert.same({ 2 ^ 24 - 1, 2 ^ 24 - 2 }, { corner:pixel(0, 0) })
  end)

  cases.each("noise is uniform, and unrelated to its neighbours", function(like)
    local image = lc.noise(100, 100, 2, like.type, 5)
    local rows, white = image:to_table(), reference.white[like.type]
    local counts = {}
    for y = 2, 100 do
      for x = 2, 100 do
        local cell = 0
        for _, v in ipairs { rows[y][x][1], rows[y][x][2], rows[y][x - 1][1], rows[y - 1][x][1] } do
          cell = 2 * cell + (v > white / 2 and 1 or 0) + ((v < 0 or v > white) and 99 or 0)
        end
        counts[cell + 1] = (counts[cell + 1] or 0) + 1
      end
    end
    assert.equal(16, #counts)
    for cell, count in pairs(counts) do
      assert.near(99 * 99 / 16, count, 110, "cell " .. cell)
    end
    support.using("cpu", function()
      cases.same_bytes(lc.noise(100, 100, 2, like.type, 5):bytes(), image:bytes())
      for _, seed in ipairs { 6, -5, 5 + 2 ^ 32 } do
        assert.is_true(lc.noise(100, 100, 2, like.type, seed):bytes() ~= image:bytes())
      end
    end)
  end, { channels = { 2 }, on_gpu = 4 })

  it("noise reaches black and white", function()
    local bytes = lc.noise(100, 100):bytes()
    assert.truthy(bytes:find("\0", 1, true) and bytes:find("\255", 1, true))
  end)

  it("refuses what is not an image", function()
    cases.refused {
      ["lc.new(0, 1)"] = "new: width must be a whole number from 1 to 16777216, got 0",
      ["lc.new(1, 2 ^ 24 + 1)"] = "got 16777217",
      ["lc.new(1, 1, {1, 2, 3, 4, 5})"] = "pixel is a list of 5",
      ["lc.coords(1.5, 1)"] = "got 1.5",
      ["lc.noise(1, 1, 5)"] = "channels must be a whole number from 1 to 4, got 5",
      ["lc.from_bytes('abc', 2, 2, 1, 'u16')"] = "the string has 3 bytes, and 2x2x1 u16 needs 8",
      ["lc.from_bytes('', 2 ^ 24, 2 ^ 24, 4, 'f32')"] = "needs 4503599627370496",
      ["lc.from_table{}"] = "rows[1] must be a list of pixels, got nil",
      ["lc.from_table{1, 2}"] = "rows[1] must be a list of pixels, got 1",
      ["lc.from_table{{1, 2}, {3}}"] = "rows[2] must be a list of 2 pixels like the first",
      ["lc.from_table{{{1, 2}, 3}}"] = "rows[1][2] must hold 2 numbers, got 3",
      ["lc.from_table{{1, '2'}}"] = 'rows[1][2] must hold 1 number, got "2"',
      ["lc.from_table{{{1, 2, 3, 4, 5}}}"] = "at most 4 channels",
      ["rgb:pixel(4, 0)"] = "(4, 0) is outside a 4x3 image, which ends at (3, 2)",
      ["rgb:pixel(0, -1)"] = "(0, -1) is outside",
      ["rgb:pixel(2 ^ 32, 0)"] = "(4294967296, 0) is outside",
      ["rgb:pixel(0.5, 0)"] = "x must be a whole number, got 0.5",
    }
  end)
end)
