-- Filters among other operations: what they see, and how many passes they take.
local cases = require "spec.support.cases"
local define = require "spec.filters.define"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

local function method(name, ...)
  local first, second = ...
  return { name = name, apply = function(image) return lc[name](image, first, second) end }
end

local FILTERS = {
  method("blur", 1),
  method("resize", 13, 7),
  method("median", 1),
  method("warp", { { 0.9, 0.2, 1 }, { -0.2, 0.9, 2 } }),
  method("transpose"),
  method("box_blur", 2, { border = "wrap" }),
  method("sobel", { border = "mirror" }),
  method("convolve", { { 1, 2, -2 } }),
  method("sharpen", 1, 2),
  method("erode", 1, { border = 9 }),
  method("dilate", 2),
  method("resize", 50, 30),
}

local function passes_run(action)
  local before = lc.counters().passes
  action()
  return lc.counters().passes - before
end

describe("a filter", function()
  trial.each("fuses with point operations on both sides", FILTERS, 3, function(filter, device)
    local image = lc.noise(37, 21, 3):compute()
    local fused = filter.apply(image:greyscale():invert()):gamma(2.2):darken(0.9)
    assert.equal(1, trial.passes(fused), filter.name)
    assert.equal(1, passes_run(function() fused:compute() end), filter.name)
    assert.equal(device, fused.device)
    local middle = filter.apply(image:to("cpu"):greyscale():invert():compute()):compute()
    cases.same_bytes(middle:gamma(2.2):darken(0.9):bytes(), fused:bytes(), filter.name)
  end)

  trial.each("sees nothing outside a crop or a split", FILTERS, 2, function(filter)
    local image = lc.noise(37, 21, 3):compute()
    local function view(source)
      return (source:crop(5, 3, 23, 15):flip("horizontal"):split_rows())
    end
    local alone = filter.apply(view(image:to("cpu")):compute())
    cases.same_bytes(alone:bytes(), filter.apply(view(image)):bytes(), filter.name)
  end)

  trial.each("shows no false border to a crop after it", FILTERS, 0, function(filter)
    local image = lc.noise(37, 21, 3):compute()
    local whole = filter.apply(image:to("cpu")):compute()
    local part = filter.apply(image):crop(3, 2, 7, 4)
    cases.same_bytes(whole:crop(3, 2, 7, 4):bytes(), part:bytes(), filter.name)
  end)

  support.on_each_device("has a constant border that skips the steps before it", function()
    local image = lc.new(15, 15, 0):compute():invert():blur(2, { border = 0 })
    local white = reference.picture(15, 15, 1, "u8", function() return 255 end)
    trial.near(image, define.blur(white, 2, { border = 0 }), {})
    assert.is_true(image:pixel(0, 0) < 128)
  end)

  support.on_each_device("finds edges in at most two passes", function()
    local image = lc.noise(130, 40, 3):compute()
    local edges = image:greyscale():blur(1, { radius = 2 }):sobel():threshold(40)
    assert.is_true(passes_run(function() edges:compute() end) <= 2)
    local smooth = image:to("cpu"):greyscale():compute():blur(1, { radius = 2 }):compute()
    cases.same_bytes(smooth:sobel():compute():threshold(40):bytes(), edges:bytes())
  end)

  trial.on_cpu("is computed once for several readers", function()
    local blurred = lc.noise(37, 21):compute():blur(1)
    local chain, count = blurred:sobel() + blurred:flip("vertical") * blurred, 0
    for _, pass in ipairs(chain:explain().passes) do
      count = count + select(2, table.concat(pass.ops, " "):gsub("blur", ""))
    end
    assert.equal(1, count)
  end)

  trial.on_cpu("compiles nothing new for another sigma or size", function()
    local function source(side, sigma)
      return lc.noise(side, side):compute():blur(sigma, { radius = 2 }):explain().passes[1].source
    end
    assert.equal(source(40, 1), source(57, 1.3))
  end)

  trial.on_cpu("keeps its input's white", function()
    for _, filter in ipairs(FILTERS) do
      assert.equal(255, filter.apply(lc.noise(37, 21) * 1).white, filter.name)
    end
  end)

  trial.on_cpu("lets stats and histogram read a chain in one pass", function()
    local image = lc.noise(37, 21, 3):compute()
    assert.equal(1, passes_run(function() image:greyscale():invert():stats() end))
    assert.equal(1, passes_run(function() image:greyscale():invert():histogram() end))
  end)
end)
