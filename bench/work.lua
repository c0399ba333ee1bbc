-- Chains that several topics time.
local lc = require "lucida"

local work = {}

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

---A chain of one call.
---@param name string
---@param ... any its arguments
---@return function
function work.method(name, ...)
  local arguments = { ... }
  return function(img) return img[name](img, unpack(arguments)) end
end

---@param scale number
---@param filter string
---@return function
function work.resize(scale, filter)
  return function(img)
    local width, height = math.floor(img.width * scale), math.floor(img.height * scale)
    return img:resize(width, height, { filter = filter })
  end
end

---The case of a phone's photograph made ready for the web.
---@param targets bench.Target[]
---@return bench.Case
function work.p3_to_srgb(targets)
  return {
    name = "P3 to sRGB",
    job = "p3_to_srgb",
    -- The sum is the noise itself with the profile, so that it has colours outside sRGB too.
    prepare = function(img) return (img:to_profile("p3") * 0 + img):cast("u8"):compute() end,
    chain = work.method("to_profile", "srgb"),
    targets = targets,
  }
end

---A square of weights that is not separable.
---@param size integer
---@return number[][]
function work.matrix(size)
  local matrix = {}
  for y = 1, size do
    matrix[y] = {}
    for x = 1, size do
      matrix[y][x] = math.sin(x * y) / size
    end
  end
  return matrix
end

---A stored mask of wavy blobs, about 26 pixels across, with the size of `img`. At 8192×8192 it has
---48,946 objects. The peers make the same one.
---@param img lucida.Image
---@return lucida.Image
function work.blobs(img)
  local x, y = lc.coords(img.width, img.height)
  local across = (0.11 * x + 2 * (0.031 * y):sin()):sin()
  return (across * (0.13 * y + 2 * (0.023 * x):sin()):sin()):gt(0.2):compute()
end

return work
