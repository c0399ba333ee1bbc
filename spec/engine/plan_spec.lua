local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

-- How far a counter moves during `action`.
local function counted(name, action)
  local before = lc.counters()[name]
  action()
  return lc.counters()[name] - before
end

local function passes_of(image)
  return counted("passes", function()
    image:compute()
  end)
end

local function ten_steps(image, k)
  local toned = image:darken(0.9 * k):linear(1.1, k):invert():gamma(1 + k):clamp(5 * k, 250)
  return (toned:swizzle("bgr"):greyscale() * k):sqrt():cast("u16")
end

describe("planning", function()
  after_each(function()
    lc.configure { fuse = true }
  end)

  support.on_each_device("ten point operations are one pass, with the bytes of ten", function()
    local image = lc.noise(67, 5, 3):compute()
    local fused, stepwise = ten_steps(image, 1), ten_steps(image, 1)
    assert.equal(1, passes_of(fused))
    lc.configure { fuse = false }
    assert.equal(10, passes_of(stepwise))
    cases.same_bytes(stepwise:bytes(), fused:bytes())
  end)

  support.on_each_device("building runs nothing, and computing runs once", function()
    local image
    local passes = counted("passes", function()
      image = lc.noise(9, 9):invert():split_rows()
      assert.same({ 9, 5 }, { image.width, image.height })
    end)
    assert.same({ 0, 1, 0 }, { passes, passes_of(image), passes_of(image) })
    assert.equal(image, image:compute())
  end)

  support.on_each_device("explain gives the passes, and runs and compiles nothing", function(device)
    local image, before = lc.from_bytes(("x"):rep(3000), 100, 10, 3), lc.counters()
    local plan = image:greyscale():darken(0.6):split_rows():explain()
    local after = lc.counters()
    assert.same({ before.passes, before.compiles }, { after.passes, after.compiles })
    assert.equal(1, #plan.passes)
    local pass = plan.passes[1]
    assert.same({ "greyscale", "darken", "split_rows" }, pass.ops)
    assert.equal(100 * 5 * (3 + 1), pass.bytes)
    assert.same({ 3, 3 }, { #pass.launch.grid, #pass.launch.block })
    assert.truthy(pass.source:find("#include", 1, true))
    assert.matches("^1 pass on " .. device .. "\n.*greyscale > darken > split_rows", tostring(plan))
    assert.matches("already computed", tostring(image:explain()))
  end)

  it("views fuse, a pad fuses both ways, and a join is a pass for each part", function()
    local image = lc.from_bytes(("x"):rep(64), 8, 8)
    local padded = image:invert():pad(1, 1, 1, 1)
    for passes, chains in ipairs {
      { image:crop(1, 1, 6, 6):flip("vertical") + image:crop(0, 0, 6, 6), padded:invert() },
      { lc.join({ image:invert(), image }, "horizontal"), padded + padded:flip("vertical") },
    } do
      for _, chain in ipairs(chains) do
        assert.equal(passes, #chain:explain().passes)
      end
    end
  end)

  support.on_gpu("a new number or size compiles nothing", function()
    local function run(width, k)
      local image = lc.noise(width, k + 3, 3, "u8", k):compute()
      ten_steps(image:crop(k, 1, width - k, 2), k):pad(k, k, 1, 0, { border = k }):compute()
    end
    run(40, 2)
    local compiles = counted("compiles", function()
      for k, width in ipairs { 2, 17, 64, 557, 1024 } do
        run(width, k - 1)
      end
    end)
    assert.equal(0, compiles)
  end)

  it("no number or size is in a kernel's source", function()
    local function source(width, k)
      local image = lc.from_bytes(("x"):rep(width * 6), width, 2, 3)
      return ten_steps(image:crop(k, 0, 1, 1), k):gt(k):explain().passes[1].source
    end
    assert.equal(source(1, 0), source(4096, 1))
    assert.equal(source(1, 0), source(557, 16))
  end)

  support.on_each_device("a chain too long for one kernel is cut", function()
    local image = lc.from_table { { 0, 1 } } * 1
    for _ = 1, 300 do
      image = image + 1
    end
    assert.is_true(#image:explain().passes > 1)
    reference.same(image, { { 300, 301 } })
  end)

  support.on_each_device("so is one that reads too many images", function()
    local image, sum = lc.coords(40, 1):compute(), 0
    for x = 0, 29 do
      sum = image:crop(x, 0, 3, 1) + sum
    end
    reference.same(sum, { { 435, 465, 495 } })
  end)

  it("graphs may be very deep, or share inputs very often", function()
    support.using("cpu", function()
      local deep, shared = lc.new(2, 1, 0, "f32"), lc.from_table { { 1, 3 } }
      for _ = 1, 50000 do
        deep = deep + 1
      end
      for _ = 1, 200 do
        shared = (shared + shared:flip("horizontal")) / 2
      end
      reference.same(deep, { { 50000, 50000 } })
      reference.same(shared, { { 2, 2 } })
    end)
  end)
end)
