-- Blurs that have a size for each axis.
local cases = require "spec.support.cases"
local lc = require "lucida"
local support = require "spec.support"
local trial = require "spec.filters.trial"

describe("a blur with a size for each axis", function()
  trial.each_border("is its definition", 2, trial.sized(13, 9), function(picture, border)
    trial.run(picture, "blur", { 0.6, 1.3 }, { border = border })
    trial.run(picture, "box_blur", { 0, 2 }, { border = border })
  end)

  -- {channels, type, rx, ry, kernels}
  local paths = {
    { 3, "u8", 9, 2, "separable" }, { 1, "u8", 0, 20, "separable" },
    { 1, "u8", 70, 0, "separable_wide" }, { 1, "u8", 3, 60, "separable_wide" },
    { 1, "f32", 8, 1, "stencil" }, { 3, "u16", 2, 6, "stencil" }, { 1, "f32", 7, 0, "stencil" },
    { 4, "u8", 0, 6, "stencil" }, { 4, "u8", 2, 15, "tiled_sums" },
    { 1, "f32", 20, 7, "tiled_sums" }, { 1, "u16", 47, 1, "tiled_sums" },
    { 1, "f32", 2, 12, "tiled_sums" }, { 1, "u16", 70, 9, "columns rows" },
    { 2, "i32", 1, 3, "columns rows" }, { 3, "f32", 12, 0, "rows" }, { 1, "i32", 0, 4, "columns" },
  }
  trial.each("has no seams on any path", paths, 6, function(case, device)
    local sigma, radius = { case[3] / 2, case[4] / 2 }, { case[3], case[4] }
    trial.run(trial.picture(530, 3, case[1], case[2]), "blur", sigma, { radius = radius })
    trial.run(trial.picture(3, 150, case[1], case[2]), "blur", sigma,
      { radius = radius, border = 9 })
    if device == "cpu" then
      local image = lc.noise(99, 99, case[1], case[2])
      assert.equal(case[5], trial.kernels(image:blur(sigma, { radius = radius })))
    end
  end)

  local boxes = { { 1, "u16", { 30, 2 } }, { 4, "u8", { 0, 25 } }, { 3, "u8", { 40, 5 } } }
  trial.each("takes running sums for a long box", boxes, 2, function(case)
    for _, border in ipairs { "mirror", 9 } do
      trial.run(trial.picture(70, 31, case[1], case[2]), "box_blur", case[3], { border = border })
    end
    trial.flat(lc.new(9, 9, 65535, "u16"):box_blur(case[3]), { 65535 })
  end)

  trial.on_cpu("gives the bytes of one size if the two are equal", function()
    local image = lc.noise(40, 30, 3)
    cases.same_bytes(image:blur(2):bytes(), image:blur({ 2, 2 }):bytes())
    cases.same_bytes(image:bytes(), image:blur({ 0, 0 }):bytes())
  end)

  trial.on_cpu("spreads an infinity along only the axis that it blurs", function()
    local rows = lc.from_table({ { 1, math.huge, 1 }, { 1, 1, 1 } }, "f32")
    for _, sigma in ipairs { { 1, 0 }, { 9, 0 }, { 1, 1e-3 } } do
      local blurred = rows:blur(sigma)
      assert.equal(math.huge, blurred:pixel(0, 0))
      assert.near(1, blurred:pixel(1, 1), 1e-6)
    end
  end)

  support.on_each_device("spreads an infinity no further than a short axis reaches", function()
    local spot = lc.new(1, 1, math.huge, "f32"):pad(40, 40, 40, 40):compute()
    for sigma, count in pairs { [{ 4, 1 }] = 25 * 7, [{ 0.6, 5 }] = 5 * 31 } do
      assert.equal(255 * count, spot:blur(sigma):ne(0):stats()[1].sum)
    end
  end)

  trial.on_cpu("gives the same beside a sibling", function()
    local image = lc.noise(40, 30, 1, "f32"):compute()
    for _, other in ipairs { { 0, 2 }, { 1, 0 }, { 1, 2 } } do
      local a, b = image:blur { 2, 0 }, image:blur(other)
      local together = (a - b):bytes()
      cases.same_bytes((a:compute() - b:compute()):bytes(), together)
    end
  end)

  it("refuses a list of any other length, and too large an entry", function()
    local image = lc.new(4, 4)
    support.fails(function() image:blur { 1 } end, "sigma must be a number, or two for x and y")
    support.fails(function() image:box_blur { 1, 2, 3 } end, "got a list of 3")
    support.fails(function() image:erode { 1, 4097 } end, "radius[2] must be a whole number from 0")
    support.fails(function() image:blur { 1, 2000 } end, "a sigma of 2000 needs a radius of 6000")
  end)
end)
