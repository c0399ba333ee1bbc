-- Filters, resampling and statistics, each also on images for which it might be much slower.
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

-- The case on another image, which `changes` describes. At the same size it should keep half the
-- share of the copy rate; an image of another height is too small to compare, so shows its time.
local function variant(case, title, changes)
  local in_ms = changes.height ~= nil
  local copy = {
    name = case.name .. " / " .. title,
    variant = { of = case.name, title = title, in_ms = in_ms },
    job = false,
    targets = { not in_ms and target.half_the_share(case.name) or nil },
  }
  for _, fields in ipairs { changes, case } do
    for key, value in pairs(fields) do
      if copy[key] == nil then
        copy[key] = value
      end
    end
  end
  return copy
end

local function with_variants()
  local fast_read = { target.of_copy(0.7) }
  return {
    { name = "Gaussian 5x5, grey", channels = 1, chain = method("blur", 1, { radius = 2 }),
      job = "blur5_grey", targets = npp(6) },
    { name = "Gaussian 5x5, RGB", chain = method("blur", 1, { radius = 2 }), job = "blur5",
      targets = npp(4) },
    { name = "Gaussian 13x13, RGB", chain = method("blur", 2), job = "blur13", targets = npp(8) },
    { name = "median 3x3, grey", channels = 1, chain = method("median", 1), job = "median3",
      targets = npp(6) },
    { name = "resize 1/4, box", chain = resize(0.25, "box"), job = "quarter_box",
      targets = npp(1.2) },
    { name = "resize 1/4, Lanczos", chain = resize(0.25, "lanczos"), job = "quarter_lanczos",
      targets = npp(1.6) },
    { name = "transpose, RGB", chain = method("transpose"), job = "transpose", targets = npp(2) },
    { name = "edges", chain = edges, job = "edges",
      targets = { target.times(7, "npp"), target.passes(1) } },
    { name = "warp, bilinear", chain = warp, job = "warp", targets = npp(1.5) },
    { name = "stats", call = method("stats"), traffic = true, targets = fast_read },
    { name = "histogram", call = method("histogram"), traffic = true, targets = fast_read,
      integers_only = true },
  }
end

local function without_variants(side)
  return {
    { name = "histogram, flat", prepare = flat, traffic = true,
      call = method("histogram"), targets = { target.of_copy(0.7) } },
    { name = "edges, NPP with one mask", chain = edges, job = "edges_one_mask" },
    { name = "median 5x5, grey", channels = 1, chain = method("median", 2), job = "median5",
      targets = npp(5) },
    { name = "median 15x15, grey", channels = 1, chain = method("median", 7), job = "median15",
      targets = npp(30) },
    { name = "stats, tall", height = 4 * side, call = method("stats"), traffic = true },
    { name = "histogram, tall", height = 4 * side, call = method("histogram"), traffic = true },
    { name = "resize 0.37, Lanczos", chain = resize(0.37, "lanczos"), job = "shrink" },
    { name = "resize 2, Lanczos", chain = resize(2, "lanczos"), job = "enlarge" },
    { name = "Gaussian, sigma 10", chain = method("blur", 10), job = "blur61" },
  }
end

return function(side)
  local topic = {
    title = ("On the GPU, at %d×%d"):format(side, side),
    peers = { "npp", "torch", "torch_compile" },
  }
  local function add(case)
    if case.name:find("^resize") then
      case.targets = case.targets or {}
      table.insert(case.targets, target.resize_overhead)
    end
    topic[#topic + 1] = case
  end
  for _, case in ipairs(with_variants()) do
    add(case)
    add(variant(case, "RGBA", { channels = 4 }))
    if not case.integers_only then
      add(variant(case, "f32", { type = "f32" }))
    end
    add(variant(case, "odd width", { width = side - 1 }))
    add(variant(case, "1920x1080", { width = 1920, height = 1080 }))
  end
  for _, case in ipairs(without_variants(side)) do
    add(case)
  end
  return topic
end
