-- Plain definitions of the operations on objects. Pictures are lists of rows of numbers.
local define = {}

function define.rows(width, height, value)
  local rows = {}
  for y = 1, height do
    rows[y] = {}
    for x = 1, width do
      rows[y][x] = value(x, y)
    end
  end
  return rows
end

function define.map(rows, value)
  return define.rows(#rows[1], #rows, function(x, y) return value(rows[y][x], x, y) end)
end

-- Floods each object from its first pixel. Returns the labels and their count.
function define.label(mask, connectivity)
  local labels, count = define.map(mask, function() return 0 end), 0
  local function flood(stack)
    while #stack > 0 do
      local y, x = table.remove(stack), table.remove(stack)
      if mask[y] and (mask[y][x] or 0) ~= 0 and labels[y][x] == 0 then
        labels[y][x] = count
        for dy = -1, 1 do
          for dx = -1, 1 do
            if connectivity == 8 or dx * dy == 0 then
              stack[#stack + 1] = x + dx
              stack[#stack + 1] = y + dy
            end
          end
        end
      end
    end
  end
  for y, row in ipairs(mask) do
    for x, value in ipairs(row) do
      if value ~= 0 and labels[y][x] == 0 then
        count = count + 1
        flood { x, y }
      end
    end
  end
  return labels, count
end

-- For each label, how many of its pixels pass `test(x, y)`; nil if none does.
local function tally(labels, test)
  local counts = {}
  define.map(labels, function(label, x, y)
    counts[label] = label > 0 and test(x, y) and (counts[label] or 0) + 1 or counts[label]
  end)
  return counts
end

function define.hysteresis(image, low, high, connectivity)
  local labels = define.label(define.map(image, function(v) return v > low and 1 or 0 end),
    connectivity)
  local strong = tally(labels, function(x, y) return image[y][x] > high end)
  return define.map(labels, function(label) return strong[label] and 255 or 0 end)
end

function define.fill_holes(mask)
  local gaps = define.label(define.map(mask, function(v) return v == 0 and 1 or 0 end), 4)
  local open = tally(gaps, function(x, y)
    return x == 1 or y == 1 or x == #mask[1] or y == #mask
  end)
  return define.map(gaps, function(label) return open[label] and 0 or 255 end)
end

function define.remove_small(mask, area)
  local labels = define.label(mask, 8)
  local areas = tally(labels, function() return true end)
  return define.map(mask, function(v, x, y)
    return (areas[labels[y][x]] or 0) >= area and v or 0
  end)
end

-- By the gradient's angle, where lucida compares slopes.
function define.canny(image, low, high)
  local width, height = #image[1], #image
  local function at(x, y)
    return image[math.max(1, math.min(y, height))][math.max(1, math.min(x, width))]
  end
  local slopes = define.map(image, function(_, x, y)
    local dx, dy = 0, 0
    for i, weight in pairs { [-1] = 1, [0] = 2, [1] = 1 } do
      dx = dx + weight * (at(x + 1, y + i) - at(x - 1, y + i))
      dy = dy + weight * (at(x + i, y + 1) - at(x + i, y - 1))
    end
    return { length = math.sqrt(dx * dx + dy * dy), angle = math.deg(math.atan(dy / dx)) }
  end)
  local function length(x, y)
    return slopes[y] and slopes[y][x] and slopes[y][x].length or 0
  end
  return define.hysteresis(define.map(slopes, function(slope, x, y)
    local own, steepness, turn = slope.length, math.abs(slope.angle), slope.angle < 0 and -1 or 1
    local is_peak = own > length(x - turn, y - 1) and own > length(x + turn, y + 1)
    if steepness < 22.5 then
      is_peak = own > length(x - 1, y) and own >= length(x + 1, y)
    elseif steepness > 67.5 then
      is_peak = own > length(x, y - 1) and own >= length(x, y + 1)
    end
    return is_peak and own or 0
  end), low, high, 8)
end

-- The pixels of `image`, if it is given, are lists. Every label up to the greatest must be used.
function define.regions(labels, image)
  local regions = {}
  define.map(labels, function(label, column, row)
    if label <= 0 then
      return
    end
    local x, y = column - 1, row - 1
    local r = regions[label] or { area = 0, x = x, y = y, width = 0, centroid = { 0, 0 } }
    regions[label], r.area, r.height = r, r.area + 1, y - r.y + 1
    r.x, r.width = math.min(r.x, x), math.max(r.x + r.width, x + 1) - math.min(r.x, x)
    r.centroid = { r.centroid[1] + x, r.centroid[2] + y }
    for c, v in ipairs(image and image[row][column] or {}) do
      r.sum, r.min, r.max, r.mean = r.sum or {}, r.min or {}, r.max or {}, r.mean or {}
      r.sum[c] = (r.sum[c] or 0) + v
      r.min[c], r.max[c] = math.min(r.min[c] or v, v), math.max(r.max[c] or v, v)
      r.mean[c] = r.sum[c] / r.area
    end
  end)
  for _, r in pairs(regions) do
    r.centroid = { r.centroid[1] / r.area, r.centroid[2] / r.area }
  end
  return regions
end

-- Noise in which `percent` of the pixels are set, to values from 1 to 255.
function define.noise(width, height, percent, random)
  return define.rows(width, height, function()
    return random(1, 100) <= percent and random(1, 255) or 0
  end)
end

-- Asserts that an image has one channel with these rows. It is far quicker than `assert.same`.
function define.check(image, rows, what)
  assert(image.width == #rows[1] and image.height == #rows and image.channels == 1, what)
  define.map(image:to_table(), function(got, x, y)
    if got ~= rows[y][x] then
      error(("%s: pixel (%d, %d) is %s, not %s"):format(what, x - 1, y - 1, got, rows[y][x]))
    end
  end)
end

return define
