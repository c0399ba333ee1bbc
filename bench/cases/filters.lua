-- Filters, resampling and statistics, each with the variants where a cliff could hide.
local lc = require "lucida"
local target = require "bench.target"
local work = require "bench.work"

local method, resize = work.method, work.resize

local function edges(img)
  return img:greyscale():blur(1, { radius = 2 }):sobel():threshold(img.white * 40 / 255)
end

-- Ten degrees about the centre.
local function warp(img)
  local w, h = img.width, img.height
  return img:warp {
    { 0.985, -0.174, 0.0075 * w + 0.087 * h },
    { 0.174, 0.985, 0.0075 * h - 0.087 * w },
  }
end

local function flat(img)
  return lc.new(img.width, img.height, { 200, 200, 200 }):compute()
end

local function npp(factor)
  return { target.times(factor, "npp") }
end

local function variant(case, suffix, changes)
  local copy = { name = case.name .. " / " .. suffix, job = false }
  copy.targets = changes.height and {} or { target.no_cliff(case.name) }
  for _, fields in ipairs { changes, case } do
    for key, value in pairs(fields) do
      if copy[key] == nil then
        copy[key] = value
      end
    end
  end
  return copy
end

local function benchmarked()
  local reads = { target.of_copy(0.7) }
  return {
    { name = "Gaussian 5x5, grey", channels = 1, chain = method("blur", 1, { radius = 2 }),
      job = "blur5_grey", targets = npp(6) },
    { name = "Gaussian 5x5, RGB", chain = method("blur", 1, { radius = 2 }), job = "blur5",
      targets = npp(4) },
    { name = "Gaussian 13x13, RGB", chain = method("blur", 2), job = "blur13", targets = npp(4) },
    { name = "median 3x3, grey", channels = 1, chain = method("median", 1), job = "median3",
      targets = npp(6) },
    { name = "resize 1/4, box", chain = resize(0.25, "box"), job = "quarter_box",
      targets = npp(1.2) },
    { name = "resize 1/4, Lanczos", chain = resize(0.25, "lanczos"), job = "quarter_lanczos",
      targets = npp(1.2) },
    { name = "transpose, RGB", chain = method("transpose"), job = "transpose", targets = npp(2) },
    { name = "edges", chain = edges, job = "edges",
      targets = { target.times(4.5, "npp"), target.passes(2) } },
    { name = "warp, bilinear", chain = warp, job = "warp", targets = npp(1) },
    { name = "stats", call = method("stats"), reads = true, targets = reads },
    { name = "histogram", call = method("histogram"), reads = true, targets = reads,
      integers = true },
  }
end

local function others(side)
  return {
    { name = "histogram, flat", prepare = flat, reads = true,
      call = method("histogram"), targets = { target.of_copy(0.7) } },
    { name = "edges, NPP with one mask", chain = edges, job = "edges_one_mask" },
    { name = "stats, tall", height = 4 * side, call = method("stats"), reads = true },
    { name = "histogram, tall", height = 4 * side, call = method("histogram"), reads = true },
    { name = "resize 0.37, Lanczos", chain = resize(0.37, "lanczos"), job = "shrink" },
    { name = "resize 2, Lanczos", chain = resize(2, "lanczos"), job = "enlarge" },
    { name = "Gaussian, sigma 10", chain = method("blur", 10), job = "blur61" },
  }
end

return function(side)
  local topic = { title = ("Filters, %dx%d"):format(side, side), peers = { "npp", "torch" } }
  for _, case in ipairs(benchmarked()) do
    topic[#topic + 1] = case
    topic[#topic + 1] = variant(case, "RGBA", { channels = 4 })
    topic[#topic + 1] = not case.integers and variant(case, "f32", { type = "f32" }) or nil
    topic[#topic + 1] = variant(case, "odd width", { width = side - 1 })
    topic[#topic + 1] = variant(case, "1920x1080", { width = 1920, height = 1080 })
  end
  for _, case in ipairs(others(side)) do
    topic[#topic + 1] = case
  end
  return topic
end
