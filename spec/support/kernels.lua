-- The kernels in the folder kernels/, for specs that must reach them all.
local support = require "spec.support"

local kernels = {}

-- No plan that `explain` shows has these: they run as soon as they are called, fill a table, or
-- serve `lc.stack`.
kernels.unplanned = {
  "lucida_equalizer", "lucida_fill", "lucida_group", "lucida_histogram", "lucida_pack",
  "lucida_stats", "lucida_forest", "lucida_totals", "lucida_trim",
}

-- The names of the other kernels that are not keys of `reached`, in order, with spaces between.
function kernels.missing_from(reached)
  local text, missing, count = support.shell("cat kernels/*/*.cuh"), {}, 0
  local unplanned = (" %s "):format(table.concat(kernels.unplanned, " "))
  for name in text:gmatch("__global__[^;{]-%s(lucida_[%w_]+)%(") do
    count = count + 1
    if not (reached[name] or unplanned:find(" " .. name .. " ")) then
      missing[#missing + 1] = name
    end
  end
  assert(count > 0, "no kernels were found")
  table.sort(missing)
  return table.concat(missing, " ")
end

return kernels
