-- main.lua BUILD SIDE PEERS [PATTERN]: `make bench`, as docs/speed.md describes it.
local core = require "lucida.core"
local lc = require "lucida"
local measure = require "bench.measure"
local peers = require "bench.peers"
local report = require "bench.report"

---What a file of bench/cases makes of the image's side.
---@class bench.Topic
---@field title string
---@field cpu? boolean
---@field side? integer if not the one given
---@field peers string[]
---@field [integer] bench.Case a target's base comes before it

local TOPICS = { "point", "filters", "wavelets", "host", "cpu" }

local build, side, pattern = arg[1], tonumber(arg[2]), (arg[4] or ""):lower()
assert(side and side >= 64 and side % 32 == 0, "SIDE must be a multiple of 32, and at least 64")
local wanted_peers = {}
for name in arg[3]:gmatch("[^%s,]+") do
  wanted_peers[name] = peers.titles[name]
    or error("PEERS may list npp, cudart, torch, vips and pywt, got " .. name)
end
local gpu = lc.device() ~= "cpu" and lc.device()
local notes = {}

-- The cases whose "topic: name" matches, and those that their targets need.
local function choose(name, topic)
  local cases, needed = {}, {}
  for i = #topic, 1, -1 do
    local case = topic[i]
    if needed[case.name] or (name .. ": " .. case.name):lower():find(pattern) then
      table.insert(cases, 1, case)
      for _, target in ipairs(case.targets or {}) do
        needed[target.base or case.name] = true
      end
    end
  end
  return cases
end

local function run_topic(topic, cases)
  local section = { title = topic.title, topic = topic, side = topic.side or side, rows = {} }
  lc.use(topic.cpu and "cpu" or gpu)
  for i, case in ipairs(cases) do
    if core.is_terminal() then
      io.stderr:write(case.name, "\27[K\r")
    end
    section.rows[i] = measure.case(case, section.side)
  end
  lc.trim()
  return section
end

-- A peer runs once, for all its topics, which have one side.
local function run_peer(name, sections)
  local rows, jobs, peer_side = {}, {}, nil
  for _, section in ipairs(sections) do
    local has_peer = table.concat(section.topic.peers, " "):find(name, 1, true)
    for _, row in ipairs(has_peer and section.rows or {}) do
      if row.case.job then
        rows[#rows + 1], jobs[#jobs + 1], peer_side = row, row.case.job, section.side
      end
    end
  end
  if not peer_side then
    return
  elseif not wanted_peers[name] then
    notes[#notes + 1] = peers.titles[name] .. " is not in PEERS."
    return
  end
  local times, failures = peers.run(name, build, peer_side, jobs)
  for _, row in ipairs(rows) do
    local ms = times[row.case.job]
    row.peers[name] = ms and ms + (row.surcharge or 0)
  end
  for _, failure in ipairs(failures) do
    notes[#notes + 1] = failure
  end
end

local function hardware()
  local cpu = ("%d CPU threads"):format(lc.configure { threads = 0 }.threads)
  for _, device in ipairs(lc.devices()) do
    if device.id == gpu then
      return device.name .. ", " .. cpu
    end
  end
  return "No GPU in use, so only the CPU's rows ran; " .. cpu
end

local start, sections = core.now(), {}
for _, name in ipairs(TOPICS) do
  local topic = require("bench.cases." .. name)(side)
  local cases = choose(name, topic)
  if #cases > 0 and (gpu or topic.cpu) then
    sections[#sections + 1] = run_topic(topic, cases)
  end
end
for _, name in ipairs { "npp", "cudart", "torch", "vips", "pywt" } do
  run_peer(name, sections)
end
notes[#notes + 1] = ("%s; %s; %.0f s in all."):format(hardware(), _VERSION, core.now() - start)

local plain, markdown = report.render(sections, notes)
io.write(core.is_terminal() and "\27[K" or "", plain)
core.write_file(build .. "/bench.md", markdown)
