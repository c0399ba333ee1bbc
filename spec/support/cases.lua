-- The images on which operations are tried. The CPU takes every type and number of channels. A
-- card compiles a kernel for each, so it takes a few, and different operations take different ones.
local assert = require "luassert"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

local cases = {}

local EDGES = {
  u8 = { 0, 255, 1, 254, 127, 128, 5 },
  u16 = { 0, 65535, 1, 255, 256, 32768, 5 },
  i32 = { 0, 2147483647, -2147483648, -1, 16777217, -16777217, 5 },
  f32 = { 0, 1, reference.nan, math.huge, -math.huge, -2.5, 2 ^ -140, 3.5, 70000.5, 2 ^ 40, 5 },
}

-- Noise, 37x4 so that rows end in part of a vector, with the type's awkward values in row 1.
function cases.picture(channels, type, seed)
  seed = seed or 1
  local edges = EDGES[type]
  local noise = reference.noise(37, 4, channels, type, seed)
  return reference.map_samples(noise, type, function(v, c, x, y)
    return y == 1 and edges[(x * seed + (c - 1) * math.floor(x / #edges)) % #edges + 1] or v
  end)
end

-- All of a list on the CPU. On a card, `count` entries, which `name` picks.
function cases.some(list, device, count, name)
  if device == "cpu" or count >= #list then
    return list
  end
  local start, picked = 0, {}
  for i = 1, #(name or "") do
    start = (start * 31 + name:byte(i)) % 65521
  end
  local step = math.floor(#list / count)
  for i = 1, count do
    picked[i] = list[(start + i * step) % #list + 1]
  end
  return picked
end

-- Like support.on_each_device. `body` is given a picture, its image and the device, for each of
-- `options.types` and `options.channels` (all of them); on a card, for `options.on_gpu` (2).
function cases.each(name, body, options)
  options = options or {}
  local types, channels = options.types or reference.types, options.channels or { 1, 2, 3, 4 }
  local layouts = {}
  for t, type in ipairs(types) do
    for c = 1, #channels do
      layouts[#layouts + 1] = { type = type, channels = channels[(c + t) % #channels + 1] }
    end
  end
  support.on_each_device(name, function(device)
    for _, layout in ipairs(cases.some(layouts, device, options.on_gpu or 2, name)) do
      local picture = cases.picture(layout.channels, layout.type)
      body(picture, reference.image(picture), device)
    end
  end)
end

-- As reference.same, and the image must have the picture's type and, if it is given, this white.
function cases.check(image, picture, white, tolerance)
  assert.equal(picture.type, image.type)
  if white then
    assert.equal(white, image.white)
  end
  reference.same(image, picture, tolerance)
end

-- The white of a result of this type, computed from images whose largest is `white`.
function cases.white(type, white)
  return (type == "u8" or type == "u16") and reference.white[type] or white
end

-- Whether channel c of the picture is alpha.
function cases.is_alpha(picture, c)
  return c == picture.channels and c % 2 == 0
end

-- Asserts that two long strings are equal, without printing them.
function cases.same_bytes(wanted, got, label)
  assert.equal(#wanted, #got, label)
  if wanted ~= got then
    local at = 1
    while wanted:byte(at) == got:byte(at) do
      at = at + 1
    end
    local text = "%s: byte %d is %d, and should be %d"
    error(text:format(label or "image", at - 1, got:byte(at), wanted:byte(at)), 2)
  end
end

-- piece(0) .. piece(1) .. piece(count - 1), for pieces of one length that repeat after `period`.
function cases.periodic(count, period, piece)
  local pieces = {}
  for i = 1, period do
    pieces[i] = piece(i - 1)
  end
  return table.concat(pieces):rep(math.floor(count / period))
    .. table.concat(pieces, "", 1, count % period)
end

-- Each key of `expected` is a Lua expression, which must raise an error that has the key's value in
-- it. Expressions see `lc`, the standard library, and the 4x3 u8 images grey, ga, rgb and rgba.
function cases.refused(expected)
  local images = {}
  for channels = 1, 4 do
    images[channels] = lc.noise(4, 3, channels)
  end
  for code, text in pairs(expected) do
    local source = "local lc, grey, ga, rgb, rgba = ...; local _ = " .. code
    local action = support.compile(source)
    local ok, message = pcall(action, lc, images[1], images[2], images[3], images[4])
    assert(not ok, code .. " should raise")
    assert(message:find(text, 1, true), ("%s: %q is not in: %s"):format(code, text, message))
  end
end

return cases
