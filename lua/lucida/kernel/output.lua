-- `lc.output`: an argument of a kernel that comes back as a result.
local check = require "lucida.check"
local core = require "lucida.core"

local output = {}

---@class lucida.Output
---@field image lucida.Image its first contents; if `zeroed`, it gives only the shape
---@field zeroed boolean
local Output = {}

function Output:__tostring()
  return "an output of " .. tostring(self.image)
end

---An image for a kernel to write, made anew for each run: zeroed, or a copy of `image`.
---@param width integer
---@param height integer
---@param channels? integer default: 1
---@param type? "u8"|"u16"|"i32"|"f32" default: "u8"
---@return lucida.Output
---@overload fun(image: lucida.Image): lucida.Output
---@nodiscard
function output.new(width, height, channels, type)
  if check.is_image(width) then
    if height ~= nil or channels ~= nil or type ~= nil then
      check.fail("output", "give an image alone, or width, height, channels and type")
    end
    return setmetatable({ image = width, zeroed = false }, Output)
  end
  -- `noise` checks the arguments and carries the shape. The image is lazy, and is never computed.
  local shape = check.call("output", core.functions.noise, width, height, channels, type)
  return setmetatable({ image = shape, zeroed = true }, Output)
end

---@param value any
---@return boolean
function output.is(value)
  return getmetatable(value) == Output
end

return output
