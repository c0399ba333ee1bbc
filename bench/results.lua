-- bench.tsv: a line of headings, then a line for each case. A missing figure is an empty field.
local curve = require "bench.curve"
local peers = require "bench.peers"
local text = require "lucida.text"

local results = {}

local function number(value)
  return value and text.fixed(value, 6) or ""
end

---@param sections bench.Section[]
---@return string tsv
function results.format(sections)
  local lines = { "topic\tcase\tms\tkernel_ms\tof_copy\tpasses\tfirst_call_s\t"
    .. table.concat(peers.names, "_ms\t") .. "_ms\terror" }
  for _, section in ipairs(sections) do
    for _, row in ipairs(section.rows) do
      local fields = { section.name, row.case.name, number(row.ms), number(row.kernel_ms),
        number(row.of_copy), row.passes and text.fixed(row.passes, 0) or "",
        number(row.first_seconds) }
      for _, name in ipairs(peers.names) do
        fields[#fields + 1] = number(row.peers[name])
      end
      fields[#fields + 1] = text.plain(row.error or "")
      lines[#lines + 1] = table.concat(fields, "\t")
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

---curves.tsv: a line of headings, then a line for each point of each curve.
---@param section bench.Section
---@return string tsv
function results.format_points(section)
  local lines = { "case\tsetting\tms" }
  for _, row in ipairs(section.rows) do
    for _, point in ipairs(row.points or {}) do
      lines[#lines + 1] = table.concat(
        { row.case.name, curve.label(row.case.curve, point.setting), number(point.ms) }, "\t")
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

local function split(line)
  local fields = {}
  for field in (line .. "\t"):gmatch("([^\t]*)\t") do
    fields[#fields + 1] = field
  end
  return fields
end

---@param path string
---@return table<string, string>[] records a case's fields, by their headings
function results.read(path)
  local next_line, records = io.lines(path), {}
  local headings = split(next_line())
  for line in next_line do
    local record = {}
    for i, field in ipairs(split(line)) do
      record[headings[i]] = field
    end
    records[#records + 1] = record
  end
  return records
end

return results
