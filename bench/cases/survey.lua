-- Everyday calls, chosen for what scripts do and not for what is fast. Their geometric mean is
-- comparable between versions only while the list stays the same.
local lc = require "lucida"
local target = require "bench.target"
local work = require "bench.work"

local method = work.method

local RGB, RGBA, GREY = { channels = 3 }, { channels = 4 }, { channels = 1 }
local GREY_U16, GREY_F32 = { channels = 1, type = "u16" }, { channels = 1, type = "f32" }

local SEPIA = { { 0.39, 0.77, 0.19 }, { 0.35, 0.69, 0.17 }, { 0.27, 0.53, 0.13 } }
local CURVE = {}
for level = 0, 255 do
  CURVE[level + 1] = 255 * (level / 255) ^ 0.7
end

local function case(name, image, chain)
  return { name = name, channels = image.channels, type = image.type, chain = chain }
end

local function saturate(img)
  return img:colourspace("srgb", "hsv"):linear { 1, 1.2, 1 }:colourspace("hsv", "srgb"):convert "u8"
end

local function normalise(img)
  return (img / 255 - { 0.485, 0.456, 0.406 }) / { 0.229, 0.224, 0.225 }
end

local function watermark(side)
  local logo, logo_side = nil, math.floor(side / 8)
  -- The logo has to stay inside a small image.
  local x, y = math.min(101, logo_side), math.min(77, logo_side)
  return {
    name = "watermark",
    prepare = function(img)
      logo = lc.noise(logo_side, logo_side, 4):compute()
      return img:compute()
    end,
    chain = function(img) return img:composite(logo, { x = x, y = y, opacity = 0.5 }) end,
  }
end

-- To a width of `times / over` of the image's, rounded down.
local function shrink(times, over, options)
  return function(img)
    return img:resize(math.max(1, math.floor(img.width * times / over)), nil, options)
  end
end

local quarter = shrink(1, 4)

local function quarter_in_linear_light(img)
  return quarter(img:colourspace("srgb", "linear")):colourspace("linear", "srgb"):convert "u8"
end

-- Every call builds its matrix anew.
local function convolve(size)
  return function(img) return img:convolve(work.matrix(size)) end
end

local function difference_of_gaussians(img)
  return (img:blur(1) - img:blur(2)):abs():cast "u8"
end

local function harris(img)
  local x, y = img:sobel { axis = "x" }, img:sobel { axis = "y" }
  local xx, yy, xy = (x * x):box_blur(1), (y * y):box_blur(1), (x * y):box_blur(1)
  return xx * yy - xy * xy - (xx + yy) * (xx + yy) * 0.04
end

local function cases(side)
  return {
    case("gamma", RGB, method("gamma", 2.2)),
    case("lut", RGB, method("lut", CURVE)),
    case("recomb", RGB, method("recomb", SEPIA)),
    case("srgb to lab", RGB, method("colourspace", "srgb", "lab")),
    case("saturate in hsv", RGB, saturate),
    case("normalise to f32", RGB, normalise),
    watermark(side),
    case("composite rgba", RGBA, function(img) return img:composite(img:flip "vertical") end),
    case("flatten", RGBA, method("flatten")),
    case("flip horizontal", RGB, method("flip", "horizontal")),
    case("split columns", RGB, method("split_columns", { stacked = true })),
    case("rotate 90", RGB, method("rotate", 90)),
    case("rotate 7", RGB, method("rotate", 7, { expand = false })),
    case("rotate 7 bicubic", RGB, method("rotate", 7, { expand = false, filter = "bicubic" })),
    case("pad", RGB, method("pad", 33, 33, 33, 33, { border = "mirror" })),
    case("resize 1/2", RGB, shrink(1, 2)),
    case("resize 0.8", RGB, shrink(4, 5)),
    case("resize 0.8 bilinear", RGB, shrink(4, 5, { filter = "bilinear" })),
    case("resize 1/16", RGB, shrink(1, 16)),
    case("resize 1/40", RGB, shrink(1, 40)),
    case("resize 1/4 rgba", RGBA, quarter),
    case("resize 1/4 in linear light", RGB, quarter_in_linear_light),
    case("resize 1/4, sharpen", RGB, function(img) return quarter(img):sharpen(0.8) end),
    case("sharpen", RGB, method("sharpen")),
    case("blur 1", RGB, method("blur", 1)),
    case("blur 3", RGB, method("blur", 3)),
    case("blur 3 grey", GREY, method("blur", 3)),
    case("blur 3 rgba", RGBA, method("blur", 3)),
    case("blur 10", RGB, method("blur", 10)),
    case("blur 50", RGB, method("blur", 50)),
    case("box 2", RGB, method("box_blur", 2)),
    case("box 15", RGB, method("box_blur", 15)),
    case("box 100", GREY, method("box_blur", 100)),
    case("convolve 3", RGB, convolve(3)),
    case("convolve 7", RGB, convolve(7)),
    case("convolve 31", GREY, convolve(31)),
    case("sobel", GREY, method("sobel")),
    case("erode 1", GREY, method("erode", 1)),
    case("erode 5", GREY, method("erode", 5)),
    case("erode 50", GREY, method("erode", 50)),
    case("open 2", GREY, function(img) return img:erode(2):dilate(2) end),
    case("median 1 rgb", RGB, method("median", 1)),
    case("median 2", GREY, method("median", 2)),
    case("median 3", GREY, method("median", 3)),
    case("median 7", GREY, method("median", 7)),
    case("median 15", GREY, method("median", 15)),
    case("median 2 u16", GREY_U16, method("median", 2)),
    case("difference of Gaussians", GREY, difference_of_gaussians),
    case("Harris", GREY_F32, harris),
    case("equalize", RGB, method("equalize")),
    case("equalize u16", GREY_U16, method("equalize")),
  }
end

-- OpenCV shrinks with a box where lucida and libvips use Lanczos, so its time is only shown.
local function cpu_target(name)
  local is_lanczos = name:find("^resize") and not name:find("bilinear")
  return target.no_slower(is_lanczos and { "vips" } or { "opencv", "vips" })
end

return function(side, on_cpu)
  local topic = cases(side)
  topic.title = ("Everyday calls on the %s, at %d×%d"):format(on_cpu and "CPU" or "GPU", side, side)
  topic.columns, topic.mean = { "of_copy", "passes", "first_call" }, true
  topic.peers = on_cpu and { "opencv", "vips" } or { "torch_compile" }
  topic.least_mean = not on_cpu and 0.4 or nil
  for _, each in ipairs(topic) do
    each.job = each.name:lower():gsub("%W+", "_")
    each.targets = on_cpu and { cpu_target(each.name) }
      or { each.name:find("^resize") and target.resize_overhead or nil }
  end
  return topic
end
