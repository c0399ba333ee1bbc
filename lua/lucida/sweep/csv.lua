-- A sweep as CSV (RFC 4180, with plain line feeds): a header, then a line for each launch.
local rows = require "lucida.sweep.row"
local text = require "lucida.text"

local HEADER = "launch,grid_x,grid_y,grid_z,block_x,block_y,block_z,shared,ms,gbps,of_copy,"
  .. "differs,findings,device,fits_l2"

-- The apostrophe stops a spreadsheet from running the text as a formula.
local function quoted(s)
  local safe = s:gsub("^%s*[=+@-]", "'%0")
  return safe:find('[",]') and '"' .. safe:gsub('"', '""') .. '"' or safe
end

local function number(value)
  return value and (("%.6g"):format(value):gsub(",", ".")) or ""
end

local function dims(value)
  if not value then
    return ",,"
  end
  local list = type(value) == "table" and value or { value }
  return ("%.0f,%.0f,%.0f"):format(list[1], list[2] or 1, list[3] or 1)
end

---@param sweep lucida.Sweep
---@return string
local function csv(sweep)
  local lines = { HEADER }
  for i, row in ipairs(sweep) do
    lines[i + 1] = table.concat({
      quoted(rows.name(row)), dims(row.launch.grid), dims(row.launch.block),
      text.fixed(row.launch.shared or 0, 0), number(row.ms), number(row.gbps), number(row.of_copy),
      tostring(row.differs == true), table.concat(rows.codes(row), " "),
      quoted(text.plain(sweep.facts.device)), tostring(sweep.facts.fits_l2 == true),
    }, ",")
  end
  return table.concat(lines, "\n") .. "\n"
end

return csv
