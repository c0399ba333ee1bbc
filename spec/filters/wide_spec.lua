-- Blurs in floats whose window is too large for a stencil: one pass of tiles for middle radii, and
-- running sums for wide boxes of whole numbers.
local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

-- Checks filter(image, border) against the CPU's unfused bytes, whole and cropped, on an image that
-- has several tiles each way.
local function same_as_unfused(image, filter, before, after)
  for _, border in ipairs { "replicate", "mirror", "wrap", 7 } do
    local unfused = after(filter(before(image:to("cpu")):compute(), border):compute()):compute()
    local fused = after(filter(before(image), border))
    cases.same_bytes(unfused:crop(33, 21, 250, 30):bytes(), fused:crop(33, 21, 250, 30):bytes())
    cases.same_bytes(unfused:bytes(), fused:bytes(), border)
  end
end

local function unchanged(image)
  return image
end

describe("a blur of middle radius", function()
  local layouts = { { 4, "u8" }, { 1, "u16" }, { 2, "f32" }, { 3, "f32" } }

  trial.each("is one pass of the Gaussian, at every border", layouts, 2, function(layout)
    local picture = trial.picture(37, 5, layout[1], layout[2])
    for i, border in ipairs(trial.borders(picture)) do
      trial.run(picture, "blur", 8, { radius = 16 + i, border = border })
    end
    assert.equal("tiled_sums", trial.kernels(lc.noise(9, 9, layout[1], layout[2]):blur(8)))
  end)

  trial.each("has no seams between tiles", layouts, 1, function(layout)
    same_as_unfused(lc.noise(530, 70, layout[1], layout[2]):compute(), function(image, border)
      return image:blur(6, { border = border })
    end, unchanged, unchanged)
  end)

  support.on_each_device("fuses with long point operations on both sides", function()
    local function long(image)
      return (image:sin() + 2):log()
    end
    local image = lc.noise(300, 60, 1, "f32"):compute()
    assert.equal("tiled_sums", trial.kernels(long(long(image):blur(6))))
    same_as_unfused(image, function(input, border)
      return input:blur(6, { border = border })
    end, long, long)
  end)

  support.on_each_device("keeps an infinity within its radius", function()
    local x, y = lc.coords(100, 90)
    local spot = lc.where((x - 50):abs():gt(0), 0, lc.where((y - 45):abs():gt(0), 0, math.huge))
    local blurred = spot:compute():blur(6):compute()
    assert.same({ math.huge, math.huge }, { blurred:pixel(32, 27), blurred:pixel(68, 63) })
    assert.same({ 0, 0 }, { blurred:pixel(31, 45), blurred:pixel(50, 64) })
  end)

  trial.on_cpu("makes no NaN of an infinity under weights that are too small to count", function()
    local row = lc.where(lc.coords(41, 1):eq(20), math.huge, 0):blur(0.3, { radius = 20 })
    assert.same({ 0, math.huge }, { row:pixel(15, 0), row:pixel(19, 0) })
  end)

  trial.on_cpu("needs no new kernel for another radius", function()
    local image = lc.noise(40, 30, 4):compute()
    assert.equal(image:blur(4):explain().passes[1].source, image:blur(9):explain().passes[1].source)
  end)
end)

describe("a sum of many u16 taps", function()
  local function matrix(across, down)
    local rows = {}
    for y = 1, down do
      rows[y] = {}
      for x = 1, across do
        rows[y][x] = (1 + math.sin(x * y)) / (across * down)
      end
    end
    return rows
  end

  support.on_each_device("is carried at the same taps in any crop, on any device", function()
    local image = lc.noise(290, 130, 1, "u16"):compute()
    local function blur(input, border)
      return input:blur(25, { border = border, type = "f32" })
    end
    same_as_unfused(image, blur, unchanged, unchanged)
    cases.same_bytes(blur(image:to("cpu")):compute():crop(0, 101, 9, 20):bytes(),
      blur(image):crop(0, 101, 9, 20):bytes())
  end)

  support.on_each_device("is within rounding of the definition under a large matrix", function()
    local picture = trial.picture(9, 7, 1, "u16")
    for _, size in ipairs { { 13, 13 }, { 131, 3 }, { 1, 131 } } do
      local weights, image = matrix(size[1], size[2]), reference.image(picture)
      trial.run(picture, "convolve", weights, { type = "f32" })
      cases.same_bytes(image:to("cpu"):convolve(weights, { type = "f32" }):bytes(),
        image:convolve(weights, { type = "f32" }):bytes())
    end
  end)
end)

describe("a wide box blur of whole numbers", function()
  local layouts = { { 4, "u8" }, { 1, "u16" }, { 3, "u16" }, { 2, "u8" } }

  trial.each("is the mean, by running sums, at every border", layouts, 1, function(layout)
    local picture = trial.picture(37, 5, layout[1], layout[2])
    for i, border in ipairs(trial.borders(picture)) do
      trial.run(picture, "box_blur", 30 * i, { border = border })
    end
    assert.equal("box_columns box_rows",
      trial.kernels(lc.noise(9, 9, layout[1], layout[2]):box_blur(30)))
  end)

  trial.each("has no seams", layouts, 1, function(layout)
    same_as_unfused(lc.noise(1100, 53, layout[1], layout[2]):compute(), function(image, border)
      return image:box_blur(30, { border = border })
    end, unchanged, unchanged)
    trial.run(trial.picture(1100, 1, layout[1], layout[2]), "box_blur", 30, {})
    trial.run(trial.picture(1, 300, layout[1], layout[2]), "box_blur", 30, {})
  end)

  support.on_each_device("does not overflow at the largest radius", function()
    for _, border in ipairs { "replicate", 65535 } do
      local white = lc.new(7, 5, 65535, "u16"):compute()
      trial.flat(white:box_blur(4096, { border = border }), { 65535 }, border)
    end
  end)
end)
