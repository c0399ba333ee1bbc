-- The wavelet transforms, in doubles, on the pictures of spec/support/reference.lua.
local reference = require "spec.support.reference"

local floor = math.floor

-- JPEG 2000's 9/7 analysis filters, from the centre outwards. lucida lifts instead.
local LOW = { [0] = 0.6029490182, 0.2668641184, -0.0782232665, -0.0168641184, 0.0267487574 }
local HIGH = { [0] = 1.1150870525, -0.5912717631, -0.0575435262, 0.0912717631 }

-- Each gives the coefficient at position i of a line of n samples: low if i is even, else high.
local COEFFICIENT = {}

COEFFICIENT["9/7"] = function(at, i)
  local taps, sum = i % 2 == 0 and LOW or HIGH, 0.0
  for k = -#taps, #taps do
    sum = sum + taps[math.abs(k)] * at(i + k)
  end
  return sum
end

COEFFICIENT["5/3"] = function(at, i)
  local function high(j)
    return at(j) - floor((at(j - 1) + at(j + 1)) / 2)
  end
  return i % 2 == 1 and high(i) or at(i) + floor((high(i - 1) + high(i + 1) + 2) / 4)
end

function COEFFICIENT.haar(at, i, n)
  return i % 2 == 1 and at(i) - at(i - 1) or i == n - 1 and at(i) or (at(i) + at(i + 1)) / 2
end

-- Transforms channel c of a list of pixels in place, lows first.
local function transform(pixels, c, name)
  local n, line = #pixels, {}
  for i, pixel in ipairs(pixels) do
    line[i - 1] = pixel[c]
  end
  local function at(i)
    return line[reference.border(i, n, "mirror")]
  end
  for i = 0, n > 1 and n - 1 or -1 do
    pixels[floor(i / 2) + i % 2 * math.ceil(n / 2) + 1][c] = COEFFICIENT[name](at, i, n)
  end
end

-- Transforms `count` lines of `length` pixels; pixel(line, i) gives each, counting from 1.
local function lines(count, length, name, pixel)
  for line = 1, count do
    local pixels = {}
    for i = 1, length do
      pixels[i] = pixel(line, i)
    end
    for c = 1, #pixels[1] do
      transform(pixels, c, name)
    end
  end
end

return function(picture, name, levels)
  local width, height = picture.width, picture.height
  local type = name == "5/3" and "i32" or "f32"
  local result = reference.picture(width, height, picture.channels, type, function(x, y, c)
    return picture[y + 1][x + 1][c]
  end)
  for _ = 1, levels do
    lines(width, height, name, function(x, y) return result[y][x] end)
    lines(height, width, name, function(y, x) return result[y][x] end)
    width, height = math.ceil(width / 2), math.ceil(height / 2)
  end
  return result
end
