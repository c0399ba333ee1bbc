-- sobel.lua [FOLDER [PICTURE]]: Sobel's edge strength, written with `at`.
local stage = dofile((arg[0]:match(".*/") or "") .. "stage.lua")

local function slopes(img)
  local right = img:at(1, -1) + 2 * img:at(1, 0) + img:at(1, 1)
  local left = img:at(-1, -1) + 2 * img:at(-1, 0) + img:at(-1, 1)
  local below = img:at(-1, 1) + 2 * img:at(0, 1) + img:at(1, 1)
  local above = img:at(-1, -1) + 2 * img:at(0, -1) + img:at(1, -1)
  return right - left, below - above
end

local function sobel(img)
  local x, y = slopes(img)
  return (x * x + y * y):sqrt():cast(img.type)
end

local grey = stage.picture():greyscale():compute()
stage.show("sobel", grey, sobel(grey))

return sobel
