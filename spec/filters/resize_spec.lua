local cases = require "spec.support.cases"
local define = require "spec.filters.define"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

local FILTERS = { "lanczos", "box", "bilinear", "nearest", "bicubic" }
local BILINEAR = { filter = "bilinear" }

local function size(image)
  return ("%dx%d"):format(image.width, image.height)
end

describe("resize", function()
  support.on_each_device("aligns pixel centres, and loses no edge", function(device)
    local ramp = lc.from_table { { 0, 100 } }
    assert.same({ { 0, 25, 75, 100 } }, ramp:resize(4, 1, BILINEAR):to_table())
    assert.equal(25, lc.from_table { { 10, 20 }, { 30, 40 } }:resize(1, 1, BILINEAR):pixel(0, 0))
    for _, filter in ipairs(cases.some(FILTERS, device, 1)) do
      trial.flat(lc.from_table { { 77 } }:resize(3, 3, { filter = filter }), { 77 }, filter)
    end
  end)

  trial.on_cpu("keeps a dot's weight", function()
    local dot, sum = lc.from_table({ { 0, 0, 0 }, { 0, 1, 0 }, { 0, 0, 0 } }, "f32"), 0
    for _, row in ipairs(dot:resize(6, 6, BILINEAR):to_table()) do
      for _, v in ipairs(row) do
        sum = sum + v
      end
    end
    assert.equal(4, sum)
  end)

  support.on_each_device("lets no hidden colour leak in", function()
    local image = lc.from_table { { { 255, 0, 0, 255 }, { 0, 255, 0, 0 } } }
    assert.same({ 255, 0, 0, 128 }, { image:resize(1, 1, BILINEAR):pixel(0, 0) })
  end)

  -- CI also runs this on a stand-in with only 64 KiB and 48 KiB of shared memory for a block.
  support.on_each_device("keeps to the card's shared memory", function()
    for _, case in ipairs {
      { 1, 8192, 9, 3740, 4 }, { 3, 640, 6, 1280, 12 }, { 4, 1100, 340, 560, 170 },
      { 4, 1100, 330, 43, 13 }, { 4, 150, 150, 1, 1 },
    } do
      local image = lc.noise(case[2], case[3], case[1]):compute()
      cases.same_bytes(image:to("cpu"):resize(case[4], case[5]):bytes(),
        image:resize(case[4], case[5]):bytes(), table.concat(case, " "))
    end
  end)

  -- A block takes most when its band of rows is longest, which needs an image too tall to run here.
  support.on_gpu("plans within the card's shared memory at any scale", function()
    local limit = require("lucida.core").card().shared_per_block
    for channels, pixel in ipairs { { 7 }, { 7, 7 }, { 7, 7, 7 }, { 7, 7, 7, 7 } } do
      for _, width in ipairs { 440, 700, 2048, 3740, 4097, 6500, 8191, 16384 } do
        local pass = lc.new(8192, 2 ^ 18, pixel, "u16"):resize(width):explain().passes[1]
        assert.equal("lucida_resample", pass.kernel)
        assert.is_true(pass.launch.shared <= limit, channels .. " to " .. width)
      end
    end
  end)

  -- From 18x10: smaller, larger, one of each, and one side alone.
  local sizes = { { 7, 3 }, { 29, 13 }, { 5, 17 }, { 23, 3 }, { 18, 7 }, { 9, 10 } }
  for f, filter in ipairs(FILTERS) do
    local turn = f
    trial.each("has Pillow's weights for " .. filter, trial.layouts, 1, function(layout)
      local picture = trial.picture(18, 10, layout[1], layout[2])
      for _ = 1, 2 do
        turn = turn % #sizes + 1
        trial.run(picture, "resize", sizes[turn][1], sizes[turn][2], { filter = filter })
      end
    end)
  end

  local long = { { 1100, 407 }, { 600, 150 }, { 270, 540 }, { 700, 699 }, { 37, 601 } }
  trial.each("has no seams in a wide or a tall image", long, 2, function(case)
    trial.run(trial.picture(case[1], 5, 3, "u8"), "resize", case[2], 2, {})
    trial.run(trial.picture(5, case[1], 3, "u8"), "resize", 2, case[2], {})
  end)

  support.on_each_device("has no seams where strips and bands meet #slow", function()
    trial.run(trial.picture(811, 301, 1, "u8"), "resize", 300, 111, {})
    trial.run(trial.picture(300, 70, 1, "u8"), "resize", 601, 141, {})
  end)

  -- In floats, Lanczos takes one pass down to 1/18.6 of the size, and two past that.
  local steep = { { 4, "u8" }, { 1, "u16" }, { 3, "f32" }, { 2, "i32" } }
  trial.each("makes steep reductions", steep, 1, function(layout)
    for _, from in ipairs { 130, 189, 1500 } do
      trial.run(trial.picture(from, 2, layout[1], layout[2]), "resize", 7, 3, {})
      trial.run(trial.picture(2, from, layout[1], layout[2]), "resize", 3, 7, {})
    end
  end)

  trial.each("keeps a flat image flat", trial.flats, 0, function(flat)
    for _, filter in ipairs(FILTERS) do
      for _, case in ipairs { { 31, 17, 11, 29 }, { 30011, 2, 1, 2 }, { 2, 30011, 2, 3 } } do
        local image = lc.new(case[1], case[2], flat[1], flat.type):compute()
        trial.flat(image:resize(case[3], case[4], { filter = filter }), flat[1], filter)
      end
    end
  end)

  trial.each("gives another type, and takes plain alpha", reference.types, 0, function(type)
    trial.run(trial.picture(18, 10, 4, "u8"), "resize", 7, 13, { type = type, alpha = false })
  end)

  trial.each("moves pixels untouched with nearest", { "i32", "f32" }, 0, function(type)
    local picture = cases.picture(4, type)
    local doubled = reference.picture(74, 8, 4, type, function(x, y, c)
      return picture[math.floor(y / 2) + 1][math.floor(x / 2) + 1][c]
    end)
    cases.check(reference.image(picture):resize(74, 8, { filter = "nearest" }), doubled)
  end)

  trial.on_cpu("keeps the shape when a side is nil", function()
    assert.equal("5x3", size(lc.new(10, 5, 0):resize(5)))
    assert.equal("3x5", size(lc.new(5, 10, 0):resize(nil, 5)))
    assert.equal("10x1", size(lc.new(1000, 2, 0):resize(10, nil, BILINEAR)))
    assert.equal("30x20", size(lc.new(3, 2, 0):resize(30, BILINEAR)))
  end)
end)

describe("thumbnail", function()
  trial.on_cpu("fits inside the box, and never enlarges", function()
    assert.equal("100x75", size(lc.new(400, 300, 0):thumbnail(100, 100)))
    assert.equal("67x50", size(lc.new(400, 300, 0):thumbnail(100, 50)))
    assert.equal("1x100", size(lc.new(2, 3000, 0):thumbnail(100, 100)))
    local small = lc.noise(40, 30, 3)
    cases.same_bytes(small:bytes(), small:thumbnail(100, 100):bytes())
    cases.same_bytes(small:resize(8, 6, BILINEAR):bytes(), small:thumbnail(8, 8, BILINEAR):bytes())
  end)

  trial.each("crops to exactly the box", { { 6, 6 }, { 11, 2 }, { 31, 40 } }, 0, function(box)
    local picture, scale = trial.picture(23, 14, 3, "u8"), math.min(23 / box[1], 14 / box[2])
    local expected = define.resize(picture, box[1], box[2], {}, { box[1] * scale, box[2] * scale })
    trial.near(reference.image(picture):thumbnail(box[1], box[2], { crop = true }), expected, {})
  end)
end)
