local cases = require "spec.support.cases"
local dwt = require "spec.wavelets.define"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

local NAMES = { "5/3", "9/7", "haar" }
local PEAK = { u8 = 255, u16 = 65535, i32 = 100000, f32 = 1 }

-- Checks the coefficients against the definition, and that the definition's own come back.
local function check(picture, name, levels)
  local expected = dwt(picture, name, levels)
  local tolerance = name == "5/3" and 0 or PEAK[picture.type] * 1e-5
  local label = ("%s, %d levels"):format(name, levels)
  local coefficients = reference.image(picture):dwt(name, levels)
  local back = reference.image(expected):idwt(name, levels)
  assert.same({ expected.type, expected.type }, { coefficients.type, back.type })
  reference.same(coefficients, expected, tolerance, "dwt " .. label)
  reference.same(back, picture, tolerance, "idwt " .. label)
end

for _, name in ipairs(NAMES) do
  describe(name, function()
    local layouts = {}
    for _, layout in ipairs(trial.layouts) do
      layouts[#layouts + 1] = (name ~= "5/3" or layout[2] ~= "f32") and layout or nil
    end

    trial.each("follows the definition of " .. name, layouts, 1, function(layout)
      check(trial.picture(21, 14, layout[1], layout[2]), name, 1)
      check(trial.picture(14, 11, layout[1], layout[2]), name, 2)
    end)

    support.on_each_device("takes small sides, and more levels than they have", function(device)
      local sides = device == "cpu" and { 1, 2, 3, 4, 5, 6, 9 } or { 1, 2, 3 }
      for _, width in ipairs(sides) do
        for _, height in ipairs(sides) do
          check(trial.picture(width, height, 1, "u8", width + height), name, 1)
          check(trial.picture(width, height, 1, "u8", width + height), name, 9)
        end
      end
    end)

    support.on_each_device("has no seams in a wide or a tall image", function()
      check(trial.picture(1031, 3, 1, "u8"), name, 2)
      check(trial.picture(4, 530, 1, "u8"), name, 2)
    end)

    support.on_each_device("brings back five samples, and 129x255", function()
      local five = lc.from_table { { 1, 2, 3, 4, 5 } }
      for _, image in ipairs { five, lc.noise(129, 255):compute() } do
        local back = image:dwt(name, 5):idwt(name, 5)
        reference.same(back, image:to_table(), name == "5/3" and 0 or 0.01)
        assert.equal(255, back.white)
      end
    end)

    trial.on_cpu("takes one pass a level, with point operations fused in", function()
      local image = lc.noise(64, 48, 3):compute()
      for levels = 1, 4 do
        assert.equal(levels, trial.passes(image:greyscale():dwt(name, levels)))
        local coefficients = dwt(trial.picture(32, 24, 1, "u8"), name, levels)
        local back = reference.image(coefficients):clamp(-99, 99):idwt(name, levels):cast("u8")
        assert.equal(levels, trial.passes(back))
      end
    end)

    trial.on_cpu("has a low-pass gain of 1 and a high-pass gain of 2", function()
      local stripes = lc.from_table { { 90, 110, 90, 110, 90, 110 } }
      reference.same(stripes:dwt(name, 1), { { 100, 100, 100, 20, 20, 20 } }, 1e-4)
    end)
  end)
end

describe("wavelets", function()
  trial.each("bring back all of i32 with 5/3", { 1, 2, 3, 4 }, 1, function(channels)
    local noise = reference.noise(33, 18, channels, "i32")
    for _, picture in ipairs { cases.picture(channels, "i32"), noise } do
      cases.check(reference.image(picture):dwt("5/3", 4):idwt("5/3", 4), picture)
    end
  end)

  trial.each("give the same bytes fused as step by step", NAMES, 1, function(name)
    local function chain(image, step)
      local coefficients = step(step(image:crop(3, 1, 45, 30):greyscale()):dwt(name, 2))
      return step(step(coefficients:clamp(-20, 200)):idwt(name, 2)):cast("u8"):bytes()
    end
    local image = lc.noise(50, 33, 3):compute()
    local fused = chain(image, function(lazy) return lazy end)
    cases.same_bytes(chain(image:to("cpu"), lc.compute), fused)
  end)

  trial.on_cpu("are undone in the coefficients' type", function()
    local whole = lc.from_table({ { 15, 35, 10, 10 } }, "i32"):idwt("haar", 1)
    cases.check(whole, { { 10, 20, 30, 40 }, type = "i32" })
  end)

  trial.on_cpu("refuse what they cannot do", function()
    for _, name in ipairs { "dwt", "idwt" } do
      support.fails(function() lc[name](lc.noise(4, 4), "db4", 1) end, "db4", "haar", "5/3", "9/7")
    end
    cases.refused {
      ['(grey * 1):dwt("5/3", 1)'] = "f32",
      ['(grey * 1):idwt("5/3", 1)'] = "f32",
      ['grey:dwt("haar", -1)'] = "levels",
      ['grey:dwt("haar", 1.5)'] = "levels",
      ['grey:idwt("haar", 0 / 0)'] = "levels",
      ["grey:subbands(0)"] = "level",
      ["grey:subbands(3)"] = "level",
      ["lc.new(8, 1, 0):subbands(1)"] = "8x1",
    }
  end)
end)

describe("subbands", function()
  trial.on_cpu("are the four corners of a level, the low band taking the odd sample", function()
    local x, y = lc.coords(11, 6)
    local places = lc.merge_channels(x, y)
    local expected = {
      { { 0, 0, 6, 3 }, { 6, 0, 5, 3 }, { 0, 3, 6, 3 }, { 6, 3, 5, 3 } },
      { { 0, 0, 3, 2 }, { 3, 0, 3, 2 }, { 0, 2, 3, 1 }, { 3, 2, 3, 1 } },
    }
    for level, boxes in ipairs(expected) do
      for i, band in ipairs { places:subbands(level) } do
        local left, top = band:pixel(0, 0)
        assert.same(boxes[i], { left, top, band.width, band.height })
      end
    end
  end)

  trial.on_cpu("are put together again by join", function()
    local coefficients = lc.noise(11, 7, 3):dwt("9/7", 2)
    local ll, hl, lh, hh = coefficients:subbands(1)
    local top, bottom = lc.join({ ll, hl }, "horizontal"), lc.join({ lh, hh }, "horizontal")
    local joined = lc.join({ top, bottom }, "vertical"):bytes()
    cases.same_bytes(coefficients:bytes(), joined)
  end)
end)
