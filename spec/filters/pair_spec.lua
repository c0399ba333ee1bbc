-- Two small filters in one pass. The second must see the first's result rounded to its type, and
-- with the second's own border around it.
local cases = require "spec.support.cases"
local define = require "spec.filters.define"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

-- Lua expressions over a stored `img`, with the first filter's options in `a` and the second's in
-- `b`. `between` is the identity, or computes its argument.
local PAIRS = {
  { "between(img:greyscale():blur(1, {radius = 2, border = a.border})):sobel(b):threshold(40)", 3 },
  { "between(img:greyscale():box_blur(1, a)):sobel(b)", 4 },
  { "between(img:erode(2, a)):dilate(2, b)", 1 },
  { "between(img:median(1, a):invert()):box_blur(1, b)", 1, "f32" },
  { "between(img:box_blur(1, a):swizzle('bg')):erode(1, b)", 3, "f32" },
  { "between(img:box_blur(1, a)):median(1, b)", 1, "f32" },
  { "between(img:convolve({{1, 2, -4}}, a)):convolve({{1}, {-2}, {2}}, b)", 2 },
  { "between(img:sobel{axis = 'x', border = a.border} * 3):box_blur(1, b)", 1, "f32" },
  { "between(img:dilate(1, a)):erode(3, b)", 1, "f32" },
  { "between(img:blur(0.5, a)):blur(0.3, b)", 1, "u16" },
}

local BORDERS = { { "mirror", "replicate" }, { 9, "replicate" }, { "wrap", 200 } }

local function build(pair, image, first, second, between)
  return support.compile("local img, a, b, between = ... return " .. pair[1])(image,
    { border = first }, { border = second }, between)
end

local function lazily(image)
  return image
end

describe("two filters in a row", function()
  for _, pair in ipairs(PAIRS) do
    support.on_each_device("are one pass, with the bytes of two: " .. pair[1], function()
      for _, size in ipairs { { 1, 1 }, { 2, 3 }, { 7, 1 }, { 1, 9 }, { 241, 5 }, { 530, 37 } } do
        local image = lc.noise(size[1], size[2], pair[2], pair[3] or "u8"):compute()
        for _, borders in ipairs(BORDERS) do
          local fused = build(pair, image, borders[1], borders[2], lazily)
          assert.equal(1, trial.passes(fused))
          cases.same_bytes(build(pair, image:to("cpu"), borders[1], borders[2], lc.compute):bytes(),
            fused:bytes(), table.concat(size, "x") .. " " .. table.concat(borders, " "))
        end
      end
    end)
  end

  support.on_each_device("may have a crop between them, whose edge the second sees", function()
    local image = lc.noise(301, 48):compute()
    for _, crop in ipairs { { 10, 10, 30, 20 }, { 0, 1, 301, 47 }, { 37, 46, 264, 2 } } do
      for _, border in ipairs { "replicate", 200 } do
        local function chain(source, between)
          local part = source:blur(0.6):crop(crop[1], crop[2], crop[3], crop[4])
          return between(part):sobel { border = border }
        end
        assert.equal(1, trial.passes(chain(image, lazily)))
        cases.same_bytes(chain(image:to("cpu"), lc.compute):bytes(), chain(image, lazily):bytes())
      end
    end
  end)

  support.on_each_device("replicate the edge of the image between, not of the input", function()
    local picture = reference.noise(19, 11, 1, "f32")
    local shift = { { 0, 0, 0 }, { 0, 0, 0 }, { 0, 0, 1 } }
    local expected = define.erode(define.convolve(picture, shift, {}), 1, {})
    trial.near(reference.image(picture):convolve(shift):erode(1), expected, {})
  end)

  trial.on_cpu("are two passes where one would be wrong or slow", function()
    local grey, rgb = lc.noise(40, 30):compute(), lc.noise(40, 30, 3):compute()
    local shared = grey:blur(1)
    for _, chain in ipairs {
      grey:sobel():sobel { border = "mirror" },
      grey:erode(1):dilate(1, { border = "wrap" }),
      (grey:blur(1) + grey):sobel(),
      rgb:blur(2):blur(2),
      grey:erode(7):dilate(7),
      shared:sobel() + shared,
    } do
      assert.equal(2, trial.passes(chain))
    end
  end)
end)
