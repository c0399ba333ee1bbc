-- How shifts are gathered into passes: what fuses, where long chains are cut, and what is compiled.
local cases = require "spec.support.cases"
local lc = require "lucida"
local support = require "spec.support"
local trial = require "spec.filters.trial"

-- The sum of term(dx, dy) over a square.
local function over(radius, term)
  local sum = 0
  for dy = -radius, radius do
    for dx = -radius, radius do
      sum = sum + term(dx, dy)
    end
  end
  return sum
end

local function box(image, radius, options)
  return over(radius, function(dx, dy) return image:at(dx, dy, options) end)
end

local function life(cells, steps, options)
  for _ = 1, steps do
    local around = box(cells, 1, options) - cells
    cells = around:eq(3 * 255):bor(around:eq(2 * 255):band(cells))
  end
  return cells
end

local function harris(image)
  local x, y = image:at(1, 0) - image:at(-1, 0), image:at(0, 1) - image:at(0, -1)
  local xx, yy, xy = box(x * x, 1), box(y * y, 1), box(x * y, 1)
  return xx * yy - xy * xy - (xx + yy) ^ 2 * 0.04
end

-- It makes all its weights before it adds any up, which is the worst order in which to do it.
local function bilateral(image, radius, falloff, spread)
  local weights = {}
  over(radius, function(dx, dy)
    local d = image:at(dx, dy) - image
    weights[dx .. "," .. dy] = (d * d * -falloff - (dx * dx + dy * dy) * spread):exp()
    return 0
  end)
  return over(radius, function(dx, dy) return weights[dx .. "," .. dy] * image:at(dx, dy) end)
    / over(radius, function(dx, dy) return weights[dx .. "," .. dy] end)
end

local function kuwahara(image)
  local squares, best, least = image * image, nil, nil
  for i = 0, 3 do
    local function mean(of)
      local sum = 0
      for k = 0, 15 do
        sum = sum + of:at(k % 4 - 3 * (i % 2), math.floor(k / 4) - 3 * math.floor(i / 2))
      end
      return sum / 16
    end
    local variance = mean(squares) - mean(image) * mean(image)
    best = best and lc.where(variance:lt(least), mean(image), best) or mean(image)
    least = least and least:minimum(variance) or variance
  end
  return best:cast(image.type)
end

local function non_local_means(image, radius)
  local weights = 0
  return over(radius, function(dx, dy)
    local d = image:at(dx, dy) - image
    local weight = (box(d * d, 1) * -1e-5):exp()
    weights = weights + weight
    return weight * image:at(dx, dy)
  end) / weights
end

-- Rounds of exchanges between neighbours, so all the taps are alive until near the end.
local function sorted_median(image, radius)
  local v = {}
  over(radius, function(dx, dy)
    v[#v + 1] = image:at(dx, dy)
    return 0
  end)
  for round = 1, #v do
    for i = 1 + round % 2, #v - 1, 2 do
      v[i], v[i + 1] = v[i]:minimum(v[i + 1]), v[i]:maximum(v[i + 1])
    end
  end
  return v[math.ceil(#v / 2)]
end

-- For each pixel, the distance at which a block of `right` is most like that of `left`.
local function match_blocks(left, right, first, last)
  local best, least = 0, math.huge
  for distance = first, last do
    local cost = box((left - right:at(-distance, 0, { border = "wrap" })):abs(), 1)
    best, least = lc.where(cost:lt(least), distance, best), cost:minimum(least)
  end
  return best
end

-- {name, passes, channels, type, chain}
local CHAINS = {
  { "one shift", 1, 3, "u8", function(a) return (a - a:at(5, 0)):abs() end },
  { "a step of Life", 1, 1, "u8", function(a) return life(a:gt(128), 1, { border = "wrap" }) end },
  { "Harris corners", 1, 1, "f32", harris },
  { "Harris corners of a grey crop", 1, 3, "u8", function(a)
    return harris(a:flip("vertical"):greyscale()):crop(2, 1, 20, 9):gt(0)
  end },
  { "a bilateral filter", 1, 1, "u8", function(a) return bilateral(a, 2, 0.001, 0.1) end },
  { "a 9x9 bilateral of RGB", 1, 3, "u8", function(a) return bilateral(a, 4, 0.001, 0.1) end },
  { "a Kuwahara filter", 1, 1, "u8", kuwahara },
  { "a Kuwahara filter of RGB", 1, 3, "u8", kuwahara },
  { "an image that is scaled anew for each tap", 1, 3, "u16", function(a)
    return over(3, function(dx, dy) return (a:cast("f32") * (dx + dy / 8)):at(dx, dy) end)
  end },
  { "images of several types", 1, 1, "i32", function(a)
    local low = a:band(255):cast("u8")
    return a:at(1, 0):bxor(a:at(0, 1)):bxor(low:at(1, 1)) + (a * 0.5):at(-1, 0, { border = 3 })
  end },
  { "a look-up for each tap", 1, 1, "u8", function(a)
    local near, far = {}, {}
    for v = 0, 255 do
      near[v + 1], far[v + 1] = v * v % 251, v * 7 % 256
    end
    return over(2, function(dx, dy) return a:at(dx, dy):lut(dx * dy == 0 and near or far) end)
  end },
  { "a window between filters", 3, 1, "f32", function(a) return box(a:blur(3), 1):median(2) end },
  { "steps of Life that wrap", 3, 1, "u8", function(a)
    return life(a:gt(128), 3, { border = "wrap" })
  end },
  { "a wide window over a window", 2, 1, "u16", function(a)
    local first = box(a, 1)
    return first:at(-20, 0) - first:at(20, 1)
  end },
  { "100 steps of Life", 25, 1, "u8", function(a) return life(a:gt(128), 100) end },
  { "a 31x31 bilateral filter", 4, 1, "u8", function(a) return bilateral(a, 15, 0.001, 0.01) end },
  { "non-local means", 3, 1, "u8", function(a) return non_local_means(a, 3) end },
  { "blocks matched at far distances", 12 + 2, 1, "u8", function(a)
    return match_blocks(a, a, 40, 51)
  end },
  { "blocks of slopes matched at far distances", 1 + 5 + 1, 1, "u8", function(a)
    return match_blocks(a, a:at(1, 0) - a:at(-1, 0), 40, 44)
  end },
  { "twenty images", 3, 1, "u8", function()
    local sum = 0
    for seed = 1, 20 do
      sum = sum + lc.noise(37, 13, 1, "u8", seed):compute():at(seed % 3 - 1, 1)
    end
    return sum
  end },
}

local function noise(channels, type)
  return lc.noise(37, 13, channels, type):compute()
end

local function unfused(make)
  local bytes
  support.using("cpu", function()
    lc.configure { fuse = false }
    local ok, result = pcall(function() return make():bytes() end)
    lc.configure { fuse = true }
    bytes = assert(ok and result, result)
  end)
  return bytes
end

local function source_of(image)
  local passes = image:explain().passes
  assert.equal(1, #passes)
  return passes[1].source
end

local function count(text, word)
  return select(2, text:gsub(word, ""))
end

describe("a chain of shifts", function()
  it("takes as few passes as fit", function()
    for _, chain in ipairs(CHAINS) do
      assert.equal(chain[2], trial.passes(chain[5](noise(chain[3], chain[4]))), chain[1])
    end
  end)

  local on_a_card = { CHAINS[2], CHAINS[4], CHAINS[5], CHAINS[10], CHAINS[#CHAINS] }
  support.on_each_device("gives the bytes of separate passes", function(device)
    for _, chain in ipairs(device == "cpu" and CHAINS or on_a_card) do
      local function make()
        return chain[5](noise(chain[3], chain[4]))
      end
      cases.same_bytes(unfused(make), make():bytes(), chain[1])
    end
  end)

  it("says why it was cut", function()
    local function reason(image)
      return image:explain().passes[1].reason
    end
    local a = noise(1, "u8")
    assert.matches("wraps", reason(life(a, 2, { border = "wrap" })))
    assert.matches("too many windows", reason(life(a, 5)))
    assert.matches("too many instructions", reason(bilateral(a, 15, 1, 1)))
    local shared = box(a, 3)
    assert.matches("several windows", reason(box(shared + 1, 1):blur(3) + box(shared * 2, 1)))
  end)

  it("stores only its running sums where it is cut", function()
    local passes = non_local_means(lc.new(1000, 1000, 9):compute(), 3):explain().passes
    for _, pass in ipairs(passes) do
      assert.is_true(pass.bytes <= (1 + 8 + 8) * 1000 * 1000)
    end
  end)

  it("frees a window's inputs before it makes those of the next", function()
    local a, kernels = noise(1, "u8"), {}
    for i, pass in ipairs(match_blocks(a, a, 40, 51):explain().passes) do
      kernels[i] = pass.kernel:match("^lucida_(.)")
    end
    assert.equal("pppppppwpppppw", table.concat(kernels))
  end)

  it("is one long kernel if any cut would store too much", function()
    support.using("cpu", function()
      local a = noise(1, "u8")
      for _, radius in ipairs { 4, 6 } do
        local median = sorted_median(a, radius)
        assert.equal(1, trial.passes(median))
        cases.same_bytes(a:median(radius, { border = "replicate" }):cast(median.type):bytes(),
          median:bytes())
      end
    end)
  end)

  it("does each step once when it is computed early, if its state is two images", function()
    local function run(steps, settle)
      local u = noise(1, "u8") / 255
      local v, before = 1 - u, lc.counters().passes
      for step = 1, steps do
        local reaction = u * v * v
        u, v = u + (box(u, 1) - 9 * u) * 0.02 - reaction, v + (box(v, 1) - 9 * v) * 0.01 + reaction
        if step % settle == 0 then
          u, v = lc.compute { u, v }
        end
      end
      return (u - v):bytes(), lc.counters().passes - before
    end
    support.using("cpu", function()
      local expected, fewest = run(3000, 200)
      local bytes, passes = run(3000, math.huge)
      cases.same_bytes(expected, bytes)
      assert.is_true(passes < 1.5 * fewest, passes .. " passes against " .. fewest)
    end)
  end)

  it("computes only what a crop needs", function()
    local part = harris(lc.new(900, 900, 9):compute()):crop(400, 300, 10, 20)
    assert.equal(14 * 24 + 10 * 20 * 4, part:explain().passes[1].bytes)
  end)

  it("names its operations", function()
    local a = noise(3, "u8"):greyscale()
    assert.same({ "greyscale", "at", "at", "sub", "abs" },
      (a:at(1, 0) - a:at(0, 1)):abs():explain().passes[1].ops)
  end)
end)

describe("a window's kernel", function()
  local a = noise(1, "u8")

  it("computes once what the script wrote twice", function()
    local function slope()
      return a:at(1, 0) - a:at(-1, 0)
    end
    assert.equal(1, count(source_of(slope() * slope()), "lc_sub%("))
  end)

  it("looks up a costly function of a difference of bytes", function()
    local function exponentials(image)
      local source = source_of(bilateral(image, 1, 0.001, 0.1))
      return count(source, "lc_exp%(") + count(source, "exponentiate%(")
    end
    assert.equal(0, exponentials(a))
    assert.equal(9, exponentials(noise(1, "f32")))
  end)

  it("is the same for any numbers, sizes and far offsets", function()
    assert.equal(source_of(bilateral(a, 1, 0.001, 0.1)),
      source_of(bilateral(lc.noise(500, 300, 1):compute(), 1, 1, 0)))
    local function scaled(first, second)
      return source_of(a:at(1, 0) * first + a:at(1, 0) * second + a:at(0, 1, { border = first }))
    end
    assert.equal(scaled(2, 2), scaled(1, 0))
    assert.equal(source_of(a:at(90, 0) + a:at(0, 50)), source_of(a:at(-700, 3) + a:at(1, 1)))
    assert.equal(source_of(a - a:at(1, 0)), source_of(a - a:at(-3, 900)))
  end)

  support.on_each_device("has tables that follow its numbers, for either sign", function()
    for _, k in ipairs { 0.01, -0.02, 0.01 } do
      local function make()
        local image = noise(1, "u8")
        local d, e = image:at(1, 0) - image, image:at(0, 1) - image
        return (d * k):exp() + (e * e * k):sin() * (e * k):abs():log() + (e * -k):exp()
      end
      cases.same_bytes(unfused(make), make():bytes(), "k = " .. k)
    end
  end)
end)
