-- What the launch model knows of a card: a real one's facts from the driver, or a named profile's.
local check = require "lucida.check"
local core = require "lucida.core"

local cards = {}

---@class lucida.Card
---@field name string
---@field arch integer compute capability as NVRTC spells it: 90 for sm_90
---@field sms integer
---@field threads_per_sm integer
---@field blocks_per_sm integer
---@field registers_per_sm integer
---@field shared_per_sm integer bytes
---@field shared_per_block integer the most that a kernel can opt in to, in bytes
---@field shared_reserved integer bytes that the driver adds to each block
---@field l2_bytes integer
---@field clock_khz integer
---@field peak_gbps number memory bandwidth on paper
---@field id? string the device, if this is a real card
---@field driver_major? integer the CUDA version of its driver
---@field assumed? boolean this is the default profile: no card was named, and none is in use

local KIB = 1024
local DEFAULT = "h100"

-- Memory bandwidth on paper, in GB/s. The bus moves data on both edges of its clock.
local function peak_gbps(facts)
  return 2 * facts.memory_clock_khz * facts.bus_bits / 8 / 1e6
end

-- The C module has the H100's facts, since it plans for that card where there is no GPU.
local H100 = core.reference_card()

-- By compute capability, what one SM has: threads, blocks, KiB of shared memory, and the KiB of
-- that which the driver reserves for each block.
local SM = {
  [75] = { 1024, 16, 64, 0 },
  [80] = { 2048, 32, 164, 1 },
  [86] = { 1536, 16, 100, 1 },
  [89] = { 1536, 24, 100, 1 },
  [90] = { H100.threads_per_sm, H100.blocks_per_sm, H100.shared_per_sm / KIB,
    H100.shared_reserved / KIB },
  [100] = { 2048, 32, 228, 1 },
  [120] = { 1536, 24, 100, 1 },
}

-- Each is: key, name, compute capability, SMs, MiB of L2, boost clock in MHz, GB/s on paper.
local PROFILES = {
  { "t4", "T4", 75, 40, 4, 1590, 320 },
  { "rtx2080ti", "RTX 2080 Ti", 75, 68, 5.5, 1545, 616 },
  { "a100", "A100 SXM 80GB", 80, 108, 40, 1410, 2039 },
  { "a10", "A10", 86, 72, 6, 1695, 600 },
  { "a40", "A40", 86, 84, 6, 1740, 696 },
  { "rtx3060", "RTX 3060", 86, 28, 2.25, 1777, 360 },
  { "rtx3080", "RTX 3080", 86, 68, 5, 1710, 760 },
  { "rtx3090", "RTX 3090", 86, 82, 6, 1695, 936 },
  { "l4", "L4", 89, 58, 48, 2040, 300 },
  { "l40s", "L40S", 89, 142, 96, 2520, 864 },
  { "rtx4080", "RTX 4080", 89, 76, 64, 2505, 717 },
  { "rtx4090", "RTX 4090", 89, 128, 72, 2520, 1008 },
  { "h100", H100.name, 90, H100.sms, H100.l2_bytes / KIB ^ 2, H100.clock_khz / 1000,
    math.floor(peak_gbps(H100)) },
  { "h100pcie", "H100 PCIe", 90, 114, 50, 1755, 2039 },
  { "h200", "H200", 90, 132, 60, 1980, 4800 },
  { "b200", "B200", 100, 148, 126, 1965, 7700 },
  { "rtx5080", "RTX 5080", 120, 84, 64, 2617, 960 },
  { "rtx5090", "RTX 5090", 120, 170, 96, 2407, 1792 },
}

local by_key = {}
for _, profile in ipairs(PROFILES) do
  by_key[profile[1]] = profile
end

local function from_profile(profile)
  local sm = SM[profile[3]]
  return {
    name = profile[2],
    arch = profile[3],
    sms = profile[4],
    l2_bytes = math.floor(profile[5] * KIB * KIB),
    clock_khz = math.floor(profile[6] * 1000),
    peak_gbps = profile[7],
    threads_per_sm = sm[1],
    blocks_per_sm = sm[2],
    registers_per_sm = 64 * KIB,
    shared_per_sm = math.floor(sm[3] * KIB),
    shared_per_block = math.floor((sm[3] - sm[4]) * KIB),
    shared_reserved = math.floor(sm[4] * KIB),
  }
end

-- Makes a lucida.Card of the table that core.card gives, by adding the fields that it lacks.
local function from_driver(card)
  card.arch = card.major * 10 + card.minor
  card.peak_gbps = peak_gbps(card)
  if card.peak_gbps == 0 then -- cards that share the host's memory may report no memory clock
    card.peak_gbps = from_profile(by_key.t4).peak_gbps
  end
  return card
end

---The names that `gpu=` takes, oldest architecture first.
---@return string[]
function cards.names()
  local names = {}
  for i, profile in ipairs(PROFILES) do
    names[i] = profile[1]
  end
  return names
end

---The named card, or else the current one, or else an H100 marked `assumed`.
---@param who string the caller, for errors
---@param gpu? string a profile, where case, spaces and hyphens do not count; or a device's id
---@return lucida.Card
function cards.find(who, gpu)
  local is_device = type(gpu) == "string" and gpu:find("^cuda")
  if gpu ~= nil and not is_device then
    local key = check.type(who, "gpu", gpu, "string"):lower():gsub("[ _-]", "")
    return from_profile(by_key[key] or by_key[check.choice(who, "gpu", gpu, cards.names())])
  end
  local facts = check.call(who, core.card, gpu)
  local card = facts and from_driver(facts) or from_profile(by_key[DEFAULT])
  card.assumed = not facts
  return card
end

return cards
