-- Raises unless the stand-in, if it is there, holds nothing and was never misused.
local standin = require "spec.standin.control"

local held = { "allocations", "pinned", "modules", "streams", "events", "programs", "retains",
  "pushes", "misuses" }

return function()
  local counts = standin and standin.counts() or {}
  for _, name in ipairs(held) do
    assert((counts[name] or 0) == 0, ("the driver counts %s %s"):format(counts[name] or 0, name))
  end
end
