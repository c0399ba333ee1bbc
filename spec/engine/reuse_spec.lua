-- Lazy work that a script has computed again and again: states that feed back, and kept images.
local lc = require "lucida"
local support = require "spec.support"

local held = support.live_bytes

local function is_lazy(image)
  return #image:explain().passes > 0
end

local function passes_of(action)
  local before = lc.counters().passes
  action()
  return lc.counters().passes - before
end

-- Whether a lazy image has its pixels. Afterwards it is computed.
local function was_kept(image)
  return passes_of(function() image:compute() end) == 0
end

-- Runs a loop for some frames. `step` takes the states and a frame, and returns the new states and
-- what is read. Returns all that was read, the last states, and the passes of the last frame.
local function run(step, frames, computes)
  local read, passes = {}, nil
  local states = { lc.new(24, 6, 9):cast("f32"), lc.new(24, 6, 1):cast("f32") }
  for i = 1, frames do
    local frame = lc.noise(24, 6, 3, "u8", i):compute()
    passes = passes_of(function()
      local shown
      states, shown = step(states[1], states[2], frame, i)
      for _, state in ipairs(computes and states or {}) do
        state:compute()
      end
      for _, image in ipairs(shown) do
        read[#read + 1] = image:bytes()
      end
    end)
  end
  return table.concat(read), states, passes
end

local function background(bg, _, frame)
  bg = bg * 0.9 + frame * 0.1
  return { bg }, { (frame - bg):abs():gt(20) }
end

describe("a state that feeds back", function()
  after_each(function()
    lc.configure { memory_limit = false, fuse = true }
  end)

  support.on_each_device("is kept by the pass that reads it, with few kernels", function()
    local expected = run(background, 9, true)
    local compiles = lc.counters().compiles
    local read, states, passes = run(background, 9)
    assert.equal(expected, read)
    assert.same({ 1, true }, { passes, was_kept(states[1]) })
    assert.is_true(lc.counters().compiles - compiles <= 4)
  end)

  for name, step in pairs {
    ["read through a filter"] = function(bg, _, frame)
      bg = bg * 0.9 + frame:blur(3) * 0.1
      return { bg }, { bg:erode(1) }
    end,
    ["read before it changes"] = function(bg, _, frame)
      local next = bg * 0.9 + frame * 0.1
      return { bg, next }, { frame - bg }
    end,
    ["read three times"] = function(bg, _, frame)
      bg = bg * 0.9 + frame:greyscale() * 0.1
      local change = bg + frame
      return { bg }, { bg:cast("u8"), change:abs(), change:gt(9) }
    end,
    ["read through a crop"] = function(bg, _, frame)
      bg = bg * 0.9 + frame * 0.1
      return { bg }, { bg:crop(1, 1, 2, 2) }
    end,
    ["shown by the operation that makes it"] = function(heat)
      heat = heat:box_blur(1):box_blur(1)
      return { heat }, { heat:box_blur(1):cast("u8") }
    end,
    ["made by a window"] = function(heat, _, frame)
      heat = (heat:at(-1, 0) + heat:at(1, 0) + heat:at(0, 1) + frame) / 4
      return { heat }, { heat:cast("u8") }
    end,
    ["given another white"] = function(bg, _, frame)
      bg = (bg * 0.9 + frame * 0.1):with { white = 300 }
      return { bg }, { bg:convert("u8") }
    end,
    ["with its variance"] = function(mean, variance, frame)
      mean = mean * 0.9 + frame * 0.1
      variance = variance * 0.9 + (frame - mean) ^ 2 * 0.1
      return { mean, variance }, { (frame - mean):abs():gt(variance:sqrt()) }
    end,
    ["with the one before it"] = function(wave, before)
      local after = wave:box_blur(1) * 2 - before
      return { after, wave }, { after:cast("u8") }
    end,
    ["with another that it feeds"] = function(u, v)
      u, v = u:box_blur(1) + v * 0.1, v:box_blur(1) + u * 0.1
      return { u, v }, { u:gt(v) }
    end,
  } do
    it("is computed once when " .. name .. " on cpu", function()
      local swaps = name == "read before it changes"
      local function loop(a, b, frame)
        local states, shown = step(swaps and b or a, b, frame)
        return states, shown
      end
      support.using("cpu", function()
        local expected, _, most = run(loop, 10, true)
        local read, states, passes = run(loop, 10)
        assert.equal(expected, read)
        assert.is_true(passes <= most, passes .. " passes")
        assert.is_true(was_kept(states[1]) and (swaps or was_kept(states[#states])))
      end)
    end)
  end

  it("takes few steps when each frame changes it in a different way on cpu", function()
    local random, most = support.random(5), 0
    lc.configure { fuse = false }
    support.using("cpu", function()
      run(function(bg, _, frame)
        for _ = 1, random(1, 3) do
          bg = random(0, 1) == 0 and bg + frame or bg * 0.5 + 1
        end
        most = math.max(most, passes_of(function() bg:cast("u8"):compute() end))
        return { bg }, {}
      end, 60)
    end)
    assert.is_true(most <= 25, most .. " operations")
  end)

  support.on_each_device("holds two states, if only its statistics are read", function()
    local frame = lc.new(64, 64, 3):compute()
    local before, bg, expected = held(), frame, 3
    for _ = 1, 12 do
      bg, expected = frame + bg * 2, 3 + expected * 2
      assert.equal(expected, bg:stats()[1].mean)
    end
    assert.equal(before + 2 * 4 * 64 * 64, held())
    lc.trim()
    assert.same({ before, expected }, { held(), bg:pixel(0, 0) })
    bg:free()
  end)

  -- The states of a loop that adds 1 to an image and reads a pixel of something made from that.
  local function count_up(image, frames)
    local states = { [0] = image }
    for i = 1, frames do
      states[i] = states[i - 1] + 1
      states[i]:cast("u8"):pixel(0, 0)
    end
    return states
  end

  support.on_each_device("can still be explained, timed and swept", function()
    local states = count_up(lc.new(8, 8, 0):compute(), 6)
    for i = 4, 6 do
      assert.same({ i, false }, { #states[i]:explain().passes[1].ops, states[i]:ready() })
      assert.equal(5 * 8 * 8, states[i]:time().bytes)
    end
    assert.equal(1, #states[6]:sweep { { block = 32 } })
    assert.is_true(was_kept(states[6]))
  end)

  it("holds about a thousand steps at most, though it is made with at, on cpu", function()
    support.using("cpu", function()
      local state, steps = lc.new(2, 2, 0), 0
      for _ = 1, 1500 do
        state = state:at(1, 0) + 1
        state:cast("u8"):compute()
      end
      for _, pass in ipairs(state:explain().passes) do
        steps = steps + #pass.ops
      end
      assert.is_true(steps > 0 and steps <= 1100, steps .. " steps")
      assert.equal(1500, state:pixel(0, 0))
    end)
  end)

  it("is stacked without its earlier steps on cpu", function()
    support.using("cpu", function()
      lc.configure { fuse = false }
      local state, tensor = count_up(lc.new(1, 1, 0), 9)[9], nil
      assert.equal(1, passes_of(function() tensor = lc.stack({ state + 1 }, { type = "u8" }) end))
      assert.same({ "\10", "\9" }, { tensor:bytes(), lc.stack({ state }, { type = "u8" }):bytes() })
    end)
  end)

  it("shows what borrowed memory holds when it is computed", function()
    local buffer = lc.from_bytes("\1", 1, 1):to("cpu")
    local address = buffer:pointer()
    local states = count_up(lc.from_pointer(address, 1, 1, 1, "u8", { borrow = buffer }), 8)
    lc.from_bytes("\100", 1, 1):to("cpu"):write_to(address, 1)
    assert.same({ 108, 107 }, { states[8]:pixel(0, 0), states[7]:pixel(0, 0) })
  end)

  it("gives its memory to what must be stored on cpu", function()
    support.using("cpu", function()
      local first = lc.new(64, 64, 0, "f32"):compute()
      lc.configure { memory_limit = held() + 2 ^ 17 }
      local states = count_up(first, 8)
      lc.new(512, 256, 7):compute():free()
      assert.equal(8, states[8]:pixel(0, 0))
    end)
  end)

  it("is not kept under a forced launch on cpu", function()
    support.using("cpu", function()
      local state = lc.new(8, 8, 0)
      for _ = 1, 8 do
        state = state + 1
        state:cast("u8"):compute { block = 32 }
      end
      assert.is_false(was_kept(state))
    end)
  end)
end)

describe("a lazy image that many results read", function()
  after_each(function()
    lc.configure { memory_limit = false }
  end)

  -- Reads something new that is made from the image, and returns the passes that that took.
  local function read(image, times)
    local passes
    for _ = 1, times do
      passes = passes_of(function() image:flip("vertical"):compute():free() end)
    end
    return passes
  end

  local function costly()
    return lc.noise(254, 254):compute():pad(1, 1, 1, 1)
  end

  support.on_each_device("is kept once that pays, until memory is wanted", function()
    local image = costly()
    local expected, before = costly():flip("vertical"):bytes(), held()
    assert.same({ 2, before }, { read(image, 10), held() })
    assert.same({ 1, before + 2 ^ 16 }, { read(image, 60), held() })
    assert.equal(expected, image:flip("vertical"):bytes())
    assert.equal(2, #image:flip("vertical"):explain().passes)
    lc.trim()
    assert.same({ before, 2 }, { held(), read(image, 1) })
    read(image, 2)
    assert.equal(0, passes_of(function() image:compute() end))
    assert.equal(expected, image:flip("vertical"):bytes())
  end)

  it("gives way to what must be stored on cpu", function()
    support.using("cpu", function()
      local image = costly()
      read(image, 70)
      lc.configure { memory_limit = held() + 2 ^ 15 }
      assert.equal(7, lc.new(256, 256, 7):pixel(0, 0))
      assert.is_true(is_lazy(image))
    end)
  end)

  it("is not kept if it is cheap, or only crops read it, or memory is short on cpu", function()
    support.using("cpu", function()
      local cheap, image = lc.noise(2048, 1024):compute():invert(), costly()
      local before = held()
      local shifted = cheap:at(1, 0)
      read(cheap, 40)
      for _ = 1, 30 do
        shifted:maximum(shifted:at(0, 1)):compute():free()
      end
      for _ = 1, 70 do
        image:crop(0, 0, 2, 2):compute()
      end
      assert.equal(before, held())
      lc.configure { memory_limit = before + 2 ^ 18 }
      assert.same({ 2, before }, { read(image, 70), held() })
      cheap:free()
    end)
  end)
end)
