-- `lc.compute{...}`: several results in one plan.
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

local function picture(width, height, channels, type)
  return lc.noise(width, height, channels, type):compute()
end

-- Computes the list that `build` gives together, and checks it against each image computed alone,
-- step by step on the CPU. Returns the plan.
local function check(input, build)
  local images = build(input)
  local plan, before = lc.explain(images), lc.counters().passes
  local results = { lc.compute(images) }
  assert.is_true(lc.counters().passes - before <= #plan.passes) -- an alias is shared, not copied
  assert.equal(#images, #results)
  for i, result in ipairs(results) do
    assert.equal(images[i], result)
    assert.equal(0, #result:explain().passes)
    lc.configure { fuse = false }
    local expected = build(input:to("cpu"))[i]:bytes()
    lc.configure { fuse = true }
    assert(expected == result:bytes(), "result " .. i .. " differs")
  end
  return plan
end

describe("several results:", function()
  after_each(function()
    lc.configure { fuse = true, memory_limit = false }
  end)

  support.on_each_device("the rows of a grey are one pass that reads the picture once", function()
    local compiles
    for _, size in ipairs { { 600, 6 }, { 37, 7 }, { 1, 3 }, { 1100, 2 } } do
      local width, height = size[1], size[2]
      local passes = check(picture(width, height, 3), function(rgb)
        return { rgb:greyscale():split_rows() }
      end).passes
      assert.same({ 1, 4 * width * height, 2 }, { #passes, passes[1].bytes, passes[1].results })
      compiles = compiles or lc.counters().compiles
    end
    assert.equal(compiles, lc.counters().compiles)
  end)

  support.on_each_device("the halves of a split have the rows and columns they should", function()
    local image = lc.from_table { { 1, 2, 3 }, { 4, 5, 6 }, { 7, 8, 9 } }
    local even, odd = lc.compute { image:invert():split_rows() }
    reference.same(even, { { 254, 253, 252 }, { 248, 247, 246 } })
    reference.same(odd, { { 251, 250, 249 } })
    even, odd = lc.compute { image:split_columns() }
    reference.same(even, { { 1, 3 }, { 4, 6 }, { 7, 9 } })
    reference.same(odd, { { 2 }, { 5 }, { 8 } })
  end)

  -- Each is the number of passes, and the results to make of an RGB image.
  for name, case in pairs {
    ["channels"] = { 1, function(a) return { a:split_channels() } end },
    ["every type"] = { 1, function(a)
      return { a:gamma(2.2), a:greyscale():convert("u16"), (a * -9e6):cast("i32"), a:sqrt() }
    end },
    ["tone curves"] = { 1, function(a) return { a:gamma(2.2), a:gamma(0.5), a:swizzle("bg") } end },
    ["arithmetic of every type"] = { 1, function(a)
      local inverse, grey = a:invert(), a:greyscale()
      return { inverse, grey, grey:abs(), a:swizzle("bg"), (a * a):cast("u16"),
        (grey * -9e6):cast("i32"), inverse * 0.3 }
    end },
    ["the rows of a grey"] = { 1, function(a) return { a:greyscale():split_rows() } end },
    ["the four quarters"] = { 1, function(a)
      local even, odd = a:flip("vertical"):split_rows()
      local first, second = even:split_columns()
      return { first, second, odd:split_columns() }
    end },
    ["one that feeds another"] = { 1, function(a)
      local grey = a:greyscale()
      return { grey, grey:flip("horizontal"):invert() }
    end },
    ["one that feeds another through a filter"] = { 2, function(a)
      local grey = a:greyscale()
      return { grey:pad(1, 0, 0, 0):crop(0, 0, a.width, a.height):maximum(grey), grey }
    end },
    ["one that a pass between them reads"] = { 3, function(a)
      local grey = a:greyscale()
      local padded = grey:pad(1, 1, 1, 1)
      return { grey, padded, padded:crop(0, 0, a.width, a.height):maximum(grey) }
    end },
    ["two of one filter"] = { 2, function(a)
      local padded = a:pad(1, 1, 1, 1)
      return { padded:invert(), padded:greyscale() }
    end },
    ["a filter and a crop of it"] = { 2, function(a)
      local padded = a:pad(1, 1, 1, 1)
      return { padded:crop(1, 1, 2, 2), padded }
    end },
    ["stored images, repeats and aliases"] = { 1, function(a)
      local inverse = a:invert()
      return { a, inverse, inverse:with { white = 9 }, inverse }
    end },
  } do
    support.on_each_device("computes " .. name, function()
      assert.equal(case[1], #check(picture(531, 5, 3), case[2]).passes)
    end)

    it("computes " .. name .. " of a large picture on cpu", function()
      support.using("cpu", function() check(picture(2101, 131, 3), case[2]) end)
    end)
  end

  it("gives unrelated images passes of their own, and cuts a long list on cpu", function()
    support.using("cpu", function()
      assert.equal(2, #lc.explain { lc.noise(8, 8), lc.new(8, 8) }.passes)
      assert.equal(3, #check(picture(9, 9, 1), function(grey)
        local masks = {}
        for i = 1, 20 do
          masks[i] = grey:threshold(12 * i)
        end
        return masks
      end).passes)
    end)
  end)

  it("agrees with computing each alone, for random graphs on cpu", function()
    local STEPS = {
      function(a) return a:invert() end,
      function(a) return a:gamma(1.5) end,
      function(a) return a:flip("vertical") end,
      function(a) return a:flip("horizontal") end,
      function(a) return a:split_rows { stacked = true } end,
      function(a) return a:blur(1, { radius = 1 }) end,
      function(a) return a:cast("f32") end,
      function(a) return a:cast("i32") end,
      function(a) return a:with { white = 200 } end,
      function(a) return a.height > 1 and select(2, a:split_rows()) or a end,
      function(a) return a.width > 1 and a:crop(1, 0, a.width - 1, a.height) or a end,
      function(a) return a.height > 1 and a:crop(0, 0, a.width, a.height - 1) or a end,
      function(a, b) return a.width == b.width and a.height == b.height and a - b or a * 2 end,
      function(a, b) return a.width == b.width and a.height == b.height and a + b or a / 2 end,
    }
    support.using("cpu", function()
      for seed = 1, 300 do
        check(picture(5 + seed % 3, 4 + seed % 4, 1 + seed % 3), function(input)
          local random, made, results = support.random(seed * 7919), { input }, {}
          for i = 2, 12 do
            made[i] = STEPS[random(1, #STEPS)](made[random(1, i - 1)], made[random(1, i - 1)])
          end
          for i = 1, 6 do
            results[i] = made[random(1, #made)]
          end
          return results
        end)
      end
    end)
  end)

  support.on_gpu("takes images on different devices", function(gpu)
    local here, there = lc.new(2, 1, 3), lc.new(2, 1, 4):to("cpu")
    local list = { here:invert(), there:invert(), there:darken(0.5) }
    support.fails(function() lc.explain(list) end, "image[1] is on " .. gpu, "image[2] on cpu")
    local a, b, c = lc.compute(list)
    assert.same({ gpu, "cpu", "cpu" }, { a.device, b.device, c.device })
    assert.same({ 0, 0, 0 }, { #a:explain().passes, #b:explain().passes, #c:explain().passes })
    assert.same({ 252, 251, 2 }, { a:pixel(0, 0), b:pixel(0, 0), (c:pixel(0, 0)) })
  end)

  support.on_gpu("gives the same bytes under a forced launch", function()
    local rgb = picture(300, 9, 3)
    local even, odd = lc.compute({ rgb:greyscale():split_rows() }, { grid = 2, block = { 7, 3 } })
    assert.equal(rgb:greyscale():bytes(), lc.merge_rows(even, odd):bytes())
  end)

  it("stores nothing if they do not all fit in memory", function()
    local noise = lc.noise(1024, 1024, 3)
    local channels = { noise:split_channels() }
    local before = support.live_bytes()
    lc.configure { memory_limit = before + 2.5 * 2 ^ 20 }
    support.fails(function() lc.compute(channels) end, "compute: out of memory")
    assert.equal(before, lc.counters().bytes_live)
    assert.equal(2, select("#", lc.compute { unpack(channels, 1, 2) }))
  end)

  it("refuses what is not a list of images", function()
    support.fails(function() lc.compute {} end, "compute: image must be an image or a list of them")
    support.fails(function() lc.compute { lc.new(1, 1), 5 } end, "image[2] must be an image, got 5")
  end)
end)
