-- The report on a launch: its figures and findings, and how they print.
local cost = require "lucida.launch.cost"
local faults = require "lucida.launch.faults"
local findings = require "lucida.launch.findings"
local jobs = require "lucida.launch.job"
local limits = require "lucida.launch.limits"
local occupancy = require "lucida.launch.occupancy"
local sectors = require "lucida.launch.sectors"
local text = require "lucida.text"

local report = {}

---Plain data, fit for JSON. An illegal launch has 0 for every figure that needs it to run.
---@class lucida.Report
---@field gpu string the card's name
---@field sms integer on the card
---@field grid integer[]
---@field block integer[]
---@field blocks integer
---@field threads integer in the whole launch
---@field warps_per_block integer
---@field blocks_per_sm integer that an SM can hold at once
---@field limited_by lucida.Limiter|"invalid"
---@field sms_used integer
---@field waves number the launch's blocks, divided by the blocks that the card holds at once
---@field lane_use number 0..1, the share of its warps' lanes that a block has threads for
---@field occupancy number 0..1, theoretical
---@field coalescing number 0..1, the share of the bytes fetched that a warp uses
---@field findings lucida.Finding[] worst first
---@field notes string[] what was assumed, and what no launch can change

local LINE = 88

local function figures(self)
  return text.columns({
    { "  threads", ("%s in %s of %s, %s of lanes in use"):format(text.count(self.threads),
      text.counted(self.blocks, "block"), text.counted(self.warps_per_block, "warp"),
      text.percent(self.lane_use)) },
    { "  SMs used", ("%d of %d"):format(self.sms_used, self.sms) },
    { "  occupancy", ("%s: room for %s an SM, limited by %s"):format(text.percent(self.occupancy),
      text.counted(self.blocks_per_sm, "block"), self.limited_by) },
    { "  waves", text.figure(self.waves) },
    { "  coalescing", text.percent(self.coalescing) },
  }, "ll")
end

local Report = {}

function Report:__tostring()
  local lines = {
    ("grid %s, block %s on the %s"):format(jobs.show(self.grid), jobs.show(self.block), self.gpu),
    self.limited_by ~= "invalid" and figures(self) or nil,
  }
  for i, finding in ipairs(self.findings) do
    lines[#lines + 1] = ("%d. %s\n%s"):format(i, finding.code, text.wrap(finding.text, "   ", LINE))
  end
  if #self.findings == 0 then
    lines[#lines + 1] = "No findings: this is a good launch."
  end
  for _, note in ipairs(self.notes) do
    lines[#lines + 1] = text.wrap("Note: " .. note, "", LINE)
  end
  return table.concat(lines, "\n")
end

-- A note for when even a full card would have too few bytes in flight to saturate its memory. No
-- launch can cure that; only the kernel can.
local function narrow_elements(job)
  local full = job.card.sms * job.card.threads_per_sm
  local share = full / cost.threads_to_saturate(job)
  if share < 0.8 and job.elements and job.elements > full then
    return ("At %s a thread, even a full card has too little in flight, and reaches at most about "
      .. "%s of the copy rate under any launch. Have each thread load 16 bytes at a time."):format(
      text.counted(job.element_bytes, "byte"), text.percent(share))
  end
end

local function notes(job)
  local list = {}
  if job.card.assumed then
    list[1] = "No GPU is in use and none was named, so this is for the h100 profile; gpu= picks "
      .. "another."
  end
  if job.flat and job.height > 1 and not job.loops and not faults.is_serial(job) then
    list[#list + 1] = ("The launch is taken to index the %s image flat: thread i takes element i.")
      :format(jobs.show { job.width, job.height })
  end
  list[#list + 1] = narrow_elements(job)
  return list
end

local function measure(self, job)
  local card = job.card
  self.blocks_per_sm, self.limited_by =
    occupancy.blocks_per_sm(card, job.block_threads, job.registers, job.shared)
  self.sms_used = math.min(self.blocks, card.sms)
  self.waves = job.blocks / (self.blocks_per_sm * card.sms)
  self.lane_use = job.block_threads / (self.warps_per_block * occupancy.WARP)
  self.occupancy = occupancy.ratio(card, job.block_threads, self.blocks_per_sm)
  self.coalescing = sectors.coalescing(job)
  self.findings = findings.list(job, self)
end

---@param job lucida.Job
---@return lucida.Report
function report.new(job)
  local self = {
    gpu = job.card.name, sms = job.card.sms, grid = job.grid, block = job.block,
    blocks = math.floor(job.blocks), threads = math.floor(job.threads),
    warps_per_block = occupancy.warps(job.block_threads), notes = notes(job),
    blocks_per_sm = 0, limited_by = "invalid", sms_used = 0, waves = 0,
    lane_use = 0, occupancy = 0, coalescing = 0,
  }
  local broken = limits.broken(job)
  if broken then
    self.findings = { { code = "invalid", text = "The launch cannot run: " .. broken .. "." } }
  else
    measure(self, job)
  end
  return setmetatable(self, Report)
end

return report
