-- Seeded draws of the plain things in a pipeline: numbers, sizes, inputs and launches.
local support = require "spec.support"

local Dice = {}
Dice.__index = Dice

function Dice.new(seed)
  return setmetatable({ random = support.random(seed % 2 ^ 20 * 1299709 + seed) }, Dice)
end

function Dice:whole(low, high)
  return math.floor(self.random(low, math.max(low, high)))
end

function Dice:real(low, high)
  return low + (high - low) * self:whole(0, 10000) / 10000
end

function Dice:chance(percent)
  return self:whole(1, 100) <= percent
end

function Dice:pick(list)
  return list[self:whole(1, #list)]
end

-- The text of a table of `count` draws.
function Dice.list(count, draw)
  local items = {}
  for i = 1, count do
    items[i] = draw(i)
  end
  return "{ " .. table.concat(items, ", ") .. " }"
end

-- Around the widths of vectors, warps and strips; a few are both wide and tall.
function Dice:size()
  local roll = self:whole(1, 100)
  if roll <= 15 then
    return self:whole(1, 9), self:whole(1, 9)
  elseif roll <= 45 then
    return self:pick { 4, 8, 16, 32, 48, 64, 128 } + self:whole(-1, 1), self:whole(1, 12)
  elseif roll <= 72 then
    return self:whole(1, 140), self:whole(1, 40)
  elseif roll <= 79 then
    return self:pick { 256, 512, 1024 } + self:whole(-1, 1), self:whole(1, 12)
  elseif roll <= 86 then
    return self:whole(300, 1400), self:whole(1, 12)
  elseif roll <= 97 then
    return self:whole(1, 70), self:whole(100, 300)
  end
  return self:whole(260, 1100), self:whole(101, 140)
end

function Dice:type()
  return self:pick { "u8", "u8", "u8", "u16", "i32", "f32", "f32" }
end

-- The text of a new image; sometimes a view, whose rows are not aligned.
function Dice:input(width, height, channels, type)
  local x, y = self:chance(20) and self:whole(1, 17) or 0, self:chance(10) and 1 or 0
  local style = self:pick { "plain", "plain", "signed", "signed", "speckled", "wild", "tiny" }
  local text = ('input(%d, %d, %d, "%s", "%s", %d)'):format(width + x + x % 3, height + y,
    channels or self:whole(1, 4), type or self:type(), style, self:whole(1, 999999))
  return x + y == 0 and text or ("%s:crop(%d, %d, %d, %d)"):format(text, x, y, width, height)
end

function Dice:launch()
  local x = self:pick { 1, 3, 8, 16, 31, 32, 33, 64, 128, 256, 1024 }
  local y = self:chance(50) and 1 or self:whole(1, math.min(16, math.floor(1024 / x)))
  local z = self:chance(80) and 1 or self:whole(1, math.min(4, math.floor(1024 / x / y)))
  local grid = ("grid = { %d, %d, %d }, "):format(self:whole(1, 7), self:whole(1, 3),
    self:whole(1, 2))
  return ("{ %sblock = { %d, %d, %d }%s }"):format(self:chance(70) and grid or "", x, y, z,
    self:chance(15) and ", shared = " .. self:whole(1, 60000) or "")
end

return Dice
