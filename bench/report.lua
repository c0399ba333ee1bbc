-- The benchmark's table, for a terminal and in Markdown.
local peers = require "bench.peers"
local text = require "lucida.text"

local report = {}

local HEADINGS = { "Case", "ms", "Of copy", "Passes", "Compile s", "NPP ms", "PyTorch ms",
  "Other ms", "Target", "Met" }
local ALIGN = "lrrrrrrrll"
local COMPILE_LIMIT = 2

local function figure(value)
  return value and text.figure(value) or "-"
end

local function other_peer(row)
  for name, ms in pairs(row.peers) do
    if name ~= "npp" and name ~= "torch" then
      return peers.titles[name] .. " " .. figure(ms)
    end
  end
  return "-"
end

local function verdict(target, row, named)
  local base = named[target.base]
  if row.error or base and base.error then
    return "?"
  end
  local met, reached = target.judge(row, base)
  return met == nil and "?" or met and "yes" or "NO", reached
end

local function cells(row, named, tally)
  local wanted, verdicts = {}, {}
  for i, target in ipairs(row.case.targets or {}) do
    local word, reached = verdict(target, row, named)
    tally[word] = tally[word] + 1
    wanted[i], verdicts[i] = target.text, reached and word .. " " .. reached or word
  end
  local failure = row.error and text.plain((row.error:gsub("^[%w./_]+:%d+: ", "")))
  return {
    row.case.name,
    figure(row.ms),
    row.of_copy and text.percent(row.of_copy) or "-",
    row.passes and text.count(row.passes) or "-",
    row.compile and text.fixed(row.compile, 2) or "-",
    figure(row.peers.npp),
    figure(row.peers.torch),
    other_peer(row),
    table.concat(wanted, ", "),
    failure and "error: " .. failure or table.concat(verdicts, ", "),
  }
end

local function slowest_compile(named)
  local slowest
  for _, row in pairs(named) do
    if row.compile and (not slowest or row.compile > slowest.compile) then
      slowest = row
    end
  end
  return slowest and ("Slowest first call: %s s (%s); within %d s: %s."):format(
    text.fixed(slowest.compile, 2), slowest.case.name, COMPILE_LIMIT,
    slowest.compile <= COMPILE_LIMIT and "yes" or "NO")
end

local function markdown(lines)
  local out = {}
  for i, line in ipairs(lines) do
    local row = {}
    for c = 1, #HEADINGS do
      row[c] = (line[c] or ""):gsub("|", "\\|")
    end
    row[1] = #line == 1 and "**" .. row[1] .. "**" or row[1]
    out[i] = "| " .. table.concat(row, " | ") .. " |"
  end
  table.insert(out, 2, "|" .. ALIGN:gsub(".", { l = " --- |", r = " ---: |" }))
  return table.concat(out, "\n")
end

---@param sections {title: string, rows: bench.Row[]}[]
---@param notes string[] to go below the table
---@return string plain
---@return string markdown
function report.render(sections, notes)
  local lines, named, tally = { HEADINGS }, {}, { yes = 0, NO = 0, ["?"] = 0 }
  for _, section in ipairs(sections) do
    lines[#lines + 1] = { section.title }
    for _, row in ipairs(section.rows) do
      named[row.case.name] = row
      lines[#lines + 1] = cells(row, named, tally)
    end
  end
  local below = {
    ("Targets: %d met, %d missed, %d not judged."):format(tally.yes, tally.NO, tally["?"]),
    slowest_compile(named),
  }
  for _, note in ipairs(notes) do
    below[#below + 1] = note
  end
  local marked = markdown(lines) .. "\n\n- " .. table.concat(below, "\n- ") .. "\n"
  for _, line in ipairs(lines) do
    line[1] = #line == 1 and line[1] or "  " .. line[1]
  end
  return text.columns(lines, ALIGN) .. "\n\n" .. table.concat(below, "\n") .. "\n", marked
end

return report
