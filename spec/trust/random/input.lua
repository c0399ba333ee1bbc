-- input(width, height, channels, type, style, seed): seeded samples, as an image on the current
-- device. This text opens each script that repeats a failure, so it needs nothing but lucida.
local lc = require "lucida"

local function packed(bits, size)
  return size == 0 and "" or string.char(bits % 256) .. packed(math.floor(bits / 256), size - 1)
end

-- Zeros, infinities, NaNs, denormals, the largest float, 0.5, 1.5, 2^31 and -1.
local odd_floats = { 0, 0x80000000, 0x7f800000, 0xff800000, 0x7fc00000, 0xffc12345, 0x7f800001, 1,
  0x807fffff, 0x7f7fffff, 0x3f000000, 0x3fc00000, 0x4f000000, 0xbf800000 }
local exponents = { plain = { 123, 126 }, signed = { 120, 135 }, wild = { 0, 254 },
  tiny = { 0, 2 }, speckled = { 123, 126 } }

local function sample(random, type, style)
  if type == "f32" and random(1, 200) <= (({ wild = 60, speckled = 2 })[style] or 0) then
    return packed(odd_floats[random(1, #odd_floats)], 4)
  elseif type == "f32" then
    local sign = (style == "plain" or style == "speckled") and 0 or random(0, 1)
    local exponent = random(exponents[style][1], exponents[style][2])
    return packed((sign * 256 + exponent) * 2 ^ 23 + random(0, 8388607), 4)
  end
  local size = ({ u8 = 1, u16 = 2, i32 = 4 })[type]
  if style == "wild" and random(1, 2) == 1 then
    return packed(random(0, 1) * 256 ^ size / 2 + random(-2, 1), size)
  end
  local wide = style == "tiny" and random(0, 3) or random(0, 65535) * 65536 + random(0, 65535)
  return packed(type == "i32" and style == "signed" and random(-999, 999) or wide, size)
end

return function(width, height, channels, type, style, seed)
  local function random(low, high)
    seed = seed * 48271 % 2147483647
    return low + seed % (high - low + 1)
  end
  local palette, samples = {}, {}
  for i = 1, width * height * channels do
    local k = random(1, 1021)
    palette[k] = palette[k] or sample(random, type, style)
    samples[i] = palette[k]
  end
  return lc.from_bytes(table.concat(samples), width, height, channels, type)
end
