-- Measures a list of launches, for a chain or for a user's kernel.
local check = require "lucida.check"
local jobs = require "lucida.launch.job"
local progress = require "lucida.progress"
local report = require "lucida.sweep.report"
local rows = require "lucida.sweep.row"

local sweeps = {}

---What is being swept: a lazy image or a user's kernel, behind the same three functions.
---@class lucida.Subject
---@field title string
---@field device string its name
---@field l2_bytes? integer
---@field explain fun(launch: table): lucida.Launch, lucida.Finding[] raises if it is illegal
---@field run fun(launch: lucida.Launch): lucida.Image ...
---@field time fun(launch: lucida.Launch): table

-- A row for each launch, with no times yet. So every launch is checked before any is run.
local function blank_rows(launches, subject)
  local count = #check.type("sweep", "launches", launches, "table")
  for key in pairs(launches) do
    if type(key) ~= "number" or key < 1 or key > count then
      count = 0
    end
  end
  if count == 0 then
    check.fail("sweep", "launches must be a list of one or more, such as {{grid = 64, block = 32}}")
  end
  local list = {}
  for i = 1, count do
    check.type("sweep", ("launches[%d]"):format(i), launches[i], "table")
    local given = jobs.with(launches[i], {})
    local label = given.label ~= nil and check.type("sweep", "label", given.label, "string") or nil
    given.label = nil
    local launch, findings = subject.explain(given)
    list[i] = { label = label, launch = launch, findings = findings }
  end
  return list
end

local function bytes_of(images)
  local parts = {}
  for i, image in ipairs(images) do
    parts[i] = check.call("sweep", image.bytes, image)
    image:free()
  end
  return parts
end

local function differ(a, b)
  for i = 1, #a do
    if a[i] ~= b[i] then
      return true
    end
  end
  return false
end

local function measure(list, subject, bar)
  local first, timing
  for _, row in ipairs(list) do
    local results = bytes_of { subject.run(row.launch) }
    first = first or results
    timing = subject.time(row.launch)
    row.ms, row.gbps, row.of_copy = timing.ms, timing.gbps, timing.of_copy
    row.differs = differ(first, results)
    bar:step(1, rows.name(row))
  end
  return timing
end

---@param launches table[]
---@param subject lucida.Subject
---@return lucida.Sweep
function sweeps.run(launches, subject)
  local list = blank_rows(launches, subject)
  local timing = progress.during({ label = "sweep", total = #list }, function(bar)
    return measure(list, subject, bar)
  end)
  return report.new(list, {
    title = subject.title,
    device = subject.device,
    bytes = timing.bytes,
    copy_gbps = timing.bytes > 0 and timing.gbps / timing.of_copy or nil,
    fits_l2 = timing.bytes > 0 and timing.bytes <= (subject.l2_bytes or 0),
  })
end

return sweeps
