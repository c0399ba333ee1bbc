-- Plain data as JSON, on one line and with sorted keys. An empty table is a list.
local function quoted(s)
  return '"' .. s:gsub('[%c"\\]', function(c)
    return ("\\u%04x"):format(c:byte())
  end) .. '"'
end

---@param value table|string|number|boolean numbers are finite
---@return string
local function encode(value)
  if type(value) == "string" then
    return quoted(value)
  elseif type(value) == "number" then
    return (("%.16g"):format(value):gsub(",", "."))
  elseif type(value) ~= "table" then
    return tostring(value)
  end
  local parts = {}
  if value[1] ~= nil or next(value) == nil then
    for i, item in ipairs(value) do
      parts[i] = encode(item)
    end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, item in pairs(value) do
    parts[#parts + 1] = quoted(key) .. ":" .. encode(item)
  end
  table.sort(parts)
  return "{" .. table.concat(parts, ",") .. "}"
end

return encode
