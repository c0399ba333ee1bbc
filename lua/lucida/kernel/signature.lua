-- A kernel's parameters, read from the description that prelude.lua makes the compiler put in the
-- binary.
local signature = {}

---@class lucida.Parameter
---@field type string as the compiler spells it
---@field access "="|"r"|"w" by value, a pointer to const, or another pointer
---@field kind string of the value, or of what is pointed to: "i" (signed), "u" (unsigned), "f"
---(floating), "b" (bool), "s" (struct), "v" (void), "*" (pointer) or "&" (reference)
---@field size integer of that value or target, in bytes

-- The bytes that hold the description. A cubin has them as they are. PTX, which is what a card
-- newer than NVRTC gets, has them as a list of decimal numbers.
local function data_of(code)
  local list = code:find("^//") and code:match("lucida_parameters%[%d+%] = {([^}]*)}")
  return list and list:gsub("(%d+),? *", function(byte)
    return string.char(tonumber(byte) --[[@as integer]])
  end) or code
end

---@param code string a cubin, or PTX
---@return lucida.Parameter[]
function signature.read(code)
  local data = data_of(code) .. "\0"
  local _, from = data:find("lucida parameters\n", 1, true)
  local parameters = {}
  for line in data:sub(from + 1, data:find("\0", from, true)):gmatch("([^\n]+)\n") do
    local access, kind, size, spelling = line:match("^(.)(.)(%d+) .-T = (.*)%]$")
    parameters[#parameters + 1] = {
      type = spelling:gsub("([%w>])%*", "%1 *"):gsub("__nv_bool", "bool"),
      access = access, kind = kind, size = tonumber(size),
    }
  end
  return parameters
end

---"grey(const uchar4 *, unsigned char *, int)".
---@param name string
---@param parameters lucida.Parameter[]
---@return string
function signature.show(name, parameters)
  local types = {}
  for i, parameter in ipairs(parameters) do
    types[i] = parameter.type
  end
  return ("%s(%s)"):format(name, table.concat(types, ", "))
end

return signature
