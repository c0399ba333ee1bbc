-- Tries a filter against its definition.
local assert = require "luassert"
local cases = require "spec.support.cases"
local define = require "spec.filters.define"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

local trial = {}

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

-- The largest sample of each type's pictures. That of i32 is well within what f32 holds exactly.
local PEAK = { u8 = 255, u16 = 65535, i32 = 100000, f32 = 1 }
local LOWEST = { u8 = 0, u16 = 0, i32 = -2 ^ 31 }

-- Noise. Alpha is 0 in a block at the top left and here and there, and never negative.
function trial.picture(width, height, channels, type, seed)
  local noise = reference.noise(width, height, channels, type, seed)
  return reference.map_samples(noise, type, function(v, c, x, y)
    v = type == "i32" and v / 2 ^ 31 * PEAK.i32 or v
    if not cases.is_alpha(noise, c) then
      return v
    end
    return (x < width / 4 and y < height / 2 and x > 0 or (x + 3 * y) % 7 == 6) and 0 or math.abs(v)
  end)
end

-- Each kind of border, for this picture.
function trial.borders(picture)
  local peak = PEAK[picture.type]
  local pixel = { unpack({ peak, peak / 5, 0, peak * 3 / 5 }, 1, picture.channels) }
  return { "replicate", "mirror", "wrap", peak * 2 / 5, pixel }
end

-- Every type with every number of channels, as {channels, type}.
trial.layouts = {}
for t, type in ipairs(reference.types) do
  for c = 1, 4 do
    trial.layouts[#trial.layouts + 1] = { (c + t) % 4 + 1, type }
  end
end

-- Like support.on_each_device, with body(entry, device) for each entry of the list. A card, which
-- compiles a kernel for each, takes `on_gpu` of them, and with 0 has no spec.
function trial.each(name, list, on_gpu, body)
  local spec = on_gpu == 0 and trial.on_cpu or support.on_each_device
  spec(name, function()
    local device = lc.device()
    for _, entry in ipairs(cases.some(list, device, on_gpu, name)) do
      body(entry, device)
    end
  end)
end

-- Like busted's `it`, with the CPU current, for what is not worth a kernel on a card.
function trial.on_cpu(name, body)
  require("busted").it(name .. " on cpu", function()
    support.using("cpu", body)
  end)
end

-- Runs body(picture, border) for the layouts and borders. A card takes a border for each layout.
function trial.each_border(name, on_gpu, make, body)
  local turn = #name
  trial.each(name, trial.layouts, on_gpu, function(layout, device)
    local picture = make(layout[1], layout[2])
    turn = turn + 1
    for i, border in ipairs(trial.borders(picture)) do
      if device == "cpu" or i == turn % 5 + 1 then
        body(picture, border)
      end
    end
  end)
end

-- What makes pictures of this size, for each_border.
function trial.sized(width, height)
  return function(channels, type)
    return trial.picture(width, height, channels, type)
  end
end

local function shown(value)
  if type(value) ~= "table" then
    return tostring(value)
  end
  local parts = {}
  for key, item in pairs(value) do
    parts[#parts + 1] = (type(key) == "string" and key .. "=" or "") .. shown(item)
  end
  return "{" .. table.concat(parts, ", "):sub(1, 100) .. "}"
end

-- Asserts that an image is `exact`, a definition's result, but for rounding and f32's error.
-- Under a trace of alpha, which a kernel's negative lobes leave, colour is not compared: it is the
-- quotient of two sums that have nearly cancelled.
function trial.near(image, exact, options, label)
  local type, peak = options.type or exact.type, PEAK[exact.type]
  local lobes = options.lobes and exact.channels % 2 == 0 and options.alpha ~= false
  local got = lobes and image:to_table()
  local expected = reference.map(exact, function(pixel, x, y)
    local trace = lobes and pixel[#pixel] ~= 0 and math.abs(pixel[#pixel]) < peak / 10
    local result = {}
    for c, v in ipairs(pixel) do
      v = type == "f32" and v or math.min(math.max(v, LOWEST[type]), reference.white[type])
      result[c] = trace and c < #pixel and got[y + 1][x + 1][c] or v
    end
    return result
  end)
  assert.equal(type, image.type, label)
  -- A separable filter from u8 to u8 may round its weights too: see fixed_spec.lua.
  local rounds_weights = exact.separable and exact.type == "u8" and type == "u8"
  local tolerance = rounds_weights and 1 or (type == "f32" and 0 or 0.5) + peak * 7e-6
  reference.same(image, expected, tolerance, label)
end

-- Checks image:name(...) against define[name]. The last argument is the options.
function trial.run(picture, name, ...)
  local image, arguments = reference.image(picture), { ... }
  local options = arguments[#arguments]
  local filter = options.filter or name == "resize" and "lanczos"
  trial.near(image[name](image, ...), define[name](picture, ...), {
    type = options.type or options.axis and "f32",
    alpha = options.alpha,
    lobes = filter == "lanczos" or filter == "bicubic",
  }, ("%s%s of %dx%d"):format(name, shown(arguments), picture.width, picture.height))
end

-- Asserts that every pixel of an image is `pixel`.
function trial.flat(image, pixel, label)
  local rows = reference.picture(image.width, image.height, #pixel, image.type, function(_, _, c)
    return pixel[c]
  end)
  reference.same(image, rows, 0, label)
end

-- Pixels of which to make flat images: white, just below it, and under a faint alpha.
trial.flats = {
  { type = "u8", { 255 } },
  { type = "u16", { 65535, 65534, 1 } },
  { type = "u16", { 65533, 40001, 1, 3 } },
  { type = "u8", { 254, 127, 1 } },
  { type = "u8", { 253, 1 } },
  { type = "i32", { -65533 } },
}

function trial.passes(image)
  return #image:explain().passes
end

-- The kernel of each pass, without its "lucida_", between spaces.
function trial.kernels(image)
  local names = {}
  for i, pass in ipairs(image:explain().passes) do
    names[i] = pass.kernel:gsub("^lucida_", "")
  end
  return table.concat(names, " ")
end

return trial
