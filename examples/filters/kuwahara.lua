-- kuwahara.lua [FOLDER [PICTURE]]: paints each pixel with its calmest quadrant's mean.
local lc = require "lucida"
local stage = dofile((arg[0]:match(".*/") or "") .. "stage.lua")

local function sum_of_square(img, left, top, side)
  local sum = 0
  for dy = top, top + side - 1 do
    for dx = left, left + side - 1 do
      sum = sum + img:at(dx, dy)
    end
  end
  return sum
end

local function kuwahara(img, radius)
  local grey, side = img:greyscale(), radius + 1
  ---@type lucida.Image, lucida.Image|number, lucida.Image|number
  local squares, best, least = grey * grey, 0, math.huge
  for top = -radius, 0, radius do
    for left = -radius, 0, radius do
      local sum = sum_of_square(grey, left, top, side)
      local spread = sum_of_square(squares, left, top, side) * side ^ 2 - sum * sum
      best = lc.where(spread:lt(least), sum_of_square(img, left, top, side), best)
      least = spread:minimum(least)
    end
  end
  return (best / side ^ 2):cast(img.type)
end

local grainy = stage.with_grain(stage.picture(), 50)
stage.show("kuwahara", grainy, kuwahara(grainy, 3))

return kuwahara
