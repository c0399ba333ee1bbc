local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

local ceil, floor = math.ceil, math.floor

-- The picture whose pixel (x, y) is this one's at source(x, y).
local function moved(picture, width, height, source, border)
  return reference.picture(width, height, picture.channels, picture.type, function(x, y, c)
    local from_x, from_y = source(x, y)
    return reference.sample(picture, from_x, from_y, c, border)
  end)
end

local function crop(picture, left, top, width, height, border)
  return moved(picture, width, height, function(x, y)
    return left + x, top + y
  end, border)
end

local function pad(picture, left, top, right, bottom, border)
  local width, height = picture.width + left + right, picture.height + top + bottom
  return crop(picture, -left, -top, width, height, border)
end

-- The picture with `count` rows or columns, of which line i is this one's source(i, its count).
local function lines(picture, axis, count, source)
  local rows = axis == "rows"
  local side = rows and picture.height or picture.width
  local width = rows and picture.width or count(side)
  local height = rows and count(side) or picture.height
  return moved(picture, width, height, function(x, y)
    return rows and x or source(x, side), rows and source(y, side) or y
  end)
end

local function flip(picture, axis)
  return lines(picture, axis, floor, function(i, side)
    return side - 1 - i
  end)
end

local function half(picture, axis, first)
  local function count(side)
    return ceil((side - first) / 2)
  end
  return lines(picture, axis, count, function(i)
    return 2 * i + first
  end)
end

local function stacked(picture, axis)
  return lines(picture, axis, floor, function(i, side)
    return i < ceil(side / 2) and 2 * i or 2 * (i - ceil(side / 2)) + 1
  end)
end

local function join(a, b, axis)
  local dx, dy = axis == "columns" and a.width or 0, axis == "rows" and a.height or 0
  return reference.picture(dx + b.width, dy + b.height, a.channels, a.type, function(x, y, c)
    return reference.sample(a, x, y, c) or reference.sample(b, x - dx, y - dy, c)
  end)
end

local DIRECTIONS = { rows = "vertical", columns = "horizontal" }

describe("geometry", function()
  cases.each("crop starts at any column", function(picture, image)
    for x = 0, 17 do
      local width = 37 - x - x % 3
      cases.check(image:crop(x, x % 2, width, 3), crop(picture, x, x % 2, width, 3), image.white)
    end
  end, { on_gpu = 4 })

  for axis, direction in pairs(DIRECTIONS) do
    local split, merge = lc["split_" .. axis], lc["merge_" .. axis]

    cases.each("flip " .. direction, function(picture, image)
      cases.check(image:flip(direction), flip(picture, axis), image.white)
    end)

    cases.each("split and merge " .. axis .. " of odd and even counts", function(like)
      for _, size in ipairs { { 2, 2 }, { 33, 5 }, { 34, 4 } } do
        local picture = reference.noise(size[1], size[2], like.channels, like.type)
        local image = reference.image(picture)
        local even, odd = split(image)
        cases.check(split(image, { stacked = true }), stacked(picture, axis), image.white)
        cases.check(even, half(picture, axis, 0), image.white)
        cases.check(odd, half(picture, axis, 1), image.white)
        cases.check(merge(even, odd), picture, image.white)
      end
    end, { on_gpu = 3 })

    cases.each("join " .. direction .. " at any offset", function(picture, image)
      for _, side in ipairs { 1, 3, 16, 21 } do
        local width, height = axis == "rows" and 37 or side, axis == "rows" and side or 4
        local part = reference.noise(width, height, picture.channels, picture.type, side)
        local result = lc.join({ reference.image(part), image, reference.image(part) }, direction)
        cases.check(result, join(join(part, picture, axis), part, axis), image.white)
      end
    end, { on_gpu = 3 })
  end

  for _, border in ipairs { "replicate", "mirror", "wrap", "a number", "a pixel" } do
    cases.each("pad with " .. border .. ", wider than the image too", function(picture)
      local value = border == "a number" and 7 or border == "a pixel" and picture[2][5] or border
      for _, part in ipairs { picture, crop(picture, 0, 0, 3, 2), crop(picture, 0, 0, 1, 1) } do
        for _, m in ipairs { { 0, 0, 0, 0 }, { 1, 0, 2, 1 }, { 19, 5, 8, 4 } } do
          local result = reference.image(part):pad(m[1], m[2], m[3], m[4], { border = value })
          cases.check(result, pad(part, m[1], m[2], m[3], m[4], value))
        end
      end
    end)
  end

  support.on_each_device("pad is black by default, and its border sees only its input", function()
    local image = lc.from_table { { 1, 2, 3, 4 } }
    reference.same(image:invert():pad(1, 0, 0, 0), { { 0, 254, 253, 252, 251 } })
    reference.same(image:pad(1, 0, 0, 0):invert(), { { 255, 254, 253, 252, 251 } })
    local mirrored = image:crop(1, 0, 3, 1):pad(2, 0, 1, 0, { border = "mirror" })
    reference.same(mirrored, { { 4, 3, 2, 3, 4, 3 } })
  end)

  support.on_each_device("join makes planes, and keeps the largest white", function()
    local image = lc.from_table { { { 1, 2, 3 }, { 4, 5, 6 } } }
    local planes = lc.join({ image:split_channels() }, "vertical")
    reference.same(planes, { { 1, 4 }, { 2, 5 }, { 3, 6 } })
    assert.equal(255, lc.join({ lc.new(2, 1, 0, "f32"), planes * 1 }, "vertical").white)
  end)

  -- Does one random thing to an image, and to its picture.
  local function step(random, image, picture)
    local axis = random(1, 3) == 1 and "columns" or "rows"
    local side, split = axis == "rows" and picture.height or picture.width, lc["split_" .. axis]
    local kind, a, b = random(1, 11), random(0, 2), random(0, 2)
    if kind <= 2 then
      return image:flip(DIRECTIONS[axis]), flip(picture, axis)
    elseif kind <= 4 and side > 1 then
      return select(kind - 2, split(image)), half(picture, axis, kind - 3)
    elseif kind == 5 then
      local x, y = a % picture.width, random(0, floor(picture.height / 2))
      local width, height = picture.width - x, random(1, picture.height - y)
      return image:crop(x, y, width, height), crop(picture, x, y, width, height)
    elseif kind == 6 then
      local border = ({ "mirror", "wrap", 9 })[random(1, 3)]
      return image:pad(a, b, b, a, { border = border }), pad(picture, a, b, b, a, border)
    elseif kind == 7 then
      local twice = lc.join({ image, image:flip("vertical") }, DIRECTIONS[axis])
      return twice, join(picture, flip(picture, "rows"), axis)
    elseif kind == 8 and side > 1 then
      return lc["merge_" .. axis](split(image)), picture
    end
    return split(image, { stacked = true }), stacked(picture, axis)
  end

  support.on_each_device("views compose, over pixels and over coordinates", function(device)
    local random = support.random(11)
    for round = 1, device == "cpu" and 600 or 8 do
      local picture = reference.picture(random(1, 12), random(1, 21), 2, "f32", function(x, y, c)
        return c == 1 and x or y
      end)
      local image = round % 2 == 0 and reference.image(picture)
        or lc.merge_channels(lc.coords(picture.width, picture.height))
      for _ = 1, random(2, 6) do
        local results = { step(random, image, picture) }
        image, picture = results[1], results[2]
      end
      reference.same(image, picture, 0, tostring(image:explain()))
    end
  end)

  support.on_each_device("splits repeat down to one line, and beyond what a step holds", function()
    local image = lc.merge_channels(lc.coords(2 ^ 24, 2 ^ 24))
    for _ = 1, 24 do
      image = select(2, select(2, image:split_rows()):split_columns()):flip("vertical")
    end
    -- The flips make the odd rows of every other split the even ones: 1010...1 in binary.
    reference.same(image:split_rows { stacked = true }, { { { 2 ^ 24 - 1, (2 ^ 24 - 1) / 3 } } })
  end)

  it("refuses what does not fit", function()
    cases.refused {
      ["rgb:crop(1, 0, 4, 3)"] = "crop: 4x3 at (1, 0) does not fit in a 4x3 image",
      ["rgb:crop(0, 3, 1, 1)"] = "does not fit",
      ["rgb:crop(-1, 0, 1, 1)"] = "x must be a whole number from 0 to 16777216, got -1",
      ["rgb:crop(0, 0, 1.5, 1)"] = "got 1.5",
      ["rgb:flip('x')"] = 'direction must be "horizontal" or "vertical", got "x"',
      ["lc.new(5, 1):split_rows()"] = "the image is 5x1, and needs at least 2 rows",
      ["lc.new(1, 5):split_columns()"] = "needs at least 2 columns",
      ["lc.merge_rows(lc.new(4, 2), grey)"] = "even has 2 rows and odd has 3",
      ["lc.merge_rows(grey, grey * 1)"] = "image 2 is f32 and the first is u8",
      ["lc.merge_columns(grey, lc.new(4, 2))"] = "they must be of one height",
      ["lc.join({grey, rgb}, 'vertical')"] = "image 2 has 3 channels and the first has 1",
      ["lc.join({grey, lc.new(5, 3)}, 'vertical')"] = "they must be of one width",
      ["lc.join({grey, lc.new(2 ^ 24, 3)}, 'horizontal')"] = "would be 16777220 wide",
      ["lc.join({}, 'vertical')"] = "images must be a list of images",
      ["lc.join({grey, 1}, 'vertical')"] = "images[2] must be an image, got 1",
      ["rgb:pad(-1, 0, 0, 0)"] = "left must be a whole number from 0",
      ["rgb:pad(2 ^ 24, 0, 2 ^ 24, 0)"] = "a side is at most 16777216",
      ["rgb:pad(1, 1, 1, 1, {border = {1, 2}})"] = "border is a list of 2",
      ["rgb:pad(1, 1, 1, 1, {border = 'clamp'})"] = '"replicate", "mirror" or "wrap" or a number',
    }
  end)
end)
