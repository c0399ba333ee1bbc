local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

local MIN, MAX = -2 ^ 31, 2 ^ 31 - 1
local I32 = { type = "i32" }

local samples = {
  u8 = { 0, 1, 2, 7, 8, 31, 32, 85, 128, 255 },
  u16 = { 0, 1, 9, 15, 16, 255, 256, 46341, 65535 },
  i32 = { MIN, MIN + 1, -16777217, -46341, -33, -32, -31, -7, -1, 0, 1, 2, 31, 32, 33, 46341,
    16777217, 1234567891, MAX - 1, MAX },
}

-- Two images that hold every pair of samples between them.
local function pairs_of(a_type, b_type)
  local across, down = samples[a_type], samples[b_type]
  return reference.picture(#across, #down, 1, a_type, function(x)
    return across[x + 1]
  end), reference.picture(#across, #down, 1, b_type, function(_, y)
    return down[y + 1]
  end)
end

local function check_pairs(name, a_type, b_type, type, define, options)
  local a, b = pairs_of(a_type, b_type)
  local expected = reference.map_samples(a, type, function(v, c, x, y)
    return define(v * 1.0, b[y + 1][x + 1][c] * 1.0)
  end)
  cases.check(lc[name](reference.image(a), reference.image(b), options), expected)
end

local function check_number(name, number, comes_first, a_type, type, define, options)
  local picture = pairs_of(a_type, "u8")
  local a, b = reference.image(picture), number
  local expected = reference.map_samples(picture, type, function(v)
    return comes_first and define(number, v * 1.0) or define(v * 1.0, number)
  end)
  cases.check(lc[name](comes_first and b or a, comes_first and a or b, options), expected)
end

-- The definitions use only doubles, which every Lua has.
local function wrapped(v, type)
  local bits = v % 2 ^ ({ u8 = 8, u16 = 16, i32 = 32 })[type]
  return bits > MAX and bits - 2 ^ 32 or bits
end

local function bit_by_bit(is_set)
  return function(a, b)
    local sum = 0
    for i = 0, 31 do
      local ones = math.floor(a / 2 ^ i) % 2 + math.floor(b / 2 ^ i) % 2
      sum = sum + (is_set[ones] and 2 ^ i or 0)
    end
    return sum
  end
end

local function shifted(a, count)
  return math.floor(a * 2 ^ math.max(-40, math.min(count, 40))) * 1.0
end

describe("operations on bits", function()
  for name, define in pairs {
    band = bit_by_bit { false, true },
    bor = bit_by_bit { true, true },
    bxor = bit_by_bit { true, false },
    lshift = shifted,
    rshift = function(a, count)
      return shifted(a, -count)
    end,
  } do
    local function in_type(type)
      return function(a, b)
        return wrapped(define(a, b), type)
      end
    end

    support.on_each_device(name .. " gives the wider image's type", function()
      check_pairs(name, "i32", "i32", "i32", in_type("i32"))
      check_pairs(name, "u8", "u16", "u16", in_type("u16"))
    end)

    support.on_each_device(name .. " is not widened by a number", function()
      for _, number in ipairs { 0, 3, -3, -16, 300, 2 ^ 32 + 1, -2 ^ 40 } do
        check_number(name, number, false, "u8", "u8", in_type("u8"))
      end
    end)

    it(name .. " takes a number first, and one with the top bit of an i32", function()
      check_number(name, 1000, true, "u8", "u8", in_type("u8"))
      check_number(name, 0xff000000, false, "i32", "i32", in_type("i32"))
    end)
  end

  support.on_each_device("bnot flips the bits of the image's type", function()
    for type, top in pairs { u8 = 255, u16 = 65535, i32 = -1 } do
      local picture = pairs_of(type, "u8")
      cases.check(reference.image(picture):bnot(), reference.map_samples(picture, type, function(v)
        return top - v
      end))
    end
  end)

  it("takes a number for each channel, and a colour", function()
    local pixel = lc.new(1, 1, { 0x12, 0x34, 0x56 })
    assert.same({ 1, 0x34, 0xac }, { pixel:rshift { 4, 0, -1 }:pixel(0, 0) })
    assert.same({ 0x12, 0, 0x56 }, { pixel:band("#f0f"):pixel(0, 0) })
  end)

  if _VERSION >= "Lua 5.3" then
    it("has Lua's operators", function()
      local apply = support.compile [[
        local v = ...
        return { v & 10, 3 | v, v ~ 5, ~v & 255, v << 2, v >> 2, v // 5, 100 // v }]]
      local expected = apply(12)
      for i, image in ipairs(apply(lc.new(1, 1, 12))) do
        assert.equal(expected[i], image:pixel(0, 0))
      end
    end)
  end

  it("refuses floats, and numbers whose bits are not known", function()
    cases.refused {
      ["(grey + 1):band(1)"] = "band: a is f32, and must be u8, u16 or i32",
      ["grey:lshift(grey / 2)"] = "lshift: b is f32",
      ["(grey + 1):bnot()"] = "bnot: image is f32",
      ["grey:bor(1.5)"] = "b must be a whole number, got 1.5",
      ["rgb:rshift { 1, 2, 0.5 }"] = "b must be a whole number, got 0.5",
      ["grey:bxor(2 ^ 53)"] = "b must lie between -2^53 and 2^53",
      ["grey:band(0 / 0)"] = "band: b must be",
      ["lc.rshift(2 ^ 31, grey)"] = "a must fit in i32 to be shifted",
      ["lc.band(1, 2)"] = "at least one argument must be an image",
    }
  end)
end)

describe("arithmetic in i32", function()
  local function saturating(define)
    return function(a, b)
      local v = define(a, b)
      return v ~= v and 0 or math.max(MIN, math.min(v, MAX))
    end
  end

  local function floor_divide(a, b)
    return b == 0 and a / b or math.floor(a / b)
  end

  for name, define in pairs {
    add = function(a, b)
      return a + b
    end,
    sub = function(a, b)
      return a - b
    end,
    mul = function(a, b)
      return a * b
    end,
    idiv = floor_divide,
    mod = function(a, b)
      return b == 0 and 0 or a - floor_divide(a, b) * b
    end,
    minimum = math.min,
    maximum = math.max,
  } do
    support.on_each_device(name .. " is exact, and saturates", function()
      check_pairs(name, "i32", "i32", "i32", saturating(define), I32)
    end)

    it(name .. " is so with narrow types, and with whole numbers of any size", function()
      check_pairs(name, "u16", "u16", "i32", saturating(define), I32)
      for _, number in ipairs { 0, -1, 16777217, MIN, 2 ^ 31, MIN - 1, 2 ^ 32 - 1, -2 ^ 32,
        2 ^ 40 } do
        check_number(name, number, false, "i32", "i32", saturating(define), I32)
        if name ~= "idiv" and name ~= "mod" or number >= MIN and number <= MAX then
          check_number(name, number, true, "i32", "i32", saturating(define), I32)
        end
      end
    end)
  end

  support.on_each_device("neg and abs saturate at the least i32", function()
    local row = lc.from_table({ { MIN, MIN + 1, -16777217, 0, MAX } }, "i32")
    reference.same(row:neg(I32), { { MAX, MAX, 16777217, 0, -MAX } })
    reference.same(row:abs(I32), { { MAX, MAX, 16777217, 0, MAX } })
  end)

  it("stays in f32 with a fraction, an f32 image, or another type of result", function()
    local odd = lc.new(1, 1, 2 ^ 24 + 1, "i32")
    assert.equal(2 ^ 23, odd:mul(0.5, I32):pixel(0, 0))
    assert.equal(2 ^ 24, odd:add(lc.new(1, 1, 0, "f32"), I32):pixel(0, 0))
    assert.equal(2 ^ 24, odd:add(0):pixel(0, 0))
    assert.equal(2 ^ 24 + 1, odd:maximum(0.5, I32):pixel(0, 0))
  end)

  support.on_each_device("idiv of floats is the floor of their quotient", function()
    local row = lc.from_table({ { 7, -7, 7.5, 1 } }, "f32")
    local quotient = row:idiv(lc.from_table({ { 2, 2, -2.5, 0 } }, "f32"))
    reference.same(quotient, { { 3, -4, -3, math.huge } })
    assert.equal("f32", quotient.type)
  end)

  support.on_each_device("eq tells labels apart that f32 cannot", function()
    local labels = lc.from_table({ { 2 ^ 24, 2 ^ 24 + 1, MAX - 1, MAX } }, "i32")
    reference.same(labels:eq(2 ^ 24 + 1), { { 0, 255, 0, 0 } })
    reference.same(labels:eq(MAX), { { 0, 0, 0, 255 } })
  end)
end)
