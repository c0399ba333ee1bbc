-- Checks a call's arguments against a kernel's parameters, and converts them for the C module.
local check = require "lucida.check"
local core = require "lucida.core"
local output = require "lucida.kernel.output"
local text = require "lucida.text"

local arguments = {}

local FLOAT_OVERFLOW = 2 ^ 128 - 2 ^ 103 -- from here up, a number rounds to infinity as a float
local SAMPLE_BYTES = { u8 = 1, u16 = 2, i32 = 4, f32 = 4 }
-- The kind of the fields of each of CUDA's vector types, by its name without the count.
local VECTORS = {
  char = "i", uchar = "u", short = "i", ushort = "u", int = "i", uint = "u", long = "i",
  ulong = "u", longlong = "i", ulonglong = "u", float = "f", double = "f", dim = "u",
}

-- A converter for each `kind` of lucida.Parameter. It returns the value's bytes; or nil, and words
-- for what the value must be.
local converters = {}

-- A whole number as little-endian two's complement. It is split into halves of 32 bits first,
-- because dividing makes a float, which cannot hold all of Lua 5.3's 64-bit integers.
local function whole_bytes(value, size)
  local low = value % 4294967296
  local halves, bytes = { low, (value - low) / 4294967296 % 4294967296 }, {}
  for i = 0, size - 1 do
    local half = halves[math.floor(i / 4) + 1]
    bytes[i + 1] = string.char(math.floor(half / 256 ^ (i % 4)) % 256)
  end
  return table.concat(bytes)
end

local function whole(value, size, least, limit)
  if type(value) == "number" and value == math.floor(value) and value >= least and value < limit
  then
    return whole_bytes(value, size)
  end
  return nil, size < 8 and ("a whole number from %.0f to %.0f"):format(least, limit - 1)
    or ("a whole number of 64 bits%s"):format(least == 0 and " that is not negative" or "")
end

function converters.i(value, size)
  return whole(value, size, -2 ^ (8 * size - 1), 2 ^ (8 * size - 1))
end

function converters.u(value, size)
  return whole(value, size, 0, 2 ^ (8 * size))
end

function converters.b(value)
  local bytes = ({ [false] = "\0", [true] = "\1", [0] = "\0", [1] = "\1" })[value]
  return bytes, "true or false"
end

function converters.f(value, size)
  if type(value) ~= "number" then
    return nil, "a number"
  elseif size == 4 and math.abs(value) >= FLOAT_OVERFLOW and math.abs(value) < math.huge then
    return nil, "a number that a float can hold"
  end
  return core.float_bytes(value, size)
end

-- The kind and number of the fields of one of CUDA's vector types.
local function vector(name)
  local stem, count = name:match("^(%l+)([1-4])$")
  return VECTORS[stem], tonumber(count)
end

function converters.s(value, size, name)
  local kind, count = vector(name)
  if type(value) == "string" and #value == size then
    return value
  elseif not kind then
    return nil, ("a string of the struct's %d bytes"):format(size)
  end
  local fields = type(value) == "table" and #value == count and value or {}
  local parts = {}
  for i = 1, count do
    local bytes, wanted = converters[kind](fields[i], math.floor(size / count))
    if not bytes then
      return nil, ("a list of %d, each %s"):format(count, wanted)
    end
    parts[i] = bytes
  end
  return table.concat(parts)
end

local function unsupported(_, _, _)
  return nil, "of another type: an image cannot go to a pointer to pointers, or to a reference"
end

-- For a pointer parameter: returns the image and its role; or nil, and words for what the value
-- must be. Only `float *` must match the image's type. Any other mismatch may well be meant, as
-- when a uchar4 moves four samples at once.
local function buffer(value, parameter)
  local is_output = output.is(value)
  local image = is_output and value.image or value
  if parameter.kind == "*" then
    return unsupported()
  elseif not check.is_image(image) then
    return nil, parameter.access == "r" and "an image" or "an image or an lc.output"
  elseif tostring(image):find("freed") then
    return nil, "an image that has not been freed"
  elseif is_output and parameter.access == "r" then
    return nil, "an image, since the kernel cannot write to it"
  elseif parameter.kind == "f" and parameter.size == 4 and image.type ~= "f32" then
    return nil, "an f32 image"
  elseif is_output then
    return image, value.zeroed and "z" or "u"
  end
  return image, parameter.access == "r" and "r" or "c"
end

local function convert(value, parameter)
  if parameter.access ~= "=" then
    return buffer(value, parameter)
  end
  local converter = converters[parameter.kind] or unsupported
  local bytes, wanted = converter(value, parameter.size, parameter.type)
  return bytes, bytes and "v" or wanted
end

local function show(value)
  return (output.is(value) or check.is_image(value)) and tostring(value) or check.show(value)
end

-- Counts an image's bytes, and makes it the work that a launch should cover if it has the most
-- pixels so far. An element of work is a pixel, or the type that the parameter points to if that is
-- larger.
local function add_to_work(bound, image, parameter)
  local pixels, pixel_bytes = image.width * image.height, image.channels * SAMPLE_BYTES[image.type]
  bound.bytes = (bound.bytes or 0) + pixels * pixel_bytes
  if pixels > bound.pixels then
    local bytes = math.min(math.max(pixel_bytes, parameter.size), 65536)
    local width, height = image.width * pixel_bytes / bytes, image.height
    if width ~= math.floor(width) then
      width, height = math.max(1, math.floor(width * height)), 1
    end
    bound.pixels, bound.work = pixels, { width = width, height = height, element_bytes = bytes }
  end
end

---@class lucida.Arguments
---@field values (string|lucida.Image)[]
---@field roles string a letter for each: see csrc/bind/launches/kernel_run.c
---@field device? string of the first image whose pixels are used
---@field work table `width`, `height` and `element_bytes`, if there is an image
---@field pixels integer of the largest image
---@field bytes? integer of all the images together

---@param who string
---@param build lucida.Build
---@param ... any
---@return lucida.Arguments
function arguments.bind(who, build, ...)
  local given, count = { ... }, select("#", ...)
  if count ~= #build.parameters then
    check.fail(who, "%s takes %s after the launch, and got %d", build.signature,
      text.counted(#build.parameters, "argument"), count)
  end
  local bound = { values = {}, roles = "", work = {}, pixels = 0 }
  for i, parameter in ipairs(build.parameters) do
    local value, role = convert(given[i], parameter)
    if not value then
      check.fail(who, "argument %d (%s) of %s must be %s, not %s", i, parameter.type,
        build.signature, role, show(given[i]))
    elseif role ~= "v" then
      add_to_work(bound, value, parameter)
      bound.device = bound.device or role ~= "z" and value.device or nil
    end
    bound.values[i], bound.roles = value, bound.roles .. role
  end
  return bound
end

return arguments
