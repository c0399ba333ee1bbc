-- Draws the text of a call from its signature. A parameter's kinds, range and choices are enough
-- for most; `hints` has the rest, under "operation.parameter" or the parameter's name alone.
--
-- A draw is given the call so far: `dice`, the `image` that it works on and that image's `name`,
-- the `earlier` values, and the arguments already `drawn`, by name. It returns a number, or text.
local list = require("spec.trust.random.dice").list

local hints = {}

local function decimal(number)
  return ("%.7g"):format(number)
end

local function between(low, high)
  return function(call)
    return call.dice:real(low, high)
  end
end

local function any_number(call, param)
  local dice = call.dice
  if param.accepts.any_real and not param.min and dice:chance(8) then
    return dice:pick { "0 / 0", "1 / 0", "-1 / 0", "-1 / math.huge", "1e-42", "3e38", "2 ^ 31" }
  elseif param.min and param.max - param.min <= 1000 then
    return dice:real(param.min, param.max)
  end
  local roll = dice:whole(1, 10)
  return roll <= 4 and dice:real(0, 2) or roll <= 6 and dice:real(-3, 3)
    or roll <= 8 and dice:whole(-1, 6) / 2 or dice:real(0, call.image.white)
end

local function level(call, param)
  return call.dice:chance(70) and call.dice:real(0, call.image.white) or any_number(call, param)
end
hints.t, hints.lo, hints.hi, hints.border, hints.background = level, level, level, level, level
hints.pixel, hints.offset = level, between(-20, 130)
hints.opacity, hints.amount, hints.scale = between(0, 1), between(-0.5, 3), between(0.5, 16)

local function side(field, origin)
  return function(call)
    local dice, length = call.dice, call.image[field]
    if call.operation == "crop" then
      local room = length - call.drawn[origin]
      return dice:chance(40) and room or dice:whole(math.ceil(room / 3), room)
    end
    return dice:pick { length, 2 * length, math.ceil(length / 2), math.ceil(length / 9),
      math.ceil(length / 40), dice:whole(1, 2 * length), dice:whole(1, length),
      dice:whole(1, 70) }
  end
end
hints.width, hints.height = side("width", "x"), side("height", "y")
hints.w, hints.h = hints.width, hints.height

local function place(field)
  return function(call, param)
    local reach = math.floor(call.image[field] / 2)
    return call.dice:whole(math.max(param.min or -reach, -reach), reach)
  end
end
hints.x, hints.y = place("width"), place("height")

local function offset(call)
  local reach = call.dice:pick { 1, 1, 3, 12, 300 }
  return call.dice:whole(-reach, reach)
end
hints["at.dx"], hints["at.dy"] = offset, offset

local function margin(call)
  return call.dice:whole(0, call.dice:pick { 0, 3, 3, 9, 40 })
end
hints.margin = margin
hints.left, hints.top, hints.right, hints.bottom = margin, margin, margin, margin

-- Mostly small, and never so large that the filter takes long.
function hints.radius(call)
  local dice, area = call.dice, call.image.width * call.image.height
  local costs_its_square = call.operation == "median" or call.operation == "convolve"
  local most = math.floor(costs_its_square and math.sqrt(2e6 / area) or 4e6 / area)
  return dice:chance(4) and 0
    or dice:whole(1, math.min(dice:pick { 1, 2, 3, 3, 5, 12, 40, 300 }, math.max(most, 2)))
end

function hints.sigma(call)
  return call.dice:real(0.2, math.max(hints.radius(call) / 2, 0.5))
end

hints.low = function(call)
  return call.dice:real(0, call.image.white * 0.7)
end
hints.high = function(call)
  return call.drawn.low + call.dice:real(0, call.image.white * 0.5)
end
hints.connectivity = function(call)
  return call.dice:pick { 4, 8 }
end

hints.sigma_space = between(0.2, 1.5)
hints["bilateral.radius"] = function(call)
  return call.dice:whole(0, 3)
end

function hints.degrees(call)
  return call.dice:chance(35) and 90 * call.dice:whole(-4, 5) or call.dice:real(-400, 400)
end

function hints.levels(call)
  return call.dice:pick { 1, 1, 1, 2, 2, 3, 5 }
end
hints.level = hints.levels

local function bit_pattern(call)
  return call.dice:whole(-1, call.dice:pick { 3, 255, 255, 70000, 9999999 })
end
local function bit_count(call)
  return call.dice:chance(85) and call.dice:whole(-3, 7) or call.dice:whole(-40, 40)
end
for name in ("band bor bxor lshift rshift"):gmatch("%a+") do
  hints[name .. ".a"] = bit_pattern
  hints[name .. ".b"] = name:find("shift") and bit_count or bit_pattern
end

function hints.seed(call)
  return call.dice:whole(0, 999999)
end

-- The hints in `whole` give the argument itself, where those above give one of its numbers.
local whole = {}

local function matrix(rows, columns, draw)
  return list(rows, function(row)
    return list(columns, function(column)
      return decimal(draw(row, column))
    end)
  end)
end

function whole.matrix(call)
  return matrix(call.dice:whole(1, 4), call.image.channels, function()
    return call.dice:real(-0.5, 1)
  end)
end

whole["convolve.matrix"] = function(call)
  local dice, is_whole = call.dice, call.dice:chance(40)
  local rows = 2 * math.min(hints.radius(call), 24) + 1
  local columns = dice:chance(50) and rows or 2 * math.min(hints.radius(call), 24) + 1
  return matrix(dice:chance(10) and 1 or rows, columns, function()
    return is_whole and dice:whole(-2, 2) or dice:real(-1, 3) / (rows * columns)
  end)
end

whole["warp.matrix"] = function(call)
  local dice, exact = call.dice, call.dice:chance(20)
  local extent = math.max(call.image.width, call.image.height)
  return matrix(dice:whole(2, 3), 3, function(row, column)
    if row == 3 then
      return column == 3 and 1 or dice:real(-1.2, 1.2) / extent
    elseif column == 3 then
      return exact and dice:whole(-6, 6) / 2 or dice:real(-5, 5)
    end
    return (row == column and 1 or 0) + (exact and 0 or dice:real(-0.6, 0.6))
  end)
end

local function coordinates(axis)
  return function(call)
    local dice, image = call.dice, call.image
    call.size = call.size or (dice:chance(50) and { image.width, image.height } or { dice:size() })
    local width, height = call.size[1], call.size[2]
    local stretch = (axis == 1 and image.width or image.height) / call.size[axis]
    return dice:chance(15) and dice:input(width, height, 1)
      or ("select(%d, lc.coords(%d, %d)) * %s + %s"):format(axis, width, height,
        decimal(stretch * dice:real(0.7, 1.2)), dice:input(width, height, 1, "f32"))
  end
end
whole["remap.x"], whole["remap.y"] = coordinates(1), coordinates(2)

whole["lut.table"] = function(call)
  local dice, white = call.dice, math.min(call.image.white, 65535)
  local function entry()
    return ("v * %d %% %d / 2"):format(dice:whole(1, 99), 2 * white + 9)
  end
  return ("(function(t) for v = 0, %d do t[v + 1] = %s end return t end)({})"):format(white,
    dice:chance(60) and entry() or list(dice:whole(1, 4), entry))
end

function whole.order(call)
  local letters = ""
  for _ = 1, call.dice:whole(1, 4) do
    letters = letters .. call.dice:pick { "r", "r", "g", "g", "b", "b", "a", "0", "1" }
  end
  return ("%q"):format(letters)
end

-- One of each kind of conversion. Two calls in a row convert from the first one's profile.
function whole.profile(call)
  return call.dice:chance(35) and call.dice:pick { '"srgb"', '"p3"', '"adobe"' }
    or 'require("spec.colour.profiles").'
      .. call.dice:pick { "prophoto", "uneven", "tinted", "tables", "grey" }
end

function whole.tiles(call)
  return call.dice:pick { "1", "3", "{ 2, 1 }", "{ 4, 3 }" }
end

function whole.gravity(call)
  return call.dice:pick { '"centre"', '"north"', '"south-east"', "{ 0.3, 0.9 }" }
end

function whole.weights(call)
  return call.dice:pick { '"bt601"', '"bt709"', "{ 0.3, 0.59, 0.11 }", "{ -1, 2.5, 0 }" }
end

function whole.fn(call)
  local results = list(call.dice:whole(1, 4), function()
    return call.dice:pick { "a", "b or a", "(c or a) * 0.7", "a - (d or 3)", "a * (b or a)", "7" }
  end)
  return ("function(a, b, c, d) return %s end"):format(results:sub(3, -3))
end

local function number(call, param)
  local hint = hints[call.operation .. "." .. param.name] or hints[param.name]
  local value = hint and hint(call, param)
    or param.accepts.whole and (param.min or 0) + call.dice:whole(0, 3) or any_number(call, param)
  if type(value) == "string" then
    return value
  end
  value = param.accepts.positive and math.max(math.abs(value), 0.01) or value
  value = math.max(param.min or value, math.min(param.max or value, value))
  call.drawn[param.name] = param.accepts.whole and math.floor(value) or value
  return decimal(call.drawn[param.name])
end

-- A second image: an earlier value, which makes a diamond, or a new one that is likely to fit.
local function partner(call)
  local dice, image = call.dice, call.image
  local earlier = dice:pick(call.earlier)
  local fits = earlier.image.width == image.width and earlier.image.height == image.height
  if dice:chance(fits and 55 or 20) then
    return earlier.name .. dice:pick { "", "", "", ':flip("horizontal")', ':flip("vertical")' }
  end
  local width, height = image.width, image.height
  if dice:chance(30) then
    width = dice:pick { width, math.max(width - 1, 1), dice:whole(1, width + 9) }
    height = dice:pick { height, math.max(height - 1, 1), dice:whole(1, height + 9) }
  end
  return dice:input(width, height, dice:chance(60) and image.channels or nil,
    dice:chance(60) and image.type or nil)
end

local kinds = { "image", "image", "number", "whole", "list", "choice", "choice", "boolean" }

local function value(call, param)
  local dice, possible = call.dice, {}
  for _, kind in ipairs(kinds) do
    possible[#possible + 1] = param.accepts[kind] and kind or nil
  end
  if #possible == 0 then
    error(("spec/trust/random/arguments.lua needs a hint for %s.%s"):format(call.operation,
      param.name), 0)
  elseif param.accepts.image and not call.has_image then
    call.has_image = true
    return call.name
  end
  local kind = dice:pick(possible)
  if kind == "image" then
    return partner(call)
  elseif kind == "choice" then
    return ("%q"):format(dice:pick(param.choices))
  elseif kind == "boolean" then
    return tostring(dice:chance(50))
  elseif kind == "list" then
    local has_axes = param.name == "radius" or param.name == "sigma"
    return list(has_axes and 2 or call.image.channels, function()
      return number(call, param)
    end)
  end
  return number(call, param)
end

local function argument(call, param)
  local hint = whole[call.operation .. "." .. param.name] or whole[param.name]
  if hint then
    return hint(call)
  elseif param.accepts.many or param.accepts.rest then
    return list(call.dice:whole(1, 3), function()
      return value(call, param)
    end)
  end
  return value(call, param)
end

return function(signature, call)
  call.operation, call.drawn = signature.name, {}
  local dice, given, options = call.dice, {}, {}
  for i, param in ipairs(signature.params) do
    given[i] = param.optional and dice:chance(25) and "nil" or argument(call, param)
  end
  local first, second = signature.params[1], signature.params[2]
  if second and first.accepts.number and second.accepts.image and dice:chance(30) then
    given[1], given[2] = given[2], given[1]
  end
  for _, option in ipairs(signature.name == "compute" and {} or signature.options) do
    if dice:chance(option.choices and option.name ~= "type" and 60 or 30) then
      options[#options + 1] = ("[%q] = %s"):format(option.name, argument(call, option))
    end
  end
  given[#given + 1] = #options > 0 and "{ " .. table.concat(options, ", ") .. " }" or nil
  return ("lc.%s(%s)"):format(signature.name, table.concat(given, ", "))
end
