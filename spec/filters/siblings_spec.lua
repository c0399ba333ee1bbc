-- Filters whose results meet in the same point operations run as the channels of one filter.
local cases = require "spec.support.cases"
local define = require "spec.filters.define"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

local HARRIS = [[
  local x = S(a:sobel { axis = "x", border = o.border })
  local y = S(a:sobel { axis = "y", border = o.border })
  local xx, yy, xy = S((x * x):box_blur(1)), S((y * y):box_blur(1)), S((x * y):box_blur(1))
  return xx * yy - xy * xy - (xx + yy) * (xx + yy) * 0.04]]

-- {Lua code, passes, type, channels}. `a` and `b` are stored images, `o` holds a border, and S is
-- the identity or computes its argument.
local CHAINS = {
  { HARRIS, 1, "f32", 1 },
  { "return S(a:blur(1, o)) - S(a:blur(2, o))", 1, "f32", 1 },
  { "return S(a:convolve({{1, 2, -4}}, o)) * S(b:convolve({{1}, {-2}, {2}}, o))", 1, "f32", 2 },
  { "return (S(a:blur(0.3, o)) - S(b:invert():box_blur(2, o))):abs():cast('u8')", 1, "u8", 1 },
  { "return S(a:blur(1, o)) - S(b:blur(0.5, o))", 1, "u16", 2 },
  { "return S(a:sobel(o)) + S(b:sobel(o))", 1, "u8", 1 },
  { "return S(a:sharpen(0.5, 2, o)) - S(a:blur(1, o))", 1, "f32", 1 },
  { "return S(a:blur(1, o)) + S(b:greyscale():blur(0.5, o))", 1, "f32", 3 },
  { "return S(a:blur(1, o)) + S(b:blur(0.5, o)) + S(a:median(2))", 2, "f32", 1 },
  { "return (S(a:blur(1, o)) - S(b:blur(0.5, o))):transpose()", 2, "f32", 1 },
  { "local t = 0; for r = 1, 5 do t = t + S(a:box_blur(r, o)) end; return t", 2, "f32", 1 },
}

local function build(code, a, b, border, store)
  return support.compile("local a, b, o, S = ... " .. code)(a, b, { border = border }, store)
end

local function lazily(image)
  return image
end

describe("filters that meet in one stage", function()
  trial.each("share a pass, with the bytes of separate ones", CHAINS, 3, function(chain)
    for _, size in ipairs { { 1, 1 }, { 3, 9 }, { 261, 19 } } do
      local a = lc.noise(size[1], size[2], chain[4], chain[3], 1):compute()
      local b = lc.noise(size[1], size[2], chain[4], chain[3], 2):compute()
      for _, border in ipairs { "replicate", "mirror", "wrap", 7 } do
        local fused = build(chain[1], a, b, border, lazily)
        assert.equal(chain[2], trial.passes(fused), chain[1])
        local apart = build(chain[1], a:to("cpu"), b:to("cpu"), border, lc.compute)
        cases.same_bytes(apart:bytes(), fused:bytes(), chain[1] .. ", " .. border)
      end
    end
  end)

  trial.each("compute only what a crop needs", { CHAINS[1], CHAINS[2] }, 1, function(chain)
    local a = lc.noise(150, 40, 1, "f32"):compute()
    local whole = build(chain[1], a:to("cpu"), nil, "mirror", lc.compute):compute()
    local part = build(chain[1], a, nil, "mirror", lazily):crop(1, 17, 131, 5)
    assert.equal(1, trial.passes(part))
    assert.is_true(part:explain().passes[1].bytes < 150 * 40 * 4)
    cases.same_bytes(whole:crop(1, 17, 131, 5):bytes(), part:bytes())
  end)

  support.on_each_device("keep their own constant borders and their own reach", function()
    local picture = trial.picture(23, 17, 1, "f32")
    local plain = reference.image(picture)
    local narrow = define.blur(picture, 1, { border = 3 })
    local wide = define.blur(picture, 2, { border = -1 })
    local expected = reference.map_samples(narrow, "f32", function(v, c, x, y)
      return v - wide[y + 1][x + 1][c]
    end)
    trial.near(plain:blur(1, { border = 3 }) - plain:blur(2, { border = -1 }), expected, {})

    picture[9][12][1] = math.huge -- 4 columns from the pixel below: outside the narrow window
    local difference = reference.image(picture):blur(1) - plain:blur(2)
    assert.equal(1, trial.passes(difference))
    assert.is_true(math.abs(difference:pixel(7, 8)) < 1)
    assert.equal(math.huge, difference:pixel(8, 8))
  end)

  trial.on_cpu("stay apart where one filter cannot do their work", function()
    local a, rgb = lc.noise(40, 30, 1, "f32"):compute(), lc.noise(40, 30, 3, "f32"):compute()
    local shared = a:blur(1)
    for i, chain in ipairs {
      a:blur(1) - a:blur(2, { border = "wrap" }),
      a:blur(1) - a:sobel(),
      rgb:blur(1) - rgb:blur(2),
      shared - shared:blur(2),
      a:blur(1):flip("vertical") - a:blur(2),
    } do
      assert.equal(2, trial.passes(chain), i)
    end
  end)
end)
