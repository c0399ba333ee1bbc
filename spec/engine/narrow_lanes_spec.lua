-- The CPU works programs out in 8 or 16 bits where it can prove that exact, and rewrites
-- them by their numbers. These random programs are rich in what it looks for. The reference shifts
-- with `pad` and `crop`, and stores every step, so it takes none of those paths.
local lc = require "lucida"
local support = require "spec.support"

local SEEDS = tonumber(os.getenv("LUCIDA_LANE_SEEDS")) or 300
local SIZES = { { 37, 9 }, { 1, 1 }, { 2, 7 }, { 530, 3 }, { 131, 5 }, { 2100, 21 } }
local NUMBERS = { 0, 1, 1, 2, 2, 3, -1, -2, 4, 16, 127, 128, 255, 256, 0.5, 0.25, -0.125, 0.1875,
  1.5, 32767, -32768, 65535, 2 ^ 24, 0.3, 2 ^ -14, -1 / math.huge, 0 / 0 }
local BORDERS = { "replicate", "replicate", "mirror", "wrap", 0, 7, 0.5, -300 }

local function shifted_by_crop(image, dx, dy, border)
  local margin = math.max(math.abs(dx), math.abs(dy))
  return image:pad(margin, margin, margin, margin, { border = border }):compute()
    :crop(margin + dx, margin + dy, image.width, image.height)
end

local function shifted_by_at(image, dx, dy, border)
  return image:at(dx, dy, { border = border })
end

local function build(seed, shift, finish, size)
  local random = support.random(seed)
  local function pick(list)
    return list[random(1, #list)]
  end
  size = size or SIZES[random(1, seed % 10 == 0 and #SIZES or #SIZES - 1)]
  local width, height = size[1], size[2]
  local source = lc.noise(width, height, pick { 1, 1, 1, 3 },
    pick { "u8", "u8", "u8", "u16", "f32" }, seed)
  if source.type == "u8" and seed % 2 == 0 then -- so that ranges are reached, and values are equal
    source = (source % 4 * 85):cast("u8")
  end
  local values = { source:compute() }
  local function value()
    return values[math.max(random(1, #values), random(1, #values))]
  end
  local function operand()
    return random(1, 3) == 1 and pick(NUMBERS) or value()
  end
  local function integer()
    local image = value()
    return image.type == "f32" and image:cast(pick { "u8", "u8", "u16", "i32" }) or image
  end
  local function tap(image)
    local reach = random(1, 40) == 1 and 70 or 2
    return shift(image, random(-reach, reach), random(-2, 2), pick(BORDERS))
  end
  local steps = {
    function() return tap(values[1]) end,
    function() return tap(values[1]) + tap(values[1]) * pick(NUMBERS) - value() end,
    function() return tap(value()) end,
    function() return lc[pick { "add", "sub", "minimum", "maximum" }](value(), operand()) end,
    function() return lc[pick { "sub", "mul", "mul", "div" }](operand(), value()) end,
    function() return lc[pick { "mul", "div" }](value(), pick(NUMBERS)) end,
    function() return lc[pick { "abs", "neg", "floor", "round", "sqrt" }](value()) end,
    function() return value():cast(pick { "u8", "u8", "u16", "i32" }) end,
    function() return lc[pick { "lt", "le", "eq", "ne" }](value(), operand()) end,
    function() return lc.where(value():gt(operand()), value(), operand()) end,
    function() return lc[pick { "band", "bor", "bxor" }](integer(), pick { integer(), 15, -2 }) end,
    function() return integer():rshift(random(-1, 9)) end,
    function()
      local name = pick { "add", "sub", "mul", "minimum", "mod" }
      return lc[name](integer(), pick { integer(), 3, -40000 }, { type = "i32" })
    end,
    function()
      local image = value()
      return pick { image * image, (image * -0.01):exp(), image:cast("u8"):gamma(2.2) }
    end,
    function() -- a few taps of a bilateral filter, in any order
      local centre = pick { values[1], value() }:cast("u8")
      local total, weights = operand(), operand()
      for _ = 1, 4 do
        local other = tap(centre)
        local difference = other - centre
        local weight = (difference * difference * -0.002):exp() * pick { 1, 0.7 }
        total = pick { total, total, weights } + weight * pick { other, difference, weights }
        weights = pick { weights, weights, total } + weight
      end
      return pick { total / weights, weights - total }
    end,
    function()
      local x, y = lc.coords(width, height)
      x, y = x:cast("i32"), y:cast("i32")
      local pattern = pick { x:bxor(y:bxor(1):band(1)):band(1), y % 3, y:band(5), y:band(2) + x, y }
      return lc.where(tap(pattern), value(), value())
    end,
  }
  for i = 1, random(3, 14) do
    values[#values + 1] = finish(steps[i <= 2 and random(1, 2) or random(1, #steps)]())
  end
  local last = values[#values]
  last = pick { last, last, last + value(), (last - value()):cast("u8") }
  local x, y = random(0, math.floor(width / 2)), random(0, math.floor(height / 2))
  return seed % 3 == 0 and last:crop(x, y, math.ceil(width / 3), math.ceil(height / 3)) or last
end

local function as_it_is(image)
  return image
end

describe("on the CPU", function()
  it("a large image of per-pixel work has the bytes of its narrow strips", function()
    support.using("cpu", function()
      for seed = 1, SEEDS / 5 do
        local chain = build(3 * seed + 1, function(image, dx)
          return dx % 2 == 0 and image or image:flip("vertical")
        end, as_it_is, { 530, 124 })
        local strips = {}
        for x = 0, 529, 106 do -- too narrow for anything but the interpreter
          strips[#strips + 1] = chain:crop(x, 0, 106, 124):compute()
        end
        assert(chain:bytes() == lc.join(strips, "horizontal"):bytes(), "seed " .. seed)
      end
    end)
  end)

  it("a window program gives the bytes of its steps taken one at a time", function()
    support.using("cpu", function()
      for seed = 1, SEEDS do
        local fused = build(seed, shifted_by_at, as_it_is)
        assert(fused:bytes() == build(seed, shifted_by_crop, lc.compute):bytes(), "seed " .. seed)
      end
    end)
  end)
end)
