-- Writes titled tables and their notes, for a terminal and in Markdown.
local text = require "lucida.text"

---@class bench.Table
---@field title string
---@field lines string[][] the headings, then the rows; with no rows, only the notes are written
---@field align string "l" or "r" for each column
---@field notes? string[]

local tables = {}

local function markdown_grid(lines, align)
  local out = {}
  for i, line in ipairs(lines) do
    local cells = {}
    for c, cell in ipairs(line) do
      cells[c] = cell:gsub("|", "\\|")
    end
    out[i] = "| " .. table.concat(cells, " | ") .. " |"
  end
  table.insert(out, 2, "|" .. align:gsub(".", { l = " --- |", r = " ---: |" }))
  return table.concat(out, "\n")
end

local function write(list, title_mark, grid, note_mark)
  local paragraphs = {}
  for _, each in ipairs(list) do
    paragraphs[#paragraphs + 1] = title_mark .. each.title
    if #each.lines > 1 then
      paragraphs[#paragraphs + 1] = grid(each.lines, each.align)
    end
    if each.notes and #each.notes > 0 then
      paragraphs[#paragraphs + 1] = note_mark .. table.concat(each.notes, "\n" .. note_mark)
    end
  end
  return table.concat(paragraphs, "\n\n") .. "\n"
end

---@param list bench.Table[]
---@return string
function tables.plain(list)
  return write(list, "", text.columns, "")
end

---@param list bench.Table[]
---@return string
function tables.markdown(list)
  return write(list, "### ", markdown_grid, "- ")
end

return tables
