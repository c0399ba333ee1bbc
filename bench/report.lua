-- Arranges the results as the tables of docs/speed.md, followed by the targets and the notes.
local curve = require "bench.curve"
local peers = require "bench.peers"
local text = require "lucida.text"

---The rows that were measured of one topic.
---@class bench.Section
---@field name string the topic's, as ONLY matches it
---@field topic bench.Topic
---@field side integer
---@field rows bench.Row[]

local report = {}

local COMPILE_LIMIT_SECONDS = 2

local function figure(value)
  return value and text.figure(value)
end

-- A small share keeps a decimal, since 1.4% and 0.6% are far apart.
local function percent(share)
  return share and text.fixed(100 * share, share < 0.0995 and 1 or 0) .. "%"
end

-- The least or the greatest time of a curve.
local function extreme_ms(row, choose)
  local ms
  for _, point in ipairs(row.points or {}) do
    ms = choose(ms or point.ms, point.ms)
  end
  return ms
end

-- Each column is a heading, and a function that gives a row's cell or nil.
local COLUMNS = {
  ms = { "ms", function(row) return row.error and "error" or figure(row.ms) end },
  kernel = { "Kernel ms", function(row) return figure(row.kernel_ms) end },
  of_copy = { "Of copy", function(row) return percent(row.of_copy) end },
  passes = { "Passes", function(row) return row.passes and text.count(row.passes) end },
  first_call = { "First call, s", function(row)
    return row.first_seconds and text.fixed(row.first_seconds, 2)
  end },
  overhead = { "Over the kernel, µs", function(row)
    return row.kernel_ms and text.fixed(1e3 * (row.ms - row.kernel_ms), 1)
  end },
  over_seen = { "Over a seen size, µs", function(row)
    return row.seen_ms and text.fixed(1e3 * (row.ms - row.seen_ms), 1)
  end },
  fastest = { "Least ms", function(row) return figure(extreme_ms(row, math.min)) end },
  slowest = { "Most ms", function(row) return figure(extreme_ms(row, math.max)) end },
  step = { "Largest step", function(row)
    return row.step and text.fixed(row.step.ratio, 2) .. "x"
  end },
  step_place = { "Going from", function(row)
    return row.step and curve.label(row.case.curve, row.step.from) .. " to "
      .. curve.label(row.case.curve, row.step.to)
  end },
}

local function columns_of(topic)
  local columns = { COLUMNS.ms, COLUMNS.kernel }
  for _, name in ipairs(topic.columns or { "of_copy", "passes" }) do
    columns[#columns + 1] = COLUMNS[name]
  end
  for _, name in ipairs(peers.names) do
    columns[#columns + 1] = { peers.titles[name] .. " ms", function(row)
      return figure(row.peers[name])
    end }
  end
  return columns
end

-- A case that failed has no share, and a mean of the rest would look better than the truth.
local function mean_share(rows)
  local sum, failed = 0, 0
  for _, row in ipairs(rows) do
    if row.error then
      failed = failed + 1
    else
      sum = sum + math.log(row.of_copy)
    end
  end
  return failed == 0 and math.exp(sum / #rows) or nil, failed
end

local function mean_note(rows, total)
  local mean, failed = mean_share(rows)
  if not mean then
    return ("No geometric mean: %d of %s failed."):format(failed, text.counted(#rows, "case"))
  end
  return ("Geometric mean of %s %d cases: %s%% of the copy rate."):format(
    #rows == total and "all" or #rows .. " of the", total, figure(100 * mean))
end

-- A row for each case. A column in which no case has a figure is left out.
local function cases_table(topic, rows)
  local lines = { { "Case" } }
  for i, row in ipairs(rows) do
    lines[i + 1] = { row.case.name }
  end
  for _, column in ipairs(columns_of(topic)) do
    local cells = {}
    for i, row in ipairs(rows) do
      cells[i + 1] = column[2](row)
    end
    if next(cells) then
      cells[1] = column[1]
      for i, line in ipairs(lines) do
        line[#line + 1] = cells[i] or ""
      end
    end
  end
  return { title = topic.title, lines = lines, align = "l" .. ("r"):rep(#lines[1] - 1),
    notes = { topic.mean and mean_note(rows, #topic) or nil } }
end

-- A variant's figure as called, and the same figure for its kernels alone.
local function variant_cells(row)
  if row.error then
    return "error", ""
  elseif row.case.variant.in_ms then
    return figure(row.ms), figure(row.kernel_ms) or ""
  end
  return percent(row.of_copy), row.kernel_ms and percent(row.of_copy * row.ms / row.kernel_ms) or ""
end

-- A row for each case that has variants, and two columns for each kind of variant.
local function variants_table(rows)
  local headings, line_of, column_of = { "Case" }, {}, {}
  local lines = { headings }
  for _, row in ipairs(rows) do
    local name, title = row.case.variant.of, row.case.variant.title
    if not line_of[name] then
      line_of[name] = { name }
      lines[#lines + 1] = line_of[name]
    end
    if not column_of[title] then
      column_of[title] = #headings + 1
      headings[#headings + 1] = title .. (row.case.variant.in_ms and ", ms" or "")
      headings[#headings + 1] = "Kernel"
    end
    line_of[name][column_of[title]], line_of[name][column_of[title] + 1] = variant_cells(row)
  end
  for _, line in ipairs(lines) do
    for c = 1, #headings do
      line[c] = line[c] or ""
    end
  end
  return { title = "The same filters on other images", lines = lines,
    align = "l" .. ("r"):rep(#headings - 1) }
end

-- Neighbouring topics with one title share a table.
local function result_tables(sections)
  local list, rows, variants = {}, {}, {}
  for i, section in ipairs(sections) do
    for _, row in ipairs(section.rows) do
      table.insert(row.case.variant and variants or rows, row)
    end
    if not sections[i + 1] or sections[i + 1].topic.title ~= section.topic.title then
      list[#list + 1] = #rows > 0 and cases_table(section.topic, rows) or nil
      list[#list + 1] = #variants > 0 and variants_table(variants) or nil
      rows, variants = {}, {}
    end
  end
  return list
end

-- Each line of the targets' table is a label, and a list of {what was wanted, whether it was met
-- (nil if a figure is missing), what was reached}.

local function add_cases(judged, section)
  local named = {}
  for _, row in ipairs(section.rows) do
    named[row.case.name] = row
    local verdicts = {}
    for i, target in ipairs(row.case.targets or {}) do
      local base = named[target.base]
      local failed = row.error or base and base.error
      verdicts[i] = failed and { target.text } or { target.text, target.judge(row, base) }
    end
    judged[#judged + 1] = #verdicts > 0 and { section.name .. ": " .. row.case.name, verdicts }
      or nil
  end
end

-- The mean is judged only if all the topic's cases ran.
local function add_mean(judged, section)
  local least = section.topic.least_mean
  if least and #section.rows == #section.topic then
    local mean = mean_share(section.rows)
    local reached = mean and figure(100 * mean) .. "%"
    judged[#judged + 1] = { section.name .. ": the geometric mean",
      { { percent(least) .. " of copy", mean and mean >= least, reached } } }
  end
end

local function add_first_call(judged, sections)
  local seconds, name = 0, nil
  for _, section in ipairs(sections) do
    for _, row in ipairs(section.rows) do
      if row.compiled and row.first_seconds > seconds then
        seconds, name = row.first_seconds, section.name .. ": " .. row.case.name
      end
    end
  end
  judged[#judged + 1] = name and { ("the slowest first call (%s)"):format(name), { {
    ("<= %d s"):format(COMPILE_LIMIT_SECONDS), seconds <= COMPILE_LIMIT_SECONDS,
    text.fixed(seconds, 2) .. " s" } } }
end

local function targets_table(sections)
  local judged = {}
  for _, section in ipairs(sections) do
    add_cases(judged, section)
    add_mean(judged, section)
  end
  add_first_call(judged, sections)

  local lines, tally = { { "Case", "Target", "Met" } }, { yes = 0, NO = 0, ["?"] = 0 }
  for _, line in ipairs(judged) do
    local wanted, words = {}, {}
    for i, verdict in ipairs(line[2]) do
      local met, reached = verdict[2], verdict[3]
      local word = met == nil and "?" or met and "yes" or "NO"
      tally[word] = tally[word] + 1
      wanted[i], words[i] = verdict[1], reached and word .. " " .. reached or word
    end
    lines[#lines + 1] = { line[1], table.concat(wanted, ", "), table.concat(words, ", ") }
  end
  return { title = "Targets", lines = lines, align = "lll",
    notes = { ("%d met, %d missed, %d not judged."):format(tally.yes, tally.NO, tally["?"]) } }
end

local function notes_table(sections, more_notes)
  local notes = {}
  for _, section in ipairs(sections) do
    for _, row in ipairs(section.rows) do
      if row.error then
        notes[#notes + 1] = ("%s: %s failed: %s"):format(section.name, row.case.name,
          text.plain((row.error:gsub("^[%w./_]+:%d+: ", ""))))
      end
    end
  end
  for _, note in ipairs(more_notes) do
    notes[#notes + 1] = note
  end
  return { title = "Notes", lines = {}, align = "", notes = notes }
end

---@param sections bench.Section[]
---@param notes string[] to go at the end
---@return bench.Table[]
function report.tables(sections, notes)
  local list = result_tables(sections)
  list[#list + 1] = targets_table(sections)
  list[#list + 1] = notes_table(sections, notes)
  return list
end

return report
