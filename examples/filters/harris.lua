-- harris.lua [FOLDER [PICTURE]]: marks Harris's corners. A window reads another window.
local lc = require "lucida"
local stage = dofile((arg[0]:match(".*/") or "") .. "stage.lua")

local function sum_around(img)
  local row = img:at(-1, 0) + img + img:at(1, 0)
  return row:at(0, -1) + row + row:at(0, 1)
end

local function harris(img)
  local x, y = img:at(1, 0) - img:at(-1, 0), img:at(0, 1) - img:at(0, -1)
  local xx, yy, xy = sum_around(x * x), sum_around(y * y), sum_around(x * y)
  return xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy)
end

local picture = stage.picture()
local response = harris(picture:greyscale():convert("f32"):blur(1):compute())
print(response:explain())

-- A corner is the strongest pixel for some way around.
local is_corner = response:eq(response:dilate(4)):band(response:gt(0.0006))
local rings = is_corner:dilate(3, { shape = "disk" }):gt(is_corner:dilate(1))
stage.show("harris", picture, lc.where(rings, "#f00", picture))

return harris
