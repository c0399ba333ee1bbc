local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

local f32, fit = reference.f32, reference.fit

local function weighted(pixel, weights)
  local sum = f32(f32(pixel[1]) * f32(weights[1]))
  for c = 2, #weights do
    sum = f32(sum + f32(f32(pixel[c]) * f32(weights[c])))
  end
  return sum
end

describe("greyscale", function()
  local function grey(picture, weights, keep_alpha)
    return reference.map(picture, function(p)
      local v = #p < 3 and p[1] or fit(weighted(p, weights), picture.type)
      return { v, keep_alpha and #p % 2 == 0 and p[#p] or nil }
    end)
  end

  cases.each("weighs by BT.601, BT.709 or as told, each step in f32", function(picture, image)
    cases.check(image:greyscale(), grey(picture, { 0.299, 0.587, 0.114 }), image.white)
    cases.check(image:grayscale { weights = "bt709" }, grey(picture, { 0.2126, 0.7152, 0.0722 }))
    cases.check(lc.greyscale(image, { weights = { 2, -1, 0.1 } }), grey(picture, { 2, -1, 0.1 }))
  end, { on_gpu = 4 })

  cases.each("keeps alpha if told to", function(picture, image)
    cases.check(image:greyscale { keep_alpha = true }, grey(picture, { 0.299, 0.587, 0.114 }, true))
  end)

  it("refuses other weights", function()
    cases.refused {
      ["rgb:greyscale{weights = {1, 2}}"] = "weights is a list of 2, and must have 3",
      ["rgb:greyscale{weights = 'ntsc'}"] = '"bt601" or "bt709" or a list of numbers, got "ntsc"',
    }
  end)
end)

describe("channels", function()
  cases.each("recomb makes weighted sums", function(picture, image)
    local matrix = {}
    for row = 1, 5 - picture.channels do
      matrix[row] = {}
      for c = 1, picture.channels do
        matrix[row][c] = (row * 3 + c * 7) % 10 / 10 - 0.2
      end
    end
    local expected = reference.picture(37, 4, #matrix, picture.type, function(x, y, c)
      return fit(weighted(picture[y + 1][x + 1], matrix[c]), picture.type)
    end)
    cases.check(image:recomb(matrix), expected, image.white)
  end)

  cases.each("split_channels and merge_channels move samples exactly", function(picture, image)
    local planes = { image:split_channels() }
    assert.equal(picture.channels, #planes)
    cases.check(lc.merge_channels(planes), picture, image.white)
    for c, plane in ipairs(planes) do
      local expected = reference.map(picture, function(p)
        return p[c]
      end)
      cases.check(plane, expected, image.white)
    end
  end)

  cases.each("merge_channels takes images of several channels, and numbers", function(a, image)
    local b = cases.picture(1, a.type, 2)
    local expected = reference.map(a, function(p, x, y)
      return { b[y + 1][x + 1][1], fit(16777217, a.type), p[1], p[2] }
    end)
    cases.check(lc.merge_channels(reference.image(b), 16777217, image), expected)
  end, { channels = { 1, 2 } })

  cases.each("swizzle picks channels by letter", function(picture, image)
    local order = ({ "rrr1", "a0r", "bgr", "abgr" })[picture.channels]
    local expected = reference.map(picture, function(p)
      local named = { r = p[1], g = p[2], b = p[3], a = p[#p], ["0"] = 0, ["1"] = image.white }
      local pixel = {}
      for letter in order:gmatch(".") do
        pixel[#pixel + 1] = named[letter]
      end
      return pixel
    end)
    cases.check(image:swizzle(order), expected, image.white)
  end, { on_gpu = 4 })

  cases.each("map calls its function once, and keeps the type", function(picture, image)
    local calls = 0
    local result = image:map(function(...)
      calls = calls + 1
      assert.equal(picture.channels, select("#", ...))
      return select(-1, ...), ... * 0.5, 3
    end)
    local expected = reference.map(picture, function(p)
      return { p[#p], fit(f32(p[1]) * 0.5, picture.type), 3 }
    end)
    cases.check(result, expected, image.white)
    assert.equal(1, calls)
  end)

  it("map passes on its function's error", function()
    local thrown = {}
    local _, caught = pcall(lc.map, lc.new(1, 1), function()
      error(thrown)
    end)
    assert.equal(thrown, caught)
  end)

  support.on_each_device("map of numbers alone keeps the size and white", function()
    local result = (lc.new(2, 1) * 1):map(function()
      return 1, 2
    end)
    cases.check(result, { { { 1, 2 }, { 1, 2 } }, type = "f32" }, 255)
  end)

  it("refuses what does not make an image", function()
    cases.refused {
      ["rgb:recomb{{1, 2}}"] = "rows have 2 weights, and must have 3",
      ["rgb:recomb{{1, 2, 3}, {1}}"] = "matrix is ragged: row 2 has 1",
      ["rgb:recomb{1, 2, 3}"] = "matrix[1] must be a list of numbers, got 1",
      ["grey:recomb{{1}, {1}, {1}, {1}, {1}}"] = "the matrix has 5 rows",
      ["lc.merge_channels(grey, grey * 1)"] = "the images are u8 and f32",
      ["lc.merge_channels(rgb, ga)"] = "that makes 5 channels",
      ["lc.merge_channels(grey, lc.new(4, 4))"] = "the images are 4x3 and 4x4",
      ["lc.merge_channels(1, 2)"] = "at least one argument must be an image",
      ["lc.merge_channels(grey, nil, grey)"] = "parts[2] must be an image or a number, got nil",
      ["rgb:swizzle('rgba')"] = "this image's letters are r, g, b, 0 and 1",
      ["rgb:swizzle('')"] = "must have 1 to 4 letters",
      ["rgba:swizzle('rgbar')"] = "must have 1 to 4 letters",
      ["rgb:map(function() end)"] = "map: the function returned nothing",
      ["rgb:map(function(r) return r, 'g' end)"] = "result[2] must be an image or a number",
      ["rgb:map(function() return lc.new(1, 1) end)"] = "the images are 4x3 and 1x1",
    }
  end)
end)
