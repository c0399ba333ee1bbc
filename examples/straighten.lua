-- straighten.lua [FOLDER [PICTURE X1 Y1 X2 Y2 X3 Y3 X4 Y4]]: makes a photographed page flat and
-- upright, from its corners. They go clockwise from the page's top left.
local lc = require "lucida"
local draw = dofile((arg[0]:match(".*/") or "") .. "drawn/draw.lua")

local folder = arg[1] or os.getenv("TMPDIR") or "/tmp"
local photo, corners
if arg[2] then
  photo, corners = lc.load(arg[2]), {}
  for i = 1, 4 do
    local x, y = tonumber(arg[2 * i + 1] or ""), tonumber(arg[2 * i + 2] or "")
    assert(x and y, "after the picture, give x and y for each of the four corners")
    corners[i] = { x, y }
  end
else
  photo, corners = draw.page_on_desk()
end

-- Each side gets the longer of its two lengths in the photograph, so that no detail is lost.
local function length(i, j)
  return math.sqrt((corners[i][1] - corners[j][1]) ^ 2 + (corners[i][2] - corners[j][2]) ^ 2)
end
local right = math.ceil(math.max(length(1, 2), length(4, 3)))
local bottom = math.ceil(math.max(length(1, 4), length(2, 3)))

local matrix = lc.homography(corners, { { 0, 0 }, { right, 0 }, { right, bottom }, { 0, bottom } })
local page = photo:warp(matrix, { width = right + 1, height = bottom + 1, filter = "bicubic" })

photo:save(folder .. "/straighten_before.png")
page:save(folder .. "/straighten.png")
print(("Wrote %s/straighten.png, of %dx%d"):format(folder, page.width, page.height))
