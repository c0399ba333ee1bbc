-- Finds the pictures that the arguments of `lucida run` stand for.
local core = require "lucida.core"
local paths = require "lucida.batch.paths"
local status = require "lucida.cli.status"
local words = require "lucida.cli.words"

---@class lucida.RunItem: lucida.PlannedFile
---@field folder string its folder, relative to the folder that was given: "" or "a/b/"
---@field found? boolean it was found in a folder, not named
---@field gives_way? boolean it is left out if its output would clash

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

-- Phones and sites keep these beside a JPEG of the same name.
local GIVES_WAY = { heic = true, heif = true, hif = true, avif = true }

-- Without libheif those are not pictures, which is said once.
local reads_heif
local function can_read_heif()
  if reads_heif == nil then
    local failure
    reads_heif, failure = pcall(core.find_heif)
    if not reads_heif then
      status.complain("warning: HEIC and AVIF files in folders are left out: "
        .. tostring(failure):gsub("^find_heif: ", ""))
    end
  end
  return reads_heif
end

local function extension_of(path)
  return (path:match("^.*%.(%w+)$") or ""):lower()
end

-- The entries of a folder that are not hidden, in order and surveyed; or nil and a message.
local function list(root, below)
  local listed, names = pcall(core.list_folder, root .. below)
  if not listed then
    return nil, (tostring(names):gsub("^list_folder: ", ""))
  end
  table.sort(names)
  local entries = {}
  for _, name in ipairs(names) do
    if name:sub(1, 1) ~= "." then
      entries[#entries + 1] = { path = root .. below .. name, folder = below, found = true }
    end
  end
  paths.survey(entries)
  return entries
end

-- Adds the pictures of the folder `root .. below` to `found`, and its .npy files to `arrays`.
-- `excluded` is the set of canonical paths not to enter: the output folders, and the folders above
-- this one, so that a link cannot make a loop.
local function walk(found, arrays, root, below, excluded, recursive)
  local entries, failure = list(root, below)
  found.folder_errors[#found.folder_errors + 1] = failure
  for _, entry in ipairs(entries or {}) do
    local kind, extension = entry.kind, extension_of(entry.path)
    entry.gives_way = kind ~= "folder" and GIVES_WAY[extension] and can_read_heif()
    if kind ~= "folder" and kind ~= "other" and (PICTURE[extension] or entry.gives_way) then
      table.insert(found.items, entry)
    elseif kind ~= "folder" and kind ~= "other" and extension == "npy" then
      table.insert(arrays, entry)
    elseif kind ~= "folder" then
      found.others = found.others + 1
    elseif recursive and not excluded[entry.place] then
      excluded[entry.place] = true
      walk(found, arrays, root, entry.path:sub(#root + 1) .. "/", excluded, recursive)
      excluded[entry.place] = nil
    end
  end
end

-- Beside pictures, arrays are usually their labels or features. So they are taken only from a
-- folder that has nothing else to take.
local function add_folder(found, root, excluded, recursive)
  local before, arrays = #found.items, {}
  walk(found, arrays, root, "", excluded, recursive)
  if #found.items > before then
    found.others = found.others + #arrays
    return
  end
  for i, entry in ipairs(arrays) do
    found.items[before + i] = entry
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

-- Adds the lines of the file `source` to `named`, without any byte order mark. Spaces at the end of
-- a line are kept only if a file of that exact name exists.
local function add_listed(named, source)
  local bytes = status.as_usage(inputs.read, source)
  if bytes:find("\0", 1, true) then
    status.misused(source .. " is not a list of paths, one a line: if it is UTF-16, save it as "
      .. "UTF-8")
  end
  for line in bytes:gmatch("[^\r\n]+") do
    local path = line:gsub("^\239\187\191", "")
    if path:find("[ \t]$") and not core.path_kind(path) then
      path = path:match("^.*[^ \t]") or ""
    end
    named[#named + 1] = path == "-" and "./-" or path ~= "" and path or nil
  end
end

local function surveyed(named)
  local entries = {}
  for i, path in ipairs(named) do
    entries[i] = { path = words.input(path), folder = "" }
  end
  paths.survey(entries)
  for i, path in ipairs(named) do
    entries[i].path = path
  end
  return entries
end

---Gathers the paths, and replaces each folder among them by its pictures. The items are surveyed.
---@param named string[] the lists' paths are appended to it
---@param lists string[] files of more paths, one a line
---@param recursive? boolean
---@param output_folders string[] are not entered, unless they are among `named`
---@return lucida.RunInputs
function inputs.find(named, lists, recursive, output_folders)
  for _, source in ipairs(lists) do
    add_listed(named, source)
  end
  local found, outputs = { items = {}, folder_errors = {}, others = 0 }, {}
  for _, folder in ipairs(output_folders) do
    outputs[#outputs + 1] = core.real_path(folder)
  end
  for _, entry in ipairs(surveyed(named)) do
    if entry.path ~= "-" and entry.kind == "folder" then
      local excluded = { [entry.place] = true }
      for _, place in ipairs(outputs) do
        excluded[place] = true
      end
      add_folder(found, entry.path:gsub("/*$", "/", 1), excluded, recursive)
    else
      table.insert(found.items, entry)
    end
  end
  return found
end

return inputs
