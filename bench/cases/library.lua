-- Morphology with shapes, blurs with two sizes, and the filters that are written in Lua.
local lc = require "lucida"
local target = require "bench.target"
local work = require "bench.work"

local method = work.method

local DISK, BILINEAR = { shape = "disk" }, { method = "bilinear" }

local function with_blurred(img)
  return { img:compute(), img:blur(1):compute() }
end

local function ssim(pair)
  lc.compare(pair[1], pair[2], { ssim = true })
end

return function(side, on_cpu)
  local topic = {
    title = ("More filters on the %s, at %d×%d"):format(on_cpu and "CPU" or "GPU", side, side),
    peers = { on_cpu and "opencv" or "npp" },
  }
  -- On the CPU, a case that OpenCV has must be as quick as that.
  local function add(name, job, case)
    case.name, case.job, case.channels = name, job, case.channels or 1
    if on_cpu then
      case.targets = job and { target.times(1, "opencv") } or nil
    end
    topic[#topic + 1] = case
  end

  local bilinear = method("demosaic", "rggb", BILINEAR)
  add("demosaic, bilinear", "demosaic",
    { chain = bilinear, targets = { target.times(1.5, "npp") } })
  add("demosaic, bilinear, u16", "demosaic_u16", { chain = bilinear, type = "u16" })
  add("demosaic, bilinear, odd width", nil, { chain = bilinear, width = side - 1 })
  add("demosaic, Malvar", nil, { chain = method("demosaic", "rggb") })
  add("demosaic, Malvar, u16", nil, { chain = method("demosaic", "rggb"), type = "u16" })

  add("bilateral 5x5", "bilateral5", { chain = method("bilateral", 1, 25) })
  add("bilateral 9x9", "bilateral9", { chain = method("bilateral", 2, 25) })
  add("bilateral 9x9, RGB", "bilateral9_rgb", { chain = method("bilateral", 2, 25), channels = 3 })

  for _, radius in ipairs { 2, 7, 15, 16, 50 } do
    add("erode, disk of " .. radius, "erode_disk_" .. radius,
      { chain = method("erode", radius, DISK) })
  end
  add("erode, disk of 3, f32", "erode_disk_3_f32",
    { chain = method("erode", 3, DISK), type = "f32" })
  add("open, disk of 3", "open_disk_3", { chain = method("open", 3, DISK) })
  add("erode, 41x3", "erode_41x3", { chain = method("erode", { 20, 1 }) })

  for _, layout in ipairs { { "RGB", 3, "u8" }, { "RGBA", 4, "u8" }, { "f32", 1, "f32" } } do
    local round = "blur 4, " .. layout[1]
    add(round, nil, { chain = method("blur", 4), channels = layout[2], type = layout[3] })
    for _, sigmas in ipairs { { 4, 1 }, { 0, 4 } } do
      add(("blur {%d, %d}, %s"):format(sigmas[1], sigmas[2], layout[1]),
        layout[1] == "RGB" and ("blur_%d_by_%d"):format(sigmas[1], sigmas[2]) or nil,
        { chain = method("blur", sigmas), channels = layout[2], type = layout[3],
          targets = { target.costs(1.25, round, "one sigma") } })
    end
  end

  add("ssim", "ssim", { prepare = with_blurred, call = ssim })
  return topic
end
