local cases = require "spec.support.cases"
local define = require "spec.filters.define"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

describe("blur", function()
  trial.each_border("is a Gaussian, at every border", 4, trial.sized(19, 7), function(picture, b)
    trial.run(picture, "blur", 0.6, { border = b })
  end)

  trial.each_border("reaches far past the image", 2, trial.sized(9, 5), function(picture, b)
    trial.run(picture, "blur", 7, { border = b })
  end)

  -- {channels, radius, type}: on each side of a change of kernel, or of sums to doubles.
  local widths = {
    { 1, 16, "u8" }, { 1, 17, "u8" }, { 3, 6, "u8" }, { 3, 7, "u8" }, { 4, 8, "u8" },
    { 2, 9, "f32" }, { 1, 64, "u16" }, { 1, 65, "u16" }, { 4, 9, "u16" }, { 2, 8, "i32" },
    { 1, 65, "i32" }, { 3, 1, "f32" },
  }
  trial.each("has no seams in a wide or a tall image", widths, 6, function(case)
    local sigma, options = case[2] / 2, { radius = case[2], border = "mirror" }
    trial.run(trial.picture(530, 3, case[1], case[3]), "blur", sigma, options)
    trial.run(trial.picture(3, 270, case[1], case[3]), "blur", sigma, options)
  end)

  support.on_each_device("has no seams where strips and bands meet #slow", function()
    trial.run(trial.picture(1001, 140, 1, "u8"), "blur", 0.6, {})
  end)

  trial.each("takes sides of 1 and 2", { "mirror", "wrap", "replicate", 9 }, 1, function(border)
    for _, size in ipairs { { 1, 1 }, { 1, 6 }, { 6, 1 }, { 2, 2 } } do
      trial.run(trial.picture(size[1], size[2], 1, "u8"), "blur", 0.6, { border = border })
    end
  end)

  support.on_each_device("takes the largest radius", function()
    trial.run(trial.picture(7, 5, 1, "u16"), "blur", 900, { radius = 4096, border = "mirror" })
  end)

  trial.each("makes alpha plain data if asked", { 4, 2 }, 0, function(channels)
    trial.run(trial.picture(19, 7, channels, "u8"), "blur", 0.6, { alpha = false, border = 9 })
  end)

  trial.each("gives another type, unscaled", reference.types, 0, function(type)
    trial.run(trial.picture(19, 7, 3, "u16"), "blur", 0.6, { type = type })
    trial.run(trial.picture(19, 7, 2, "u8"), "blur", 0.6, { type = type })
  end)

  trial.on_cpu("changes nothing with a radius of 0 or a tiny sigma", function()
    local image = lc.noise(9, 5, 3)
    for _, same in ipairs { image:blur(0), image:blur(1e-30), image:blur(2, { radius = 0 }) } do
      cases.same_bytes(image:bytes(), same:bytes())
    end
  end)

  trial.on_cpu("is as precise as f32 over the whole range of i32", function()
    local picture = reference.noise(19, 7, 1, "i32")
    reference.same(reference.image(picture):blur(1), define.blur(picture, 1, {}), 2 ^ 10)
  end)

  support.on_each_device("keeps a NaN within its radius", function()
    local picture = trial.picture(19, 9, 3, "f32")
    picture[5][9][2] = reference.nan
    trial.run(picture, "blur", 0.5, { radius = 1, border = "mirror" })
  end)
end)

describe("box_blur", function()
  trial.each_border("is the mean of a square", 0, trial.sized(19, 7), function(picture, border)
    trial.run(picture, "box_blur", 2, { border = border })
  end)

  local rows = { replicate = { 70, 90, 110 }, mirror = { 80, 90, 100 }, wrap = { 90, 90, 90 } }
  trial.each("folds a border many times", { "replicate", "mirror", "wrap" }, 1, function(border)
    local row, options = lc.from_table { { 0, 90, 180 } }, { border = border }
    assert.same({ rows[border] }, row:box_blur(4, options):to_table())
    local column = lc.from_table { { 0 }, { 90 }, { 180 } }:box_blur(4, options)
    assert.equal(string.char(rows[border][1], 90, rows[border][3]), column:bytes())
  end)

  trial.each("sums 2049 taps within 1", { "u16", "u8", "i32", "f32" }, 0, function(type)
    trial.run(trial.picture(23, 9, 1, type), "box_blur", 1024, { border = "wrap" })
  end)

  trial.on_cpu("forgets a huge sample once it has left the window", function()
    local picture = trial.picture(90, 3, 1, "f32")
    picture[2][1][1] = 1e30
    local blurred = reference.image(picture):box_blur(20)
    reference.same(blurred, define.box_blur(picture, 20, {}), function(v) return v * 1e-5 end)
  end)
end)

describe("sharpen", function()
  trial.each_border("adds back what a blur removes", 1, trial.sized(19, 7), function(picture, b)
    trial.run(picture, "sharpen", 0.6, 1.5, { border = b })
  end)

  trial.on_cpu("takes a wide sigma, another type and plain alpha", function()
    trial.run(trial.picture(19, 7, 4, "u8"), "sharpen", 7, 0.5, { type = "f32", alpha = false })
  end)
end)

describe("a flat image", function()
  support.on_each_device("of i32 stays flat under blurs and resizes, up to 2^24", function()
    local value = 2 ^ 24 - 3
    local image = lc.new(37, 9, value, "i32")
    for _, changed in ipairs { image:blur(1), image:box_blur(64), image:resize(11, 20) } do
      trial.flat(changed, { value }, "i32")
    end
  end)

  trial.on_cpu("that cannot be seen keeps its colour under sharpen", function()
    trial.flat(lc.new(3, 3, { 9, 9, 9, 0 }):sharpen(1, 1), { 9, 9, 9, 0 }, "sharpen")
  end)

  trial.each("stays flat under blurs", trial.flats, 1, function(flat, device)
    local image = lc.new(7, 5, flat[1], flat.type):compute()
    for _, radius in ipairs(device == "cpu" and { 1, 2, 5, 16, 17, 64, 65, 1024 } or { 1024 }) do
      trial.flat(image:blur(radius / 3), flat[1], "blur " .. radius)
      trial.flat(image:box_blur(radius), flat[1], "box_blur " .. radius)
      if device == "cpu" then
        trial.flat(image:sharpen(radius / 3, 2), flat[1], "sharpen " .. radius)
      end
    end
  end)
end)
