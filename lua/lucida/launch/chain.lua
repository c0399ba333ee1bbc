-- Applies the launch model to lucida's own kernels: the passes that compute a lazy image.
local check = require "lucida.check"
local core = require "lucida.core"
local model = require "lucida.launch.model"

local chain = {}

---The passes of a lazy image under a launch. Raises if it is not lazy, or the launch is illegal.
---@param who string
---@param image lucida.Image
---@param launch? lucida.Launch
---@return lucida.Pass[]
function chain.passes(who, image, launch)
  local passes = check.call(who, core.functions.explain, image, launch).passes
  if #passes == 0 then
    check.fail(who, "the image is already computed, so there is nothing to time: %s a chain "
      .. "before its pixels are read", who)
  end
  return passes
end

local function heaviest(passes)
  local found = passes[1]
  for _, pass in ipairs(passes) do
    found = pass.bytes > found.bytes and pass or found
  end
  return found
end

---The findings for the pass that moves the most bytes.
---@param who string
---@param passes lucida.Pass[]
---@param card lucida.Card a real card, not a profile
---@return lucida.Finding[]
function chain.findings(who, passes, card)
  local pass = heaviest(passes)
  local grid, block = pass.launch.grid, pass.launch.block
  local resources = check.call(who, core.resources, pass.source, pass.kernel, card.arch)
  local flat = block[2] * block[3] == 1
  local threads = 1.0 * grid[1] * grid[2] * grid[3] * block[1]
  return model.explain(who, {
    grid = grid, block = block, shared = pass.launch.shared + resources.shared,
    registers = resources.registers > 0 and resources.registers or nil,
    width = pass.width, height = pass.height, element_bytes = math.max(pass.element_bytes, 1),
    flat = flat, loops = not flat or threads < 1.0 * pass.width * pass.height, gpu = card.id,
  }).findings
end

return chain
