-- Makes docs/reference.md.
local functions = require "docs.generate.functions"

local OPENING = [[
# Reference

<!-- Written by `make docs` from the descriptors in csrc/. Edit those. -->

`lc` is `require "lucida"`. Every method is a function too: `image:darken(0.6)` is
`lc.darken(image, 0.6)`. Arguments in brackets may be left out. Options go in a table after the last
argument given. A function returns one image unless its entry says otherwise.

[Pipelines](pipelines.md) has the rules that all operations share. The functions that are written in
Lua, such as `lc.launch`, are in [Launches](launches.md). For completion and type checks in an
editor, add `lua/`, or the installed `share/lua/5.x`, to lua-language-server's `workspace.library`.
]]

local function cell(text)
  return (text:gsub("|", "\\|"))
end

local function plain(type_text)
  return (type_text:gsub("lucida%.Image", "image"))
end

local function takes(param)
  local text = plain(table.concat(functions.types(param), ", "))
  if param.min and param.min > -2 ^ 31 then
    local range = param.max >= 2 ^ 31 - 1 and "%s (from %.10g)" or "%s (%.10g to %.10g)"
    return range:format(text, param.min, param.max)
  end
  return param.accepts.positive and text .. " (above 0)" or text
end

local function add_entry(add, signature)
  local first = signature.params[1]
  local on_image = signature.is_method and first.name == "image"
  local arguments = functions.arguments(signature, on_image and 2 or 1, "[%s]")
  add("\n### %s\n", signature.name)
  add("`%s%s(%s)`%s%s%s\n", on_image and "image:" or "lc.", signature.name, arguments,
    signature.returns == "lucida.Image" and ""
      or signature.returns == "" and " returns nothing"
      or " returns `" .. plain(signature.returns):gsub("image (%a)", "%1") .. "`",
    signature.alias and "; also spelt `" .. signature.alias .. "`" or "",
    signature.metamethod and ", or `" .. functions.operators[signature.metamethod] .. "`" or "")
  add("%s", signature.doc)
  if #signature.params + #signature.options > (on_image and 1 or 0) then
    add("\n| Argument | Takes | Meaning |\n| --- | --- | --- |")
  end
  for i, param in ipairs(signature.params) do
    if i > 1 or not on_image then
      add("| `%s` | %s | %s |", param.name, cell(takes(param)), cell(param.doc))
    end
  end
  for _, option in ipairs(signature.options) do
    add("| `%s=` | %s | %s |", option.name, cell(takes(option)), cell(option.doc))
  end
end

local function grouped()
  local groups = {}
  for _, signature in ipairs(functions.all()) do
    local title = signature.group
    if not groups[title] then
      groups[title] = { title = title }
      groups[#groups + 1] = groups[title]
    end
    table.insert(groups[title], signature)
  end
  return groups
end

---@return string
return function()
  local lines, groups = { OPENING }, grouped()
  local function add(format, ...)
    lines[#lines + 1] = format:format(...)
  end
  add("| Group | Functions |\n| --- | --- |")
  for _, group in ipairs(groups) do
    local links = {}
    for i, signature in ipairs(group) do
      links[i] = ("[%s](#%s)"):format(signature.name, signature.name)
    end
    add("| %s | %s |", group.title, table.concat(links, " "))
  end
  add("\n## An image's fields\n\n| Field | Type | Meaning |\n| --- | --- | --- |")
  for _, field in ipairs(functions.fields) do
    add("| `%s` | %s | %s |", field[1], field[2]:gsub("|", ", "), field[3])
  end
  for _, group in ipairs(groups) do
    add("\n## %s", group.title)
    for _, signature in ipairs(group) do
      add_entry(add, signature)
    end
  end
  return table.concat(lines, "\n") .. "\n"
end
