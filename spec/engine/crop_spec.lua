-- What is before a crop is computed only as far as the crop needs. The whole image, whose values
-- the filters' own specs check against their definitions, says what the pixels must be.
local cases = require "spec.support.cases"
local lc = require "lucida"
local support = require "spec.support"
local trial = require "spec.filters.trial"

-- Lua expressions over a stored RGB `img`, and options `o` that hold a border.
local CHAINS = {
  "img:blur(1, o)",
  "img:blur(4, o)",
  "img:cast('i32'):box_blur(2, o)",
  "img:swizzle('rgbr'):sharpen(1, 2, o)",
  "img:convolve({{1, 2, 3, 4, 5}, {0, -1, 2, 1, -9}, {1, 1, 1, 0, -9}}, o)",
  "img:convolve({{1, 2, 3, 4, 5, -4, -3, -2, -5}}, o)",
  "img:sobel(o)",
  "img:median(1, o)",
  "img:median(2, o)",
  "(img / 3):erode(9, o)",
  "img:greyscale():blur(0.6, o):sobel(o)",
  "img:greyscale():erode(2):dilate(3, o)",
  "img:blur(1, o):flip('horizontal'):gamma(2):median(2, o)",
  "img:greyscale():erode(2, o):crop(5, 7, img.width - 9, img.height - 8):dilate(1)",
  "img:blur(1, o) - img:blur(2, o)",
  "img:blur(1, o):split_rows{stacked = true}",
  "img:blur(1):pad(9, 30, 40, 3, o)",
  "img:blur(1, o):transpose()",
  "img:blur(1):rotate(17, o)",
  "img:blur(1):warp({{1, 0.1, 3}, {-0.1, 0.9, 2}, {1e-5, 2e-5, 1}}, o)",
  "img:blur(1, o):resize(math.floor(img.width * 0.7))",
  "img:blur(1, o):resize(img.width * 2, {filter = 'bicubic'})",
  "img:blur(1, o):resize(img.width + 9, {filter = 'nearest'})",
  "img:blur(1, o):resize(math.ceil(img.width / 28), img.height)",
  "img:cast('i32'):blur(1, o):resize(img.width - 9, img.height - 20)",
  "lc.join({img:blur(1, o), img:sobel(), img}, 'horizontal')",
  "lc.join({img:blur(1, o), img:sobel()}, 'vertical')",
  "lc.merge_columns(img:blur(1, o):split_columns())",
  "lc.merge_rows(img:blur(1, o), img:sobel())",
  "img:composite(img:blur(1, o):crop(3, 4, 30, 20), {x = 7, y = 5, opacity = 0.5})",
  "lc.noise(img.width, img.height):blur(1, o) + lc.coords(img.width, img.height)",
}

-- These need all of their input, or all of their result.
local WHOLE = {
  "img:remap(img:greyscale():blur(1) / 4, img:swizzle('b'):blur(1) / 5, o)",
  "img:warp({{1, 0, 0}, {0, 1, 0}, {-0.03, 0, 1}}, o)",
  "img:blur(1, o):dwt('9/7', 2):blur(1, o)",
  "img:dwt('9/7'):sharpen(1, 2, o)",
  "img:dwt('5/3'):idwt('5/3'):cast('u8')",
}

local BORDERS = { "replicate", "mirror", "wrap", 77 }

local function build(code, image, border)
  return support.compile("local lc, img, o = ... return " .. code)(lc, image, { border = border })
end

-- Crops at the corners, just inside them, along the edges and in the middle: {x, y, width, height}.
local function crops_of(image, random)
  local function spans(size)
    local inside, far = math.min(size - 1, 2), random(0, size - 1)
    return { { 0, 1 }, { size - 1, 1 }, { 0, size }, { inside, math.min(size - inside, 3) },
      { far, random(1, size - far) }, { math.max(size - 4, 0), math.min(size, 3) } }
  end
  local across, down, crops = spans(image.width), spans(image.height), {}
  for i = 1, 2 * #across do
    local x, y = across[i % #across + 1], down[(i + math.floor(i / #across)) % #down + 1]
    crops[i] = { x[1], y[1], x[2], y[2] }
  end
  return crops
end

local function shows_the_same_pixels(code, device)
  local image, random = lc.noise(301, 47, 3):compute(), support.random(#code)
  for i, border in ipairs(BORDERS) do
    if device == "cpu" or i == #code % #BORDERS + 1 then
      local whole = build(code, image:to("cpu"), border):compute()
      for _, c in ipairs(crops_of(whole, random)) do
        cases.same_bytes(whole:crop(c[1], c[2], c[3], c[4]):bytes(),
          build(code, image, border):crop(c[1], c[2], c[3], c[4]):bytes(),
          ("%s, border %s, crop %s"):format(code, border, table.concat(c, " ")))
      end
    end
  end
end

local function bytes_moved(image)
  local bytes = 0
  for _, pass in ipairs(image:explain().passes) do
    bytes = bytes + pass.bytes
  end
  return bytes
end

describe("a crop", function()
  for _, list in ipairs { CHAINS, WHOLE } do
    for _, code in ipairs(list) do
      support.on_each_device("has the whole image's pixels, after " .. code, function(device)
        shows_the_same_pixels(code, device)
      end)
    end
  end

  trial.on_cpu("takes no more of a large image than of a small one", function()
    local small, large = lc.new(1400, 700, { 1, 2, 3 }):compute(), lc.new(5600, 2800, { 1, 2, 3 })
    large:compute()
    for _, code in ipairs(CHAINS) do
      local function cost(image)
        local chain = build(code, image, "mirror")
        return bytes_moved(chain:crop(math.floor(chain.width / 4), 200, 16, 16))
      end
      assert.is_true(cost(large) < 1.2 * cost(small), code)
      assert.is_true(cost(large) < 3 * 5600 * 2800 / 50, code)
    end
  end)

  support.on_each_device("needs no memory for the rest of the image", function()
    finally(function() lc.configure { memory_limit = false } end)
    lc.configure { memory_limit = lc.counters().bytes_live + 2 ^ 20 }
    local huge = lc.noise(2 ^ 20, 2 ^ 20, 3):blur(5):median(2):rotate(30, { expand = false })
    assert.equal(3 * 8 * 8, #huge:crop(2 ^ 19, 2 ^ 19, 8, 8):bytes())
  end)

  trial.on_cpu("joins the pass of the filter before it, as does what follows", function()
    local passes = lc.noise(99, 99):compute():box_blur(2):crop(5, 6, 7, 8):invert():explain().passes
    assert.same({ 1, { "box_blur", "crop", "invert" } }, { #passes, passes[1].ops })
    assert.equal(11 * 12 + 7 * 8, passes[1].bytes)
  end)

  trial.on_cpu("needs nothing for a join's other parts, or for a warp's border", function()
    local costly = lc.noise(999, 999):compute():median(2)
    local joined = lc.join({ costly, costly:dwt("5/3"):cast("u8") }, "horizontal")
    assert.is_true(bytes_moved(joined:crop(0, 0, 16, 16)) < 2000)
    local far_away = costly:warp { { 1, 0, 1e9 }, { 0, 1, 0 } }
    assert.is_true(bytes_moved(far_away:crop(0, 0, 16, 16)) < 2000)
  end)

  trial.on_cpu("stores an inverse wavelet transform in its own type, and not as floats", function()
    local passes = lc.noise(99, 99):compute():idwt("9/7"):crop(1, 1, 9, 9):explain().passes
    assert.same({ 2 * 99 * 99, 2 * 9 * 9 }, { passes[1].bytes, passes[2].bytes })
  end)

  trial.on_cpu("limits a filter whose input has to be computed whole", function()
    local bands = lc.noise(999, 999):compute():dwt("9/7")
    assert.is_true(bytes_moved(bands:sharpen(1, 2):crop(0, 0, 16, 16)) < bytes_moved(bands) + 5000)
  end)

  trial.on_cpu("compiles nothing new when it moves", function()
    local image = lc.noise(99, 99):compute()
    local function source(x, y, side)
      return image:blur(1):crop(x, y, side, side):explain().passes[1].source
    end
    assert.equal(source(0, 0, 99), source(41, 17, 8))
  end)

  support.on_each_device("leaves whole an image that something else reads whole", function()
    local blurred = lc.noise(40, 30):compute():blur(1)
    local chain = blurred + blurred:crop(3, 4, 10, 10):pad(0, 0, 30, 20)
    local got = chain:bytes()
    blurred:compute()
    cases.same_bytes((blurred + blurred:crop(3, 4, 10, 10):pad(0, 0, 30, 20)):bytes(), got)
  end)
end)
