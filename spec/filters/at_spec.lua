-- `at`, and the windows that its shifts are gathered into, against their definitions in plain Lua.
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

local BORDERS = { "replicate", "mirror", "wrap", 7 }
local SIZES = { { 1, 1 }, { 2, 3 }, { 5, 1 }, { 9, 7 }, { 41, 11 } }

-- A pair holds an image and the picture that it should be.
local function noise(size, channels, type, seed)
  local picture = reference.noise(size[1], size[2], channels, type, seed)
  return { image = reference.image(picture), picture = picture }
end

local function like(a, channels, type, sample)
  return reference.picture(a.picture.width, a.picture.height, channels, type, sample)
end

local function at(a, dx, dy, border)
  local p = a.picture
  return {
    image = a.image:at(dx, dy, { border = border }),
    picture = like(a, p.channels, p.type, function(x, y, c)
      return reference.sample(p, x + dx, y + dy, c, border or "replicate")
    end),
  }
end

-- The pair of `image`, each of whose samples is work(samples of `a` and `b`, as f32).
local function point(image, a, b, work)
  local function sample(pair, x, y, c)
    local pixel = pair.picture[y + 1][x + 1]
    return reference.f32(1.0 * (pixel[c] or pixel[1]))
  end
  return {
    image = image,
    picture = like(a, image.channels, image.type, function(x, y, c)
      return reference.fit(work(sample(a, x, y, c), sample(b, x, y, c)), image.type)
    end),
  }
end

local function add(a, b)
  return point(a.image + b.image, a, b, function(u, v) return u + v end)
end

local function scale(a, k)
  return point(a.image * k, a, a, function(u) return u * k end)
end

local function crop(a, left, top, width, height)
  local p = a.picture
  return {
    image = a.image:crop(left, top, width, height),
    picture = reference.picture(width, height, p.channels, p.type, function(x, y, c)
      return p[top + y + 1][left + x + 1][c]
    end),
  }
end

local function check(pair, label)
  reference.same(pair.image, pair.picture, 0, label)
end

-- Each is given two earlier values and a source of random numbers.
local STEPS = {
  add,
  add,
  function(a, _, random) return scale(a, random(-8, 8) / 4) end,
  function(a, b)
    return point((a.image - b.image):abs(), a, b, function(u, v) return math.abs(u - v) end)
  end,
  function(a, b) return point(a.image:maximum(b.image), a, b, math.max) end,
  function(a, b, random)
    local type = reference.types[random(1, 4)]
    return point(a.image:sub(b.image, { type = type == "i32" and "u8" or type }), a, b,
      function(u, v) return reference.f32(u - v) end)
  end,
  function(a, b, random)
    local x, y = a.image:cast("f32"), b.image:cast("f32")
    local kind = random(1, 3)
    local mask = ({ x:lt(y):band(y:ne(7)), x:lt(y):bor(y:eq(7)), x:lt(y):bxor(y:ne(7)) })[kind]
    return point(lc.where(mask:bnot(), x, y), a, b, function(u, v)
      return ({ u < v and v ~= 7, u < v or v == 7, (u < v) ~= (v ~= 7) })[kind] and v or u
    end)
  end,
}

-- A random graph of shifts and arithmetic over two images, in which every value counts.
local function random_window(seed, steps)
  local random = support.random(seed * 7919)
  local size, channels = SIZES[random(1, #SIZES)], random(1, 4)
  local values = {
    noise(size, channels, reference.types[random(1, 4)], seed),
    noise(size, random(0, 1) == 0 and channels or 1, "u8", seed + 1),
  }
  local usual, far = BORDERS[random(1, 4)], random(1, 5) == 1 and 70 or 3
  local function earlier()
    return values[random(0, 1) == 0 and random(1, #values) or math.max(#values - random(0, 2), 1)]
  end
  for _ = 1, steps do
    local reach = random(1, 4) == 1 and far or 1
    values[#values + 1] = random(1, 5) > 2
      and STEPS[random(1, #STEPS)](earlier(), earlier(), random)
      or at(earlier(), random(-reach, reach), random(-reach, reach),
        random(1, 3) == 1 and BORDERS[random(1, 4)] or usual)
  end
  local sum = values[1]
  for i = 2, #values do
    sum = add(sum, values[i])
  end
  local left, top = random(0, size[1] - 1), random(0, size[2] - 1)
  return random(1, 3) > 1 and sum
    or crop(sum, left, top, random(1, size[1] - left), random(1, size[2] - top))
end

describe("at", function()
  support.on_each_device("moves an image by any offset, under each border", function()
    for i, type in ipairs(reference.types) do
      for _, size in ipairs(SIZES) do
        local a = noise(size, i, type)
        for _, d in ipairs { { 0, 0 }, { 1, 0 }, { -2, 3 }, { 2 ^ 24, -1000 } } do
          check(at(a, d[1], d[2], BORDERS[i]), BORDERS[i])
        end
      end
    end
  end)

  support.on_each_device("applies a border to the image that it is given", function()
    local a = lc.from_table({ { 1, 2, 3, 4 } }, "u8")
    assert.same({ { 2, 2, 3, 4 } }, a:at(1, 0):at(-1, 0):to_table())
    assert.same({ { 9, 2, 3, 4 } }, a:at(1, 0):at(-1, 0, { border = 9 }):to_table())
    assert.same({ { 7, 9, 8, 5 } }, ((a * 2):at(1, 0, { border = 0 }) + a:at(1, 0) + 1)
      :minimum(lc.from_table({ { 9, 9, 8, 9 } }, "u8")):to_table())
  end)

  it("keeps the type, the white and the alpha", function()
    local image = lc.new(4, 4, 4, "u16"):with { white = 4095, alpha = false }
    for _, moved in ipairs { image:at(0, 0), image:at(1, 2) } do
      assert.same({ "u16", 4095, false }, { moved.type, moved.white, moved.alpha })
    end
  end)

  it("refuses bad offsets and borders", function()
    local image = lc.new(4, 4, 3)
    support.fails(function() image:at(0.5, 0) end, "dx", "whole")
    support.fails(function() image:at(0, 2 ^ 24 + 1) end, "dy", "16777216")
    support.fails(function() image:at(1, 1, { border = "clamp" }) end, "border")
    support.fails(function() image:at(1, 1, { border = { 1, 2 } }) end, "border")
  end)
end)

describe("a window", function()
  support.on_each_device("gives its definition, whatever its shape", function(device)
    for seed = 1, tonumber(os.getenv("WINDOWS")) or device == "cpu" and 80 or 4 do
      check(random_window(seed, seed % 20 == 0 and 120 or 3 + seed % 17), "seed " .. seed)
    end
  end)

  support.on_each_device("takes taps that are further apart than any tile", function()
    for _, border in ipairs(BORDERS) do
      local a = noise({ 150, 9 }, 1, "u8")
      local sum = add(add(at(a, 100, 0, border), at(a, -2 ^ 24, 5, border)), add(a, at(a, 1, -7)))
      assert.equal(1, #sum.image:explain().passes)
      check(sum, border)
    end
  end)

  support.on_each_device("takes a weight for each of 729 taps", function()
    local a = noise({ 7, 5 }, 1, "u8")
    local sum = a
    for i = 0, 728 do
      sum = add(sum, scale(at(a, i % 27 - 13, math.floor(i / 27) - 13, "mirror"), i % 13 - 6))
    end
    check(sum)
  end)

  support.on_each_device("works out coordinates in each of its levels", function()
    for _, far in ipairs { 1, 99 } do
      local a, x, y = noise({ 150, 40 }, 1, "u8"), lc.coords(150, 40)
      local place = {
        image = x + y * 256,
        picture = like(a, 1, "f32", function(i, j) return i + j * 256 end),
      }
      local first = add(add(at(a, far, 0), at(a, 0, -1)), place)
      check(crop(add(add(at(first, -far, 1), at(first, 2, 0)), place), 11, 5, 135, 35))
    end
  end)

  support.on_each_device("reads coordinates, look-up tables and views", function()
    local a, squares = noise({ 41, 11 }, 1, "u8"), {}
    for v = 0, 255 do
      squares[v + 1] = v * v % 251
    end
    local function at_pixel(x, y)
      return reference.sample(a.picture, 40 - math.max(0, math.min(x, 40)), y, 1, "replicate")
    end
    local flipped, x, y = a.image:flip("horizontal"), lc.coords(41, 11)
    local got = flipped:at(1, 0):maximum(flipped:at(0, -1), { type = "u8" }):lut(squares)
      + flipped:at(-1, 1) * x + x:at(2, 0) + (y * 3):maximum(y)
    assert.equal(1, #got:explain().passes)
    local picture = like(a, 1, "f32", function(i, j)
      return squares[math.max(at_pixel(i + 1, j), at_pixel(i, j - 1)) + 1]
        + at_pixel(i - 1, j + 1) * i + math.min(i + 2, 40) + 3 * j
    end)
    check(crop({ image = got, picture = picture }, 7, 3, 30, 6))
    reference.same(got, picture)
  end)
end)
