-- life.lua [FOLDER [PICTURE]]: Conway's Life, on a mask that wraps round.
local lc = require "lucida"
local stage = dofile((arg[0]:match(".*/") or "") .. "stage.lua")

local function life(cells)
  local count = 0
  for dy = -1, 1 do
    for dx = -1, 1 do
      count = count + cells:at(dx, dy, { border = "wrap" })
    end
  end
  local neighbours = (count - cells) / 255
  return lc.where(neighbours:eq(2), cells, neighbours:eq(3))
end

-- The cells start as the picture's edges.
local first = stage.picture():greyscale():resize(120):sobel():gt(110):compute()
local cells = first
for _ = 2, 6 do
  cells = life(cells):compute()
end
stage.show("life", first, life(cells))

return life
