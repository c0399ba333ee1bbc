-- Finds the pictures that the arguments of `lucida run` stand for.
local core = require "lucida.core"
local status = require "lucida.cli.status"

---@class lucida.RunItem
---@field path string
---@field folder string its folder, relative to the folder that was given: "" or "a/b/"
---@field found? boolean it was found in a folder, not named
---@field output? string

---@class lucida.RunInputs
---@field items lucida.RunItem[]
---@field folder_errors string[] a message for each folder that could not be read
---@field others integer how many files in folders were not pictures

local inputs = {}

local PICTURE = {}
for extension in ("png jpg jpeg jpe jfif webp tif tiff bmp tga pnm pbm pgm ppm pam hdr gif")
  :gmatch("%S+") do
  PICTURE[extension] = true
end

local function is_picture(name)
  return PICTURE[name:lower():match("%.(%w+)$")]
end

-- Adds the pictures of the folder `root .. below` to `found`. `excluded` is the set of real paths
-- not to enter: the output folder, and the folders above this one, so that a link cannot make a
-- loop.
local function walk(found, root, below, excluded, recursive)
  local listed, names = pcall(core.list_folder, root .. below)
  if not listed then
    table.insert(found.folder_errors, (tostring(names):gsub("^list_folder: ", "")))
    return
  end
  table.sort(names)
  for _, name in ipairs(names) do
    if name:sub(1, 1) ~= "." then
      local path = root .. below .. name
      local kind = core.path_kind(path)
      local place = kind == "folder" and recursive and core.real_path(path)
      if kind ~= "folder" and kind ~= "other" and is_picture(name) then
        table.insert(found.items, { path = path, folder = below, found = true })
      elseif kind ~= "folder" then
        found.others = found.others + 1
      elseif place and not excluded[place] then
        excluded[place] = true
        walk(found, root, below .. name .. "/", excluded, recursive)
        excluded[place] = nil
      end
    end
  end
end

---All the bytes of a file, or of standard input for "-".
---@param path string
---@return string
function inputs.read(path)
  ---@type file*?, string?
  local file, failure = io.stdin, nil
  if path ~= "-" then
    file, failure = io.open(path, "rb")
  end
  if not file then
    error("cannot read " .. failure, 0)
  end
  local bytes, cause = file:read("*a")
  file:close()
  return bytes or error(("cannot read %s: %s"):format(path, cause), 0)
end

-- Adds the lines of the file `list` to `paths`, without any byte order mark. Spaces at the end of a
-- line are kept only if a file of that exact name exists.
local function add_listed(paths, list)
  local bytes = status.as_usage(inputs.read, list)
  if bytes:find("\0", 1, true) then
    status.misused(list .. " is not a list of paths, one a line: if it is UTF-16, save it as UTF-8")
  end
  for line in bytes:gmatch("[^\r\n]+") do
    local path = line:gsub("^\239\187\191", "")
    if path:find("[ \t]$") and not core.path_kind(path) then
      path = path:match("^.*[^ \t]") or ""
    end
    paths[#paths + 1] = path == "-" and "./-" or path ~= "" and path or nil
  end
end

---Gathers the paths, and replaces each folder among them by its pictures.
---@param paths string[] the lists' paths are appended to it
---@param lists string[] files of more paths, one a line
---@param recursive? boolean
---@param output_folder string is not entered, unless it is one of `paths`
---@return lucida.RunInputs
function inputs.find(paths, lists, recursive, output_folder)
  for _, list in ipairs(lists) do
    add_listed(paths, list)
  end
  local found = { items = {}, folder_errors = {}, others = 0 }
  local outputs = core.real_path(output_folder)
  for _, path in ipairs(paths) do
    if path ~= "-" and core.path_kind(path) == "folder" then
      local place = core.real_path(path) or path
      local excluded = { [place] = true, [outputs or place] = true }
      walk(found, path:gsub("/*$", "/", 1), "", excluded, recursive)
    else
      table.insert(found.items, { path = path, folder = "" })
    end
  end
  return found
end

return inputs
