-- Chains written as text, for the specs that compile kernels without running them.
local lc = require "lucida"
local support = require "spec.support"

local chains = {}

-- A square matrix of whole numbers, or of `unit` times them.
local function matrix(size, unit)
  local rows = {}
  for y = 1, size do
    rows[y] = {}
    for x = 1, size do
      rows[y][x] = (x * y % 7 - 2) * (unit or 1)
    end
  end
  return rows
end

-- The passes of a Lua expression, in which `a`, `b` and `c` are stored square images of a layout
-- such as "u8x3", `ramp` is a table for `lut`, and `matrix` is the function above.
function chains.passes(code, layout, side)
  local type, channels = layout:match("^(%w+)x(%d)$")
  local function stored()
    return lc.noise(side, side, tonumber(channels), type):compute()
  end
  local ramp = {}
  for i = 1, 256 do
    ramp[i] = i
  end
  local source = "local lc, a, b, c, ramp, matrix = ...; return " .. code
  local images = support.compile(source)(lc, stored(), stored(), stored(), ramp, matrix)
  return lc.explain(images).passes
end

return chains
