-- The kernels in the folder kernels/, for specs that must reach them all.
local support = require "spec.support"

local kernels = {}

-- These run as soon as they are called, so no plan that `explain` shows has them.
local NEVER_EXPLAINED = { lucida_stats = true, lucida_histogram = true }

-- The names of the kernels that are not keys of `reached`, in order, with spaces between.
function kernels.missing_from(reached)
  local text, missing, count = support.shell("cat kernels/*/*.cuh"), {}, 0
  for name in text:gmatch("__global__[^;{]-%s(lucida_[%w_]+)%(") do
    count = count + 1
    missing[#missing + 1] = not (reached[name] or NEVER_EXPLAINED[name]) and name or nil
  end
  assert(count > 0, "no kernels were found")
  table.sort(missing)
  return table.concat(missing, " ")
end

return kernels
