-- Short chains that scripts often write, and for which lucida has paths of its own. Operations that
-- are drawn one by one would seldom line up in these ways. Each function is given the dice and the
-- image, and returns an expression in which `@` is that image.
local function border(dice)
  local mode = dice:pick { '"replicate"', '"replicate"', '"mirror"', '"wrap"', "0", "1" }
  return "border = " .. mode
end

local function blur(dice)
  return (":blur(%.2f, { %s })"):format(dice:real(0.3, 2.3), border(dice))
end

local function resize(dice, image)
  local scale = dice:pick { 2, 0.8, 1 / 2, 1 / 4, 1 / 9, 1 / 40 }
  return (":resize(%d, %d)"):format(math.ceil(image.width * scale), math.ceil(image.height * scale))
end

-- A square of fractions that add up to about 1.
local function matrix(dice, radius)
  return ([[(function(n, m)
    for y = 1, n do
      m[y] = {}
      for x = 1, n do m[y][x] = ((x * y + %d * x) %% 11 - 2) / (3 * n * n) end
    end
    return m
  end)(%d, {})]]):format(dice:whole(0, 10), 2 * radius + 1)
end

local idioms = {}

function idioms.edges(dice, image)
  return ("@%s:blur(1, { radius = 2, %s }):sobel { %s }%s"):format(
    image.channels >= 3 and ":greyscale()" or "", border(dice), border(dice),
    dice:chance(50) and (":threshold(%g)"):format(image.white / 6) or "")
end

function idioms.opening(dice)
  local order = dice:pick { { "erode", "dilate" }, { "dilate", "erode" } }
  local radius = dice:pick { 1, 2, 2, 3, 5 }
  return ("@:%s(%d, { %s }):%s(%d, { %s })"):format(order[1], radius, border(dice), order[2],
    radius, border(dice))
end

-- Objects in a mask of one channel, which is near the density at which they span the image.
function idioms.objects(dice)
  local step = dice:pick {
    ":gt(150):label()", ":gt(105):label { connectivity = 4 }", ":gt(160):fill_holes()",
    ":gt(160):remove_small(5)", ":hysteresis(140, 250)", ":canny(200, 500)",
  }
  return '(@:convert("u8"):split_channels())' .. step
end

function idioms.difference_of_gaussians(dice)
  return ("(@%s - @%s):abs():cast(@.type)"):format(blur(dice), blur(dice))
end

function idioms.harris(dice)
  local box = (":box_blur(%d, { %s })"):format(dice:pick { 1, 1, 2 }, border(dice))
  return ([[(function(x, y)
    local xx, yy, xy = (x * x)%s, (y * y)%s, (x * y)%s
    return xx * yy - xy * xy - (xx + yy) * (xx + yy) * 0.04
  end)(@:sobel { axis = "x" }, @:sobel { axis = "y" })]]):format(box, box, box)
end

-- Shifts of an image, as the text of a sum in which each is `term` with the shift for its `$`.
local function taps(dice, image, reach, term)
  local terms, usual = {}, border(dice)
  for i = 1, dice:whole(2, 6) do
    terms[i] = term:gsub("%$", ("%s:at(%d, %d, { %s })"):format(image, dice:whole(-reach, reach),
      dice:whole(-reach, reach), dice:chance(80) and usual or border(dice)))
  end
  return table.concat(terms, " + ")
end

local TERMS = { "$", "$ * 0.3", "$:maximum(@)", "(($ - @):abs() * -0.01):exp()", "$:gt(@)" }

function idioms.window(dice)
  return ("(%s):cast(@.type)"):format(taps(dice, "@", dice:pick { 1, 2, 7 }, dice:pick(TERMS)))
end

function idioms.far_window(dice)
  return ("(@:at(-40, 1) + %s)"):format(taps(dice, "@", 200, dice:pick(TERMS)))
end

function idioms.window_over_window(dice)
  return ("(function(first) return %s end)(%s)"):format(
    taps(dice, "first", dice:pick { 1, 2, 10 }, "$"), taps(dice, "@", 2, dice:pick(TERMS)))
end

function idioms.sharpened_resize(dice, image)
  return ("@%s:sharpen(%.2f)"):format(resize(dice, image), dice:real(0.3, 1.3))
end

-- A small filter after a mild resize in floats.
function idioms.filtered_resize(dice, image)
  local scale = dice:pick { 2, 1.2, 0.8 }
  local options = ("{ %s }"):format(border(dice))
  local filter = dice:pick {
    (":sobel(%s)"):format(options),
    (":box_blur(1, %s)"):format(options),
    (":sharpen(0.6, %.2f, %s)"):format(dice:real(0.2, 2), options),
    (":convolve(%s, %s)"):format(matrix(dice, 1), options),
  }
  return ('@:convert("f32"):resize(%d, %d)%s%s'):format(math.ceil(image.width * scale),
    math.ceil(image.height * scale), dice:pick { "", ":invert()" }, filter)
end

function idioms.resize_in_linear_light(dice, image)
  return ('@:colourspace("srgb", "linear")%s:colourspace("linear", "srgb"):convert(@.type)')
    :format(resize(dice, image))
end

-- A photograph with a profile of its own, made ready for the web.
function idioms.resize_to_srgb(dice, image)
  local profile = dice:pick { "p3", "p3", "adobe", "uneven", "tables", "grey" }
  return ('@:to_profile(require("spec.colour.profiles").%s)%s:to_profile("srgb")'):format(profile,
    dice:chance(70) and resize(dice, image) or "")
end

-- A filter of u8 samples, with point work on one side or both.
function idioms.filter_of_bytes(dice, image)
  local radius = dice:pick { 2, 3, 5, 7, 12, 30, 50, 200 }
  local options = ("{ %s }"):format(border(dice))
  local filter = dice:pick {
    (":blur(%.2f, %s)"):format(radius / 3, options),
    (":sharpen(%.2f, %.2f, %s)"):format(radius / 3, dice:real(0.2, 2), options),
    (":box_blur(%d, %s)"):format(radius, options),
    (":erode(%d, %s)"):format(radius, options),
    (":median(%d, %s)"):format(radius % 15 + 1, options),
    (":convolve(%s, %s)"):format(matrix(dice, radius % 24), options),
    (":rotate(%.1f, %s)"):format(dice:real(-180, 180), options),
    resize(dice, image),
  }
  local points = { "", "", ":invert()", ":gamma(2.2)", ':flip("horizontal")' }
  return '@:convert("u8")' .. dice:pick(points) .. filter .. dice:pick(points)
end

-- Exact arithmetic that passes 2^24, and often saturates.
function idioms.in_integers(dice)
  local text = ('@:cast("i32"):mul(%d, { type = "i32" })'):format(dice:whole(-99999, 9999999))
  for _ = 1, 2 do
    local name = dice:pick { "add", "sub", "idiv", "mod", "minimum", "maximum" }
    local operand = dice:pick { '@:cast("u8")', dice:whole(-999, 999), "2 ^ 31" }
    text = ('%s:%s(%s, { type = "i32" })'):format(text, name, operand)
  end
  return text
end

return idioms
