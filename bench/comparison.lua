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

-- For each topic, the geometric mean of its cases' speeds, as called, over the baseline's.
local function add_means(notes, records, baseline_of)
  local topics = {}
  for _, ours in ipairs(records) do
    local ms, their_ms = tonumber(ours.ms), tonumber((baseline_of[label(ours)] or { ms = "" }).ms)
    if ms and their_ms then
      if #topics == 0 or topics[#topics].name ~= ours.topic then
        topics[#topics + 1] = { name = ours.topic, log_sum = 0, count = 0 }
      end
      local topic = topics[#topics]
      topic.log_sum, topic.count = topic.log_sum + math.log(their_ms / ms), topic.count + 1
    end
  end
  for _, topic in ipairs(topics) do
    notes[#notes + 1] = ("%s: %sx the baseline's speed, as the geometric mean of %s."):format(
      topic.name, text.fixed(math.exp(topic.log_sum / topic.count), 2),
      text.counted(topic.count, "case"))
  end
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
  local notes = { ("%s: %d more than %s slower, %d not compared."):format(
    text.counted(#records, "case"), slower, text.percent(TOLERANCE - 1), not_compared) }
  add_means(notes, records, baseline_of)
  return { title = "Beside the baseline", lines = lines, align = "lrrrrrrl", notes = notes }
end

return comparison
