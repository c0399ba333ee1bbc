-- Filters in plain Lua, written with `at` as a user would write them.
local lc = require "lucida"

local filters = {}

---@param img lucida.Image
---@return lucida.Image x, lucida.Image y
local function slopes(img)
  local x = img:at(1, -1) + img:at(1, 0) * 2 + img:at(1, 1)
    - img:at(-1, -1) - img:at(-1, 0) * 2 - img:at(-1, 1)
  local y = img:at(-1, 1) + img:at(0, 1) * 2 + img:at(1, 1)
    - img:at(-1, -1) - img:at(0, -1) * 2 - img:at(1, -1)
  return x, y
end

---The sum over the offsets from `left` to `right` and from `top` to `bottom`.
---@return lucida.Image
local function sum(img, left, top, right, bottom)
  local total
  for dy = top, bottom do
    for dx = left, right do
      total = total and total + img:at(dx, dy) or img:at(dx, dy)
    end
  end
  return total
end

---@param img lucida.Image
---@return lucida.Image
function filters.sobel(img)
  local x, y = slopes(img)
  return (x * x + y * y):sqrt():cast(img.type)
end

---A step of Conway's Life, on a mask.
---@param cells lucida.Image
---@return lucida.Image
function filters.life(cells)
  local neighbours = (sum(cells, -1, -1, 1, 1) - cells) / 255
  return neighbours:eq(3):bor(neighbours:eq(2):band(cells))
end

---@param img lucida.Image
---@return lucida.Image
function filters.harris(img)
  local function mean(product)
    return sum(product, -1, -1, 1, 1) / 9
  end
  local x, y = slopes(img)
  local xx, yy, xy = mean(x * x), mean(y * y), mean(x * y)
  return xx * yy - xy * xy - (xx + yy) * (xx + yy) * 0.04
end

---@param radius integer
---@param is_round? boolean leaves out the taps beyond the radius, as OpenCV does
---@return fun(img: lucida.Image): lucida.Image
function filters.bilateral(radius, is_round)
  local sigma_space, sigma_value = radius / 2, 25
  return function(img)
    ---@type lucida.Image|number, lucida.Image|number
    local total, weights = 0, 0
    for dy = -radius, radius do
      local reach = is_round and math.floor(math.sqrt(radius * radius - dy * dy)) or radius
      for dx = -reach, reach do
        local other = img:at(dx, dy)
        local difference = other - img
        local weight = (difference * difference * (-0.5 / sigma_value ^ 2)):exp()
          * math.exp(-0.5 * (dx * dx + dy * dy) / sigma_space ^ 2)
        total, weights = total + weight * other, weights + weight
      end
    end
    return (total / weights):cast(img.type)
  end
end

---The mean of the quadrant that varies least.
---@param radius integer
---@return fun(img: lucida.Image): lucida.Image
function filters.kuwahara(radius)
  local count = (radius + 1) ^ 2
  return function(img)
    local squares, best, least = img * img, nil, nil
    for _, corner in ipairs { { -radius, -radius }, { 0, -radius }, { -radius, 0 }, { 0, 0 } } do
      local x, y = corner[1], corner[2]
      local mean = sum(img, x, y, x + radius, y + radius) / count
      local variance = sum(squares, x, y, x + radius, y + radius) / count - mean * mean
      best = best and least and lc.where(variance:lt(least), mean, best) or mean
      least = least and least:minimum(variance) or variance
    end
    return best:cast(img.type)
  end
end

return filters
