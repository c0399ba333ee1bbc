-- A user's kernel, compiled for one card.
local check = require "lucida.check"
local core = require "lucida.core"
local jobs = require "lucida.launch.job"
local prelude = require "lucida.kernel.prelude"
local ptx = require "lucida.kernel.ptx"
local signature = require "lucida.kernel.signature"
local source = require "lucida.kernel.source"

---@class lucida.Build
---@field card lucida.Card
---@field code string for the C module to load
---@field facts lucida.CodeFacts
---@field parameters lucida.Parameter[]
---@field signature string

---@class lucida.Recipe
---@field name string
---@field source string the user's
---@field program string
---@field fmad boolean

---Compiles a kernel, or finds it in the disk cache. For a real card, the figures are the driver's.
---@param who string
---@param recipe lucida.Recipe
---@param card lucida.Card
---@return lucida.Build
return function(who, recipe, card)
  local ok, binary = pcall(core.compile_kernel, recipe.program, recipe.name, card.arch,
    prelude.HEADERS, recipe.fmad, card.driver_major)
  if not ok then
    check.fail(who, "%s", source.complaint(tostring(binary), recipe.source, recipe.name))
  elseif not card.id and binary.code:find("^//") then
    check.fail(who, "this NVRTC is older than the %s: install a newer one", card.name)
  end
  local figures = card.id and check.call(who, core.load_kernel, card.id, binary.code)
    or { registers = binary.registers, shared = binary.shared }
  local parameters = signature.read(binary.code)
  return {
    card = card,
    code = binary.code,
    facts = jobs.with(ptx.facts(binary.ptx, binary.symbol), figures),
    parameters = parameters,
    signature = signature.show(recipe.name, parameters),
  }
end
