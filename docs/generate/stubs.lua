-- Makes lua/lucida/stubs.lua, which tells lua-language-server about the C module.
local functions = require "docs.generate.functions"

local OPENING = [[
---@meta lucida.core
-- Written by `make docs` from the descriptors in csrc/, for lua-language-server. It is never run.

---@class lucida.Functions
local lc = {}

---Images of one size, packed into one block of memory by `stack`.
---@class lucida.Tensor
---@field shape integer[] its four dimensions, outermost first
---@field type "u8"|"f16"|"f32"
---@field layout "nchw"|"nhwc"
---@field device string
---@field bytes fun(self: lucida.Tensor): string
---@field save fun(self: lucida.Tensor, path: string)
---@field pointer fun(self: lucida.Tensor): integer, integer
---@field dlpack fun(self: lucida.Tensor, options?: {stream: any}): integer
---@field free fun(self: lucida.Tensor)

---An immutable, lazy image.
---@class lucida.Image]]

local CLOSING = [[

---@class lucida.Core
---@field functions lucida.Functions
---@field methods table<string, function>
---@field [string] any what lucida's own Lua code builds on
local core = {}

return core
]]

-- Options follow the last argument given, so they may stand in an optional parameter's place.
local function type_of(param, options)
  return table.concat(functions.types(param), "|") .. (options and "|" .. options or "")
end

local function add_function(add, signature, owner, name)
  local first = owner == "Image:" and 2 or 1
  local options = signature.options[1] and "lucida.options." .. signature.name
  add("\n---%s", signature.doc)
  for i, param in ipairs(signature.params) do
    if param.accepts.rest then
      add("---@param ... %s %s", type_of(param, options), param.doc)
      options = nil
    elseif i >= first then
      add("---@param %s%s %s %s", param.name, param.optional and "?" or "",
        type_of(param, param.optional and options), param.doc)
    end
  end
  if options then
    add("---@param options? %s", options)
  end
  for _, result in ipairs(functions.results(signature)) do
    add("---@return %s", result)
  end
  add("function %s%s(%s) end", owner, name, functions.arguments(signature, first, "%s"))
end

---@return string
return function()
  local lines, all = { OPENING }, functions.all()
  local function add(format, ...)
    lines[#lines + 1] = format:format(...)
  end
  for _, field in ipairs(functions.fields) do
    add("---@field %s %s %s", field[1], field[2], field[3])
  end
  for _, signature in ipairs(all) do
    if signature.metamethod then
      local operand = signature.params[2] and "(" .. type_of(signature.params[2]) .. ")" or ""
      add("---@operator %s%s: lucida.Image", signature.metamethod:sub(3), operand)
    end
  end
  add("local Image = {}")
  for _, signature in ipairs(all) do
    if signature.options[1] then
      add("\n---@class lucida.options.%s", signature.name)
    end
    for _, option in ipairs(signature.options) do
      add("---@field %s? %s %s", option.name, type_of(option), option.doc)
    end
    for _, name in ipairs { signature.name, signature.alias } do
      add_function(add, signature, "lc.", name)
      if signature.is_method then
        add_function(add, signature, "Image:", name)
      end
    end
  end
  return table.concat(lines, "\n") .. "\n" .. CLOSING
end
