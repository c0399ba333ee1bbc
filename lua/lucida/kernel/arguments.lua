-- Checks a call's arguments against a kernel's parameters, and converts them for the C module.
local buffers = require "lucida.kernel.buffer"
local check = require "lucida.check"
local numbers = require "lucida.kernel.numbers"
local output = require "lucida.kernel.output"
local text = require "lucida.text"

local arguments = { value_bytes = numbers.value }

local SAMPLE_BYTES = { u8 = 1, u16 = 2, i32 = 4, f32 = 4 }

---The argument for a pointer that points to nothing.
---@class lucida.Null
arguments.null = setmetatable({}, {
  __tostring = function() return "lc.null" end,
  __newindex = function() check.fail("null", "lc.null cannot be changed") end,
})

---One argument. The launch model reads the first six fields.
---@class lucida.Argument
---@field bytes? string of a value, unless it is a pointer
---@field size? integer of what a pointer points to, in bytes
---@field null? boolean
---@field width? integer of an image
---@field height? integer
---@field pixel_bytes? integer
---@field role string a letter: see csrc/bind/launches/kernel_run.c
---@field image? lucida.Image
---@field buffer? lucida.Buffer

-- Each of these returns a lucida.Argument; or nil, and words for what the value must be.

-- Only `float *` must match the image's type. Any other mismatch may well be meant, as when a
-- uchar4 moves four samples at once.
local function from_image(value, parameter)
  local is_output = output.is(value)
  local image = is_output and value.image or value
  if tostring(image):find("freed") then
    return nil, "an image that has not been freed"
  elseif is_output and parameter.access == "r" then
    return nil, "an image, since the kernel cannot write to it"
  elseif parameter.kind == "f" and parameter.size == 4 and image.type ~= "f32" then
    return nil, "an f32 image"
  end
  local width, height = image.width, image.height
  local pixel_bytes = image.channels * SAMPLE_BYTES[image.type]
  return {
    image = image, width = width, height = height, pixel_bytes = pixel_bytes,
    size = width * height * pixel_bytes,
    role = is_output and (value.zeroed and "z" or "u") or parameter.access == "r" and "r" or "c",
  }
end

-- A u8 buffer is plain bytes, and suits any pointer. Signed and unsigned may stand for each other.
local function from_buffer(buffer, parameter)
  local field, element = numbers.fields_of(parameter), buffer.element
  if not (buffer.start or buffer.image) then
    return nil, "a buffer that has not been freed"
  elseif parameter.kind ~= "s" and field and buffer.type ~= "u8"
    and (field.size ~= element.size or (field.kind == "f") ~= (element.kind == "f")) then
    return nil, ("a buffer of %s%d"):format(field.kind:gsub("b", "u"), 8 * field.size)
  end
  return { buffer = buffer, size = buffer.size, role = parameter.access == "r" and "r" or "b" }
end

local function from_list(list, parameter)
  local bytes, wanted = numbers.elements(list, parameter)
  if not bytes then
    return nil, wanted
  end
  return from_buffer(buffers.new("u8", #bytes, bytes), parameter)
end

local function convert(value, parameter)
  if parameter.access == "=" then
    local bytes, wanted = numbers.value(value, parameter)
    return bytes and { bytes = bytes, role = "v" }, wanted
  elseif rawequal(value, arguments.null) then
    return { size = 0, null = true, role = "v" }
  elseif parameter.kind == "*" then
    return nil, "lc.null: no data can go to a pointer to pointers"
  elseif output.is(value) or check.is_image(value) then
    return from_image(value, parameter)
  elseif buffers.is(value) then
    return from_buffer(value, parameter)
  elseif type(value) == "table" and parameter.access == "r" then
    return from_list(value, parameter)
  end
  return nil, parameter.access == "r" and "an image, a list, an lc.buffer or lc.null"
    or "an image or an lc.output, an lc.buffer or lc.null"
end

local function show(value)
  local is_ours = output.is(value) or check.is_image(value) or buffers.is(value)
  return (is_ours or rawequal(value, arguments.null)) and tostring(value) or check.show(value)
end

-- Makes an image the work that a launch should cover, if it has the most pixels so far. An element
-- of work is a pixel, or the type that the parameter points to if that is larger.
local function add_to_work(bound, image, parameter)
  if image.width * image.height > bound.pixels then
    local bytes = math.min(math.max(image.pixel_bytes, parameter.size), 65536)
    local width, height = image.width * image.pixel_bytes / bytes, image.height
    if width ~= math.floor(width) then
      width, height = math.max(1, math.floor(width * height)), 1
    end
    bound.pixels = image.width * image.height
    bound.work = { width = width, height = height, element_bytes = bytes }
  end
end

---@class lucida.Arguments
---@field arguments lucida.Argument[]
---@field device? string of the first image whose pixels are used
---@field work table `width`, `height` and `element_bytes`, if there is an image
---@field pixels integer of the largest image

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
  local bound = { arguments = {}, work = {}, pixels = 0 }
  for i, parameter in ipairs(build.parameters) do
    local argument, wanted = convert(given[i], parameter)
    if not argument then
      check.fail(who, "argument %d (%s) of %s must be %s, not %s", i, parameter.type,
        build.signature, wanted, show(given[i]))
    elseif argument.image then
      add_to_work(bound, argument, parameter)
      bound.device = bound.device or argument.role ~= "z" and argument.image.device or nil
    end
    bound.arguments[i] = argument
  end
  return bound
end

return arguments
