-- Chooses each input's output path for `lucida run`, and refuses paths that would overwrite a
-- picture.
local check = require "lucida.check"
local core = require "lucida.core"
local paths = require "lucida.batch.paths"
local status = require "lucida.cli.status"
local words = require "lucida.cli.words"

local outputs = {}

local SPELLINGS = { jpg = "jpeg", tif = "tiff" }

-- "a/b.c.png" gives "b.c" and "png".
local function split(path)
  local name = path:match("[^/]*$")
  local stem, extension = name:match("^(.+)%.([^.]*)$")
  return stem or name, extension
end

local function same_format(a, b)
  return (SPELLINGS[a:lower()] or a:lower()) == (SPELLINGS[b:lower()] or b:lower())
end

-- Why the format cannot be written, or nil.
local function unwritable(format)
  local ok, failure = pcall(core.check_format, "." .. format)
  return not ok and tostring(failure):gsub("^check_format: .-: ", "") or nil
end

---@class lucida.RunTarget
---@field folder string where the inputs' folder structure is recreated: "" or "out/"
---@field rest? string the path from there, perhaps with {name}; nil keeps the input's name
---@field format? string

---Reads the -o and --format options.
---@param output string a file, a template, a folder or "-"
---@param format? string
---@return lucida.RunTarget
function outputs.target(output, format)
  local extension = output:match("%.([^./]*)$")
  local first_name = output:find("{name}", 1, true)
  local target = { folder = "", rest = output, format = format or extension }
  if output == "-" then
    if not format then
      status.misused("standard output has no extension to tell the format by: add --format png")
    end
  elseif not first_name and (output:find("/$") or core.path_kind(output) == "folder") then
    target = { folder = output:gsub("/*$", "/", 1), format = format }
  elseif not extension then
    status.misused(("-o %s has no extension: add one, as in .png, or end a folder with /")
      :format(check.show(output)))
  elseif format and not same_format(format, extension) then
    status.misused(("--format %s is the output's, but -o ends in .%s"):format(format, extension))
  elseif first_name then
    target.folder = output:sub(1, first_name):match("^.*/") or ""
    target.rest = output:sub(#target.folder + 1)
  end
  local failure = target.format and unwritable(target.format)
  if failure then
    status.misused(failure)
  end
  return target
end

local function output_of(item, target)
  local stem, extension = split(item.path == "-" and "stdin" or item.path)
  if not target.rest then
    extension = target.format or (extension and not unwritable(extension) and extension) or "png"
    return target.folder .. item.folder .. stem .. "." .. extension
  end
  local rest, names = target.rest:gsub("{name}", { ["{name}"] = stem })
  return target.folder .. (names > 0 and item.folder or "") .. rest
end

local function real(path)
  return core.real_path(path) or path
end

-- Sets each item's output, and drops an item that has the same input and output as an earlier one.
local function without_repeats(items, target)
  local kept, seen = {}, {}
  for _, item in ipairs(items) do
    item.output = output_of(item, target)
    local key = real(item.path) .. "\0" .. item.output
    kept[#kept + 1] = not seen[key] and item or nil
    seen[key] = true
  end
  return kept
end

-- Drops the pictures found in folders that are another item's output. Outputs may be written beside
-- their inputs, where a resumed run or another shard would take them for inputs.
local function without_earlier_outputs(items)
  local made, kept, sources = {}, {}, {}
  for i, item in ipairs(items) do
    local result = real(item.output)
    sources[i] = real(item.path)
    made[result] = made[result] or result ~= sources[i]
  end
  for i, item in ipairs(items) do
    kept[#kept + 1] = not (item.found and made[sources[i]]) and item or nil
  end
  return kept
end

-- lc.batch makes the same check, but sees only this process's shard. This covers all the items.
local function refuse_clashes(items, overwrite)
  local sources = {}
  for i, item in ipairs(items) do
    sources[i] = words.input(item.path)
  end
  local ok, failure = pcall(paths.plan, sources, function(_, i) return items[i].output end,
    overwrite)
  if not ok then
    status.misused((tostring(failure):gsub("^.-batch: ", "")
      :gsub("ask to overwrite$", "allow it with --overwrite")
      :gsub("another input: choose another output$", "%0, or resume with --skip-existing")))
  end
end

---Gives the items to work on, each with its `output`.
---@param items lucida.RunItem[] all of them, not one shard's
---@param target lucida.RunTarget
---@param options {skip_existing: boolean?, overwrite: boolean?}
---@return lucida.RunItem[]
function outputs.assign(items, target, options)
  items = without_repeats(items, target)
  if items[2] and target.rest and not target.rest:find("{name}", 1, true) then
    status.misused(("'%s' and '%s' would both be written to '%s': give -o a folder, or a name "
      .. "with {name}"):format(items[1].path, items[2].path, target.rest))
  end
  if options.skip_existing then
    items = without_earlier_outputs(items)
  end
  if target.rest ~= "-" then
    refuse_clashes(items, options.overwrite)
  end
  return items
end

return outputs
