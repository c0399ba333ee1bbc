-- bilateral.lua [FOLDER [PICTURE]]: smooths noise, and keeps edges.
local stage = dofile((arg[0]:match(".*/") or "") .. "stage.lua")

local function bilateral(img, radius, sigma_space, sigma_value)
  local total, weights = 0, 0
  for dy = -radius, radius do
    for dx = -radius, radius do
      local other = img:at(dx, dy)
      local gap = other - img
      local near = math.exp(-0.5 * (dx * dx + dy * dy) / sigma_space ^ 2)
      local weight = (gap * gap * (-0.5 / sigma_value ^ 2)):exp() * near
      total, weights = total + weight * other, weights + weight
    end
  end
  return (total / weights):cast(img.type)
end

local noisy = stage.with_grain(stage.picture(), 60)
stage.show("bilateral", noisy, bilateral(noisy, 3, 2.5, 35))

return bilateral
