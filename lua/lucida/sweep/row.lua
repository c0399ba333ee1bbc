-- The types of a sweep, and the labels that its table, its CSV and its chart have in common.
local jobs = require "lucida.launch.job"
local text = require "lucida.text"

local rows = {}

---@class lucida.SweepRow
---@field launch lucida.Launch
---@field label? string shown in place of the launch
---@field ms number
---@field gbps? number
---@field of_copy? number
---@field findings? lucida.Finding[]
---@field differs? boolean the output is not the first row's

---@class lucida.SweepFacts
---@field device string the device's name
---@field copy_gbps? number the rate of a plain copy on it
---@field bytes? number read and written by one run
---@field fits_l2? boolean
---@field title? string

---The row's label, or its launch as CUDA writes it: "<<<64x256, 32x8>>>".
---@param row lucida.SweepRow
---@return string
function rows.name(row)
  local launch = row.launch
  if row.label or not (launch.grid or launch.block) then
    return text.plain(row.label or "default")
  end
  return ("<<<%s, %s%s>>>"):format(
    launch.grid and jobs.show(launch.grid) or "auto",
    launch.block and jobs.show(launch.block) or "auto",
    (launch.shared or 0) > 0 and ", " .. text.fixed(launch.shared, 0) or "")
end

---@param row lucida.SweepRow
---@return string[] codes of the row's findings, worst first
function rows.codes(row)
  local codes = {}
  for i, finding in ipairs(row.findings or {}) do
    codes[i] = finding.code
  end
  return codes
end

---The quickest row among those whose output is the first row's.
---@param sweep lucida.SweepRow[]
---@return lucida.SweepRow?
function rows.fastest(sweep)
  local best
  for _, row in ipairs(sweep) do
    if not row.differs and (not best or row.ms < best.ms) then
      best = row
    end
  end
  return best
end

---The device, the bytes moved and the copy rate, in a line.
---@param facts lucida.SweepFacts
---@return string
function rows.setting(facts)
  local parts = { text.plain(facts.device) }
  parts[#parts + 1] = facts.bytes and text.bytes(facts.bytes) .. " moved"
  parts[#parts + 1] = facts.copy_gbps
    and ("a copy runs at %s GB/s"):format(text.figure(facts.copy_gbps))
  return table.concat(parts, ", ")
end

rows.FITS_L2 = "The data fits in the L2 cache, so rates can pass the copy rate."

return rows
