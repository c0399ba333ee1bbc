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

---All that is needed to compile a kernel for any card.
---@class lucida.KernelDefinition
---@field name string
---@field source string as the user gave it
---@field program string what NVRTC is given: the prelude, the macros and the source
---@field fmad boolean

---Compiles a kernel, or finds it in the disk cache. On a real card, its registers and shared
---memory are as the driver reports them; for a profile, as the compiler does.
---@param who string
---@param definition lucida.KernelDefinition
---@param card lucida.Card
---@return lucida.Build
return function(who, definition, card)
  local ok, binary = pcall(core.compile_kernel, definition.program, definition.name, card.arch,
    prelude.HEADERS, definition.fmad, card.driver_major)
  if not ok then
    check.fail(who, "%s",
      source.error_message(tostring(binary), definition.source, definition.name))
  elseif not card.id and binary.code:find("^//") then -- PTX, and not machine code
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
    signature = signature.show(definition.name, parameters),
  }
end
