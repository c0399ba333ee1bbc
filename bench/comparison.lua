-- Puts two runs of the benchmark side by side.
local text = require "lucida.text"

local comparison = {}

local TOLERANCE = 1.03

local function label(record)
  return record.topic .. ": " .. record.case
end

-- Adds both runs' figures and their ratio to the line. True if ours is beyond the tolerance.
local function add_figures(line, our_field, their_field)
  local ours, theirs = tonumber(our_field), tonumber(their_field)
  line[#line + 1] = ours and text.figure(ours) or ""
  line[#line + 1] = theirs and text.figure(theirs) or ""
  line[#line + 1] = ours and theirs and text.fixed(ours / theirs, 3) or ""
  return ours and theirs and ours > TOLERANCE * theirs
end

---@param records table<string, string>[] as `results.read` gives them
---@param baseline table<string, string>[] likewise
---@return bench.Table
function comparison.table(records, baseline)
  local baseline_of, slower, not_compared = {}, 0, 0
  for _, record in ipairs(baseline) do
    baseline_of[label(record)] = record
  end
  local lines = { { "Case", "ms", "Baseline", "Ratio", "Kernel ms", "Baseline", "Ratio", "" } }
  for _, ours in ipairs(records) do
    local line, theirs = { label(ours) }, baseline_of[label(ours)] or { ms = "", kernel_ms = "" }
    local call_slower = add_figures(line, ours.ms, theirs.ms)
    local kernel_slower = add_figures(line, ours.kernel_ms, theirs.kernel_ms)
    local remark = ""
    if ours.ms == "" or theirs.ms == "" then
      not_compared, remark = not_compared + 1, ours.ms == "" and "FAILED" or "no baseline"
    elseif call_slower or kernel_slower then
      slower, remark = slower + 1, call_slower and "SLOWER" or "SLOWER kernel"
    end
    line[#line + 1] = remark
    lines[#lines + 1] = line
  end
  local summary = ("%s: %d more than %s slower, %d not compared."):format(
    text.counted(#records, "case"), slower, text.percent(TOLERANCE - 1), not_compared)
  return { title = "Beside the baseline", lines = lines, align = "lrrrrrrl", notes = { summary } }
end

return comparison
