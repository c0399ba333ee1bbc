-- cells.lua [FOLDER [PICTURE]]: counts a micrograph's bright cells, and measures each into a CSV.
local lc = require "lucida"
local draw = dofile((arg[0]:match(".*/") or "") .. "drawn/draw.lua")

local LEAST_AREA = 30 -- in pixels; anything smaller is debris

local folder = arg[1] or os.getenv("TMPDIR") or "/tmp"
local picture = arg[2] and lc.load(arg[2]) or draw.cells()
local grey = picture:flatten("black"):greyscale():compute()

-- An opening that no cell survives leaves the uneven glow behind them.
local smooth = grey:convert("u16"):blur(1):compute()
local glow = smooth:open(math.min(math.ceil(math.max(grey.width, grey.height) / 8), 4096))
local lifted = (smooth - glow):cast("u16"):compute()

local mask = lifted:threshold("otsu"):fill_holes():open(2, { shape = "disk" })
local labels, count = mask:remove_small(LEAST_AREA):label()

-- A CSV field. The apostrophe stops a spreadsheet from running a file's name as a formula.
local function field(text)
  return '"' .. text:gsub("^%s*[=+@-]", "'%0"):gsub('"', '""') .. '"'
end

local name = field(arg[2] or "drawn")
local lines = { "picture,cell,x,y,area,diameter,mean,max,touches_edge" }
for i, cell in ipairs(labels:regions(grey)) do
  local touches = cell.x == 0 or cell.x + cell.width == grey.width
    or cell.y == 0 or cell.y + cell.height == grey.height
  lines[i + 1] = ("%s,%d,%.2f,%.2f,%d,%.2f,%.6g,%.6g,%d"):format(name, i, cell.centroid[1],
    cell.centroid[2], cell.area, 2 * math.sqrt(cell.area / math.pi), cell.mean[1], cell.max[1],
    touches and 1 or 0)
end
local file = assert(io.open(folder .. "/cells.csv", "w"))
assert(file:write(table.concat(lines, "\n"), "\n"))
assert(file:close())

local outlines = labels:dilate(1):ne(labels)
lc.where(outlines, { 255, 200, 0 }, grey:convert("u8"):swizzle("rrr")):save(folder .. "/cells.png")
print(("Found %d cells, and wrote %s/cells.csv and cells.png"):format(count, folder))
