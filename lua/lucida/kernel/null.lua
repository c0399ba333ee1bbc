-- `lc.null`.
local check = require "lucida.check"

---The argument for a pointer that points to nothing.
---@class lucida.Null
local null = setmetatable({}, {
  __tostring = function() return "lc.null" end,
  __newindex = function() check.fail("null", "lc.null cannot be changed") end,
})

return null
