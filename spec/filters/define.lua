-- The filters' definitions, in doubles, on the pictures of spec/support/reference.lua.
-- Results are neither rounded nor saturated.
local reference = require "spec.support.reference"

local define = {}

local abs, floor, pi = math.abs, math.floor, math.pi

local function like(picture, sample)
  return reference.picture(picture.width, picture.height, picture.channels, picture.type, sample)
end

-- A border's name, or its constant as a pixel.
local function border_of(picture, border)
  if type(border) ~= "number" then
    return border
  end
  return reference.picture(1, 1, picture.channels, nil, function() return border end)[1][1]
end

local function premultiplied(pixel)
  local result = {}
  for c, v in ipairs(pixel) do
    result[c] = c < #pixel and 1.0 * v * pixel[#pixel] or v
  end
  return result
end

-- filter(picture, border), with colour weighted by alpha where the picture has one.
local function weighted(picture, options, border, filter)
  border = border_of(picture, options.border or border)
  if picture.channels % 2 == 1 or options.alpha == false or options.filter == "nearest" then
    return filter(picture, border)
  end
  border = type(border) == "table" and premultiplied(border) or border
  return reference.map(filter(reference.map(picture, premultiplied), border), function(pixel)
    local alpha = pixel[#pixel]
    for c = 1, #pixel - 1 do
      pixel[c] = alpha > 0 and pixel[c] / alpha or 0
    end
    return pixel
  end)
end

-- Filters the rows and transposes. taps[x + 1] maps a column, or -1 for the border, to its weight.
-- The result is marked `separable`, for trial.near; weighting by alpha drops the mark.
local function across(picture, taps, border)
  local function sample(y, x, c)
    local row, sum = picture[y + 1], 0.0
    for column, weight in pairs(taps[x + 1]) do
      sum = sum + weight * (row[column + 1] or border)[c]
    end
    return sum
  end
  local result = reference.picture(picture.height, #taps, picture.channels, picture.type, sample)
  result.separable = true
  return result
end

-- The taps of weight(-radius) .. weight(radius), scaled to sum to 1, along a side.
local function sliding(size, radius, weight, border)
  local weights, total, taps = {}, 0, {}
  for k = -radius, radius do
    weights[k] = weight(k)
    total = total + weights[k]
  end
  for i = 0, size - 1 do
    local tap = {}
    for k = -radius, radius do
      local at = reference.border(i + k, size, border) or -1
      tap[at] = (tap[at] or 0) + weights[k] / total
    end
    taps[i + 1] = tap
  end
  return taps
end

-- The entry for axis 1 or 2 of a size that may be one number for both.
local function on_axis(size, axis)
  return type(size) == "table" and size[axis] or size
end

-- radius(axis) and weight(k, axis) describe the window.
local function smooth(picture, radius, weight, options)
  return weighted(picture, options, "replicate", function(result, border)
    for axis = 1, 2 do
      result = across(result, sliding(result.width, radius(axis), function(k)
        return weight(k, axis)
      end, border), border)
    end
    return result
  end)
end

function define.blur(picture, sigma, options)
  return smooth(picture, function(axis)
    return on_axis(options.radius, axis) or math.ceil(3 * on_axis(sigma, axis))
  end, function(k, axis)
    return k == 0 and 1 or math.exp(-k * k / (2 * on_axis(sigma, axis) ^ 2))
  end, options)
end

function define.box_blur(picture, radius, options)
  return smooth(picture, function(axis) return on_axis(radius, axis) end, function() return 1 end,
    options)
end

function define.sharpen(picture, sigma, amount, options)
  local blurred = define.blur(picture, sigma, options)
  local result = like(picture, function(x, y, c)
    local v, soft = picture[y + 1][x + 1][c], blurred[y + 1][x + 1]
    local hidden = options.alpha ~= false and #soft % 2 == 0 and c < #soft and soft[#soft] <= 0
    return hidden and v or v + amount * (v - soft[c])
  end)
  result.separable = blurred.separable
  return result
end

function define.convolve(picture, matrix, options)
  local left, top = floor(#matrix[1] / 2) + 1, floor(#matrix / 2) + 1
  local border = options.border or "replicate"
  return like(picture, function(x, y, c)
    local sum = 0.0
    for j, row in ipairs(matrix) do
      for i, weight in ipairs(row) do
        sum = sum + 1.0 * weight * reference.sample(picture, x + i - left, y + j - top, c, border)
      end
    end
    return sum / (options.scale or 1) + (options.offset or 0)
  end)
end

function define.sobel(picture, options)
  local gx = define.convolve(picture, { { -1, 0, 1 }, { -2, 0, 2 }, { -1, 0, 1 } }, options)
  local gy = define.convolve(picture, { { -1, -2, -1 }, { 0, 0, 0 }, { 1, 2, 1 } }, options)
  if options.axis then
    return options.axis == "x" and gx or gy
  end
  return like(picture, function(x, y, c)
    return math.sqrt(gx[y + 1][x + 1][c] ^ 2 + gy[y + 1][x + 1][c] ^ 2)
  end)
end

local function is_in_window(shape, rx, ry, dx, dy)
  if shape == "cross" then
    return dx == 0 or dy == 0
  end
  return shape ~= "disk" or (dx * ry) ^ 2 + (dy * rx) ^ 2 <= (rx * ry) ^ 2
end

-- The filter that takes the sample this share of the way through its sorted window, NaN last.
local function rank(share)
  return function(picture, radius, options)
    local border, rx, ry = options.border or "replicate", on_axis(radius, 1), on_axis(radius, 2)
    return like(picture, function(x, y, c)
      local window, count = {}, 0
      for dy = -ry, ry do
        for dx = -rx, rx do
          if is_in_window(options.shape, rx, ry, dx, dy) then
            local v = reference.sample(picture, x + dx, y + dy, c, border)
            window[#window + 1], count = v == v and v or nil, count + 1
          end
        end
      end
      table.sort(window)
      return window[1 + share * (count - 1)] or reference.nan
    end)
  end
end

define.erode, define.median, define.dilate = rank(0), rank(0.5), rank(1)

local function sinc(x)
  return x == 0 and 1 or x % 1 == 0 and 0 or math.sin(pi * x) / (pi * x)
end

-- Keys' cubic, with a = -0.5.
local function cubic(x)
  x = abs(x)
  return x < 1 and 1.5 * x ^ 3 - 2.5 * x ^ 2 + 1 or -0.5 * x ^ 3 + 2.5 * x ^ 2 - 4 * x + 2
end

local KERNELS = {
  box = { reach = 0.5, at = function() return 1 end },
  bilinear = { reach = 1, at = function(x) return 1 - abs(x) end },
  bicubic = { reach = 2, at = cubic },
  lanczos = { reach = 3, at = function(x) return sinc(x) * sinc(x / 3) end },
}
KERNELS.nearest = KERNELS.box

-- The weights, summing to 1, of pixels low to high under a kernel stretched about `centre`.
local function window(kernel, centre, stretch, low, high)
  local reach, tap, total = kernel.reach * stretch, {}, 0
  for i = math.max(floor(centre - reach) + 1, low), math.min(floor(centre + reach), high) do
    tap[i] = kernel.at((i - centre) / stretch)
    total = total + tap[i]
  end
  for i, weight in pairs(tap) do
    tap[i] = weight / total
  end
  return tap
end

-- The taps that bring the middle `span` pixels of a side to `count`.
local function scaling(size, span, count, filter)
  local stretch, taps = filter == "nearest" and 1 or math.max(span / count, 1), {}
  for i = 1, count do
    local centre = (size - span) / 2 + (i - 0.5) * span / count - 0.5
    taps[i] = window(KERNELS[filter], centre, stretch, 0, size - 1)
  end
  return taps
end

-- `span` is the width and height of the centred box that is read: all the picture if it is nil.
function define.resize(picture, width, height, options, span)
  local filter = options.filter or "lanczos"
  span = span or { picture.width, picture.height }
  return weighted(picture, options, "replicate", function(source)
    local rows = across(source, scaling(source.width, span[1], width, filter))
    return across(rows, scaling(source.height, span[2], height, filter))
  end)
end

-- The picture whose pixel (x, y) is interpolated at the point that from(x, y) gives.
function define.gather(picture, width, height, from, options)
  local kernel = KERNELS[options.filter or "bilinear"]
  return weighted(picture, options, 0, function(source, border)
    local columns, rows
    return reference.picture(width, height, source.channels, source.type, function(x, y, c)
      if c == 1 then
        local u, v = from(x, y)
        columns = window(kernel, u, 1, -math.huge, math.huge)
        rows = window(kernel, v, 1, -math.huge, math.huge)
      end
      local sum = 0.0
      for j, down in pairs(rows) do
        for i, along in pairs(columns) do
          sum = sum + down * along * reference.sample(source, i, j, c, border)
        end
      end
      return sum
    end)
  end)
end

function define.warp(picture, matrix, options)
  local a, b, c = matrix[1], matrix[2], matrix[3] or { 0, 0, 1 }
  -- Solves for the source point, by Cramer's rule.
  local function from(x, y)
    local p1, p2, p3 = a[1] - x * c[1], a[2] - x * c[2], x * c[3] - a[3]
    local q1, q2, q3 = b[1] - y * c[1], b[2] - y * c[2], y * c[3] - b[3]
    local determinant = p1 * q2 - p2 * q1
    return (p3 * q2 - p2 * q3) / determinant, (p1 * q3 - p3 * q1) / determinant
  end
  local width, height = options.width or picture.width, options.height or picture.height
  return define.gather(picture, width, height, from, options)
end

function define.transpose(picture)
  local width, height = picture.height, picture.width
  return reference.picture(width, height, picture.channels, picture.type, function(x, y, c)
    return picture[x + 1][y + 1][c]
  end)
end

return define
