-- A sweep as an SVG bar chart: a bar for each launch, and a line at the copy rate. It brings its
-- own background, light or dark as the reader prefers, so that it reads on any page.
local rows = require "lucida.sweep.row"
local text = require "lucida.text"

local MARGIN, PLOT, ROW, BAR, LINE = 16, 380, 26, 16, 20
local LETTER, TITLE_LETTER = 7.8, 9.6 -- widths of a character in a monospaced face, at 13 and 16

local STYLE = [[
<style>
text{font:13px "DejaVu Sans Mono",Menlo,Consolas,monospace;fill:#1f2328}
.title{font-size:16px;font-weight:bold}.quiet{fill:#59636e}.page{fill:#fff}.rule{stroke:#d8dee4}
.bar{fill:#79aede}.best{fill:#1668b8}.differs{fill:#d1453b}
.copy{stroke:#b35900;stroke-width:2;stroke-dasharray:5 4}.rate{fill:#b35900}
@media (prefers-color-scheme:dark){
text{fill:#e6edf3}.quiet{fill:#9aa4af}.page{fill:#161b22}.rule{stroke:#343b44}
.bar{fill:#39689b}.best{fill:#62b0ff}.copy{stroke:#f0a04b}.rate{fill:#f0a04b}}
</style>]]

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }

-- The multi-byte UTF-8 sequences that XML allows. One bad byte would make the file unreadable.
local CHARACTERS = {
  "^[\194-\223][\128-\191]", "^\224[\160-\191][\128-\191]",
  "^[\225-\236\238][\128-\191][\128-\191]",
  "^\237[\128-\159][\128-\191]", "^\239[\128-\190][\128-\191]", "^\239\191[\128-\189]",
  "^\240[\144-\191][\128-\191][\128-\191]", "^[\241-\243][\128-\191][\128-\191][\128-\191]",
  "^\244[\128-\143][\128-\191][\128-\191]",
}

local function well_formed(sequence)
  for _, pattern in ipairs(CHARACTERS) do
    if sequence:match(pattern) == sequence then
      return sequence
    end
  end
  return "?"
end

local function escaped(s)
  return (text.plain(s):gsub("[\128-\255][\128-\191]*", well_formed):gsub('[&<>"]', ENTITIES))
end

local function at(value)
  return text.fixed(value, 1)
end

local function label(x, y, class, anchor, s)
  return ('<text x="%s" y="%s" class="%s" text-anchor="%s">%s</text>'):format(
    at(x), at(y), class, anchor, escaped(s))
end

local function upright(x, top, bottom, class)
  return ('<line x1="%s" y1="%s" x2="%s" y2="%s" class="%s"/>'):format(
    at(x), at(top), at(x), at(bottom), class)
end

-- The least of 1, 2 and 5 times a power of ten that reaches `most` in five steps.
local function tick_step(most)
  local power = 10 ^ math.floor(math.log(most / 5) / math.log(10))
  for _, factor in ipairs { 1, 2, 5 } do
    if factor * power * 5 >= most then
      return factor * power
    end
  end
  return 10 * power
end

local function remark(row)
  return row.differs and "output differs" or rows.codes(row)[1] or ""
end

-- Bars show rates; they show times if a row has no rate, as for a kernel that moves no data.
local function measure_of(sweep)
  for _, row in ipairs(sweep) do
    if not (row.gbps and row.gbps > 0 and row.gbps < math.huge) then
      return "ms", "ms (shorter is faster)"
    end
  end
  return "gbps", "GB/s (longer is faster)"
end

local function lay_out(sweep)
  local facts = sweep.facts
  local plan = { title = facts.title or "Launch sweep", setting = rows.setting(facts) }
  plan.key, plan.axis = measure_of(sweep)
  plan.copy = plan.key == "gbps" and facts.copy_gbps or nil
  local most, names, times, remarks = plan.copy or 1e-6, 0, 0, 0
  for _, row in ipairs(sweep) do
    most = math.max(most, row[plan.key])
    names = math.max(names, text.width(rows.name(row)))
    times = math.max(times, #text.figure(row.ms) + #" ms")
    remarks = math.max(remarks, #remark(row))
  end
  plan.step = tick_step(most)
  plan.ticks = math.ceil(most / plan.step)
  plan.scale = PLOT / (plan.ticks * plan.step)
  plan.left = MARGIN + (names + 1) * LETTER
  plan.times = plan.left + PLOT + (times + 2) * LETTER
  plan.top = MARGIN + 3.5 * LINE
  plan.bottom = plan.top + #sweep * ROW
  plan.width = math.ceil(MARGIN + math.max(plan.times + (remarks + 2) * LETTER,
    MARGIN + text.width(plan.title) * TITLE_LETTER,
    MARGIN + math.max(text.width(plan.setting), #rows.FITS_L2) * LETTER))
  plan.height = math.ceil(plan.bottom + (facts.fits_l2 and 3.2 or 2) * LINE + MARGIN)
  return plan
end

local function draw_axis(out, plan)
  local decimals = math.max(0, math.ceil(-math.log(plan.step) / math.log(10) - 1e-9))
  for tick = 0, plan.ticks do
    local value = tick * plan.step
    local x = plan.left + value * plan.scale
    out[#out + 1] = upright(x, plan.top, plan.bottom, "rule")
    out[#out + 1] = label(x, plan.bottom + LINE - 4, "quiet", "middle",
      decimals > 0 and text.fixed(value, decimals) or text.count(value))
  end
  local centre = plan.left + PLOT / 2
  out[#out + 1] = label(centre, plan.bottom + 2 * LINE - 4, "quiet", "middle", plan.axis)
end

local function draw_bars(out, plan, sweep)
  local fastest = rows.fastest(sweep)
  for i, row in ipairs(sweep) do
    local middle = plan.top + (i - 0.5) * ROW
    local baseline = middle + 4.5
    local class = row.differs and "differs" or row == fastest and "best" or "bar"
    out[#out + 1] = label(plan.left - LETTER, baseline, "name", "end", rows.name(row))
    out[#out + 1] = ('<rect x="%s" y="%s" width="%s" height="%d" class="%s"/>'):format(
      at(plan.left), at(middle - BAR / 2), at(math.max(1, row[plan.key] * plan.scale)), BAR, class)
    out[#out + 1] = label(plan.times, baseline, "time", "end", text.figure(row.ms) .. " ms")
    out[#out + 1] = label(plan.times + 2 * LETTER, baseline, row.differs and "differs" or "quiet",
      "start", remark(row))
  end
end

---@param sweep lucida.Sweep
---@return string svg
local function chart(sweep)
  local plan = lay_out(sweep)
  local out = {
    ('<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %d %d">')
      :format(plan.width, plan.height, plan.width, plan.height),
    "<title>" .. escaped(plan.title) .. "</title>",
    STYLE,
    '<rect width="100%" height="100%" rx="6" class="page"/>',
    label(MARGIN, MARGIN + 14, "title", "start", plan.title),
    label(MARGIN, MARGIN + 14 + LINE, "quiet", "start", plan.setting),
  }
  draw_axis(out, plan)
  draw_bars(out, plan, sweep)
  if plan.copy then
    local x = plan.left + plan.copy * plan.scale
    out[#out + 1] = upright(x, plan.top - 4, plan.bottom, "copy")
    out[#out + 1] = label(x, plan.top - 9, "rate", "middle", "copy rate")
  end
  if sweep.facts.fits_l2 then
    out[#out + 1] = label(MARGIN, plan.height - MARGIN, "quiet", "start", rows.FITS_L2)
  end
  return table.concat(out, "\n") .. "\n</svg>\n"
end

return chart
