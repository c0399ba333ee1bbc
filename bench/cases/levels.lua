-- Levels and statistics of one u8 channel. The time of a call that gives numbers includes the wait
-- for them.
local lc = require "lucida"
local target = require "bench.target"
local work = require "bench.work"

local method = work.method

local function flat(img)
  return lc.new(img.width, img.height, 200, img.type):compute()
end

local function with_mask(img)
  return { img:compute(), work.blobs(img) }
end

local function masked_stats(input)
  input[1]:stats { mask = input[2] }
end

return function(side, on_cpu)
  local topic = {
    title = ("Levels on the %s, at %d×%d"):format(on_cpu and "CPU" or "GPU", side, side),
    peers = on_cpu and { "opencv" } or { "npp", "torch", "cucim" },
  }
  -- Adds a case, then the same work on a flat image, and on the GPU on other kinds of image.
  local function add(case, share)
    local function like(title, changes)
      for _, key in ipairs { "chain", "call", "prepare", "traffic", "channels", "type" } do
        changes[key] = changes[key] or case[key]
      end
      changes.name = case.name .. ", " .. title
      topic[#topic + 1] = changes
    end
    case.channels, case.traffic = 1, true
    case.targets = on_cpu and { case.job and target.times(1, "opencv") }
      or { share and target.of_copy(share) }
    topic[#topic + 1] = case
    like("flat", { targets = { target.costs(4, case.name, "noise") },
      prepare = function(img) return (case.prepare or lc.compute)(flat(img)) end })
    if share and not on_cpu then
      if case.chain then
        like("waited for", { from_idle = true })
      end
      like("odd width", { width = side - 1 })
      like("1920x1080", { width = 1920, height = 1080 })
      like("u16", { type = "u16" })
    end
  end

  add({ name = "otsu", job = "otsu", call = method("otsu") }, 0.6)
  add({ name = "percentile", job = "percentile", call = method("percentile", { 1, 50, 99 }) }, 0.6)
  add({ name = "stats under a mask", job = "masked_stats", prepare = with_mask,
    call = masked_stats }, 0.6)
  add({ name = "project x", job = "project_x", chain = method("project", "x") }, 0.6)
  add({ name = "project y", job = "project_y", chain = method("project", "y") }, 0.6)
  add({ name = "clahe", job = "clahe", chain = method("clahe") }, 0.4)
  add { name = "percentile of f32", type = "f32", call = method("percentile", { 1, 50, 99 }) }
  add { name = "100 bins of f32", job = "bins", type = "f32",
    call = method("histogram", { bins = 100, range = { 0, 1 } }) }
  return topic
end
