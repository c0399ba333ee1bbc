-- Plain-Lua arithmetic and pictures, from which specs work out what to expect.
--
-- A picture is a list of rows whose pixels are always lists, picture[y + 1][x + 1][c], with the
-- fields width, height, channels and type.
local assert = require "luassert"
local lc = require "lucida"
local support = require "spec.support"

local reference = {}

reference.types = { "u8", "u16", "i32", "f32" }
reference.white = { u8 = 255, u16 = 65535, i32 = 2147483647, f32 = 1 }
reference.nan = 0 / 0

local abs, floor, huge, log = math.abs, math.floor, math.huge, math.log
local LN2, WHOLE = log(2), 1.5 * 2 ^ 52 -- adding WHOLE to a double rounds off its fraction

-- The distance between neighbouring f32 numbers at a finite x.
function reference.ulp(x)
  x = abs(x)
  if x < 2 ^ -126 then
    return 2 ^ -149
  end
  local power = 2 ^ floor(log(x) / LN2)
  power = power > x and power / 2 or 2 * power <= x and 2 * power or power
  return power / 2 ^ 23
end

-- The nearest f32; ties go to even.
function reference.f32(x)
  if x == 0 or x ~= x then
    return x
  elseif abs(x) >= 2 ^ 128 - 2 ^ 103 then
    return x * huge
  end
  local shift = WHOLE * reference.ulp(x)
  local rounded = (x + shift) - shift
  return rounded == 0 and x * 0.0 or rounded
end

-- a * b + c of three f32 numbers, rounded once.
function reference.fma(a, b, c)
  local product = 1.0 * a * b -- exact
  local sum = product + c
  local part = sum - product
  local lost = (product - (sum - part)) + (c - part)
  local near = reference.f32(sum)
  local far = 2 * sum - near
  -- Where the double falls midway between two f32 numbers, what it lost decides.
  if lost ~= 0 and abs(far) < huge and reference.f32(far) == far then
    return (lost > 0 and math.max or math.min)(near, far)
  end
  return near
end

-- The nearest whole number; ties go to even.
function reference.round(x)
  return abs(x) < 2 ^ 51 and (x + WHOLE) - WHOLE or x
end

-- x as a sample of this type holds it: rounded and saturated, and 0 for NaN, unless it is f32.
function reference.fit(x, type)
  if type == "f32" then
    return reference.f32(x)
  elseif x ~= x then
    return 0
  end
  local low, high = type == "i32" and -2147483648 or 0, reference.white[type]
  return x <= low and low or x >= high and high or floor(reference.round(x))
end

-- The picture whose samples are sample(x, y, c), with x and y from 0 and c from 1.
function reference.picture(width, height, channels, type, sample)
  local picture = { width = width, height = height, channels = channels, type = type }
  for y = 0, height - 1 do
    local row = {}
    for x = 0, width - 1 do
      local pixel = {}
      for c = 1, channels do
        pixel[c] = sample(x, y, c)
      end
      row[x + 1] = pixel
    end
    picture[y + 1] = row
  end
  return picture
end

-- Seeded random samples over the whole range of an integer type, or from 0 to 1.
function reference.noise(width, height, channels, type, seed)
  local random = support.random(7919 * (seed or 1))
  return reference.picture(width, height, channels, type, function()
    if type == "i32" then
      return random(-32768, 32767) * 65536 + random(0, 65535)
    end
    return type == "f32" and random(0, 16777216) / 16777216 or random(0, reference.white[type])
  end)
end

-- The picture whose pixels are change(pixel, x, y): a list, or a number for one channel.
function reference.map(picture, change)
  local result = { width = picture.width, height = picture.height, type = picture.type }
  for y, row in ipairs(picture) do
    result[y] = {}
    for x, pixel in ipairs(row) do
      local new = change(pixel, x - 1, y - 1)
      result[y][x] = type(new) == "table" and new or { new }
    end
  end
  result.channels = #result[1][1]
  return result
end

-- The picture of this type whose samples are change(sample, c, x, y), fitted to it.
function reference.map_samples(picture, type, change)
  return reference.picture(picture.width, picture.height, picture.channels, type, function(x, y, c)
    return reference.fit(change(picture[y + 1][x + 1][c], c, x, y), type)
  end)
end

-- Which of 0 .. size - 1 a border puts at position i; nil where a constant border shows.
function reference.border(i, size, border)
  if i >= 0 and i < size then
    return i
  elseif border == "replicate" then
    return i < 0 and 0 or size - 1
  elseif border == "wrap" then
    return i % size
  elseif border == "mirror" then
    local period = math.max(2 * size - 2, 1)
    return math.min(i % period, period - i % period)
  end
end

-- Channel c at (x, y), which may be outside. `border` is a name, a number or a pixel.
function reference.sample(picture, x, y, c, border)
  x, y = reference.border(x, picture.width, border), reference.border(y, picture.height, border)
  if x and y then
    return picture[y + 1][x + 1][c]
  end
  return type(border) == "table" and border[c] or border
end

-- A picture as an image on the current device.
function reference.image(picture)
  return lc.from_table(picture, picture.type)
end

local function channel(pixel, c)
  return type(pixel) == "table" and pixel[c] or pixel
end

local function differs(got, wanted, tolerance)
  if got == wanted or got ~= got and wanted ~= wanted then
    return false
  end
  local allowed = type(tolerance) == "function" and tolerance(wanted) or tolerance or 0
  local close = abs(got - wanted) <= allowed -- false for a NaN
  return not close
end

-- Asserts that an image has the shape and samples of `rows`: a picture, or what to_table gives.
-- NaN matches NaN. `tolerance` (0) is a number, or a function of the expected sample.
function reference.same(image, rows, tolerance, label)
  local channels = type(rows[1][1]) == "table" and #rows[1][1] or 1
  local shape = ("%dx%dx%d"):format(image.width, image.height, image.channels)
  label = ("%s, %s %s"):format(label or "image", shape, image.type)
  assert.equal(("%dx%dx%d"):format(#rows[1], #rows, channels), shape, label)
  local wrong, first = 0, nil
  for y, row in ipairs(image:to_table()) do
    for x, pixel in ipairs(row) do
      for c = 1, channels do
        local got, wanted = channel(pixel, c), channel(rows[y][x], c)
        if differs(got, wanted, tolerance) then
          wrong = wrong + 1
          first = first or ("channel %d at (%d, %d) is %.10g, and should be %.10g")
            :format(c, x - 1, y - 1, got, wanted)
        end
      end
    end
  end
  if first then
    error(("%s: %s (%d samples are wrong)"):format(label, first, wrong), 2)
  end
end

return reference
