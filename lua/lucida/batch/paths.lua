-- Works out each output path of a batch, and refuses a batch in which one file would overwrite
-- another's input or output.
local check = require "lucida.check"
local core = require "lucida.core"

local paths = {}

local MAX_LINKS = 40

---A path's folder, with its last slash ("" if it names none), and the rest.
---@param path string
---@return string folder
---@return string leaf
function paths.split(path)
  local folder = path:match("^.*/") or ""
  return folder, path:sub(#folder + 1)
end

-- Returns the canonical form of a path, which need not exist yet: absolute, with no links or dots.
-- Then come the results of core.file_identity for it. `folders` caches the folders' canonical
-- forms, so that most files cost one system call. `links` counts the links followed so far.
local function canonical(path, folders, links)
  local folder, leaf = paths.split(path)
  if not folders[folder] then
    local real = core.real_path(folder .. ".")
      or (folder:find("[^/]") and canonical(folder:match("^(.*[^/])"), folders, links) or ".")
    folders[folder] = real:gsub("/?$", "/", 1)
  end
  local parent = folders[folder]
  if leaf == "." or leaf == ".." then
    return leaf == "." and parent or paths.split(parent:sub(1, -2))
  end
  local kind, detail = core.file_identity(parent .. leaf)
  if kind == "link" and links < MAX_LINKS then
    return canonical(detail:find("^/") and detail or parent .. detail, folders, links + 1)
  end
  return parent .. leaf, kind, detail
end

local function check_path(name, path)
  if check.type("batch", name, path, "string") == "" or path:find("\0", 1, true) then
    check.fail("batch", "%s must be a file's path, not %s", name, check.show(path))
  end
  return path
end

local function output_of(output, path, index)
  if type(output) == "function" then
    return check_path("what output returns", output(path, index))
  end
  local _, leaf = paths.split(path)
  local name = leaf:match("^(.+)%.[^.]*$") or leaf
  return (check_path("output", output):gsub("{name}", { ["{name}"] = name }))
end

-- Returns the files; the list of files for each canonical path; and the input path for each file
-- identity, by which hard links are recognised.
local function list_inputs(inputs, folders)
  local files, by_place, by_identity, count = {}, {}, {}, 0
  for _ in pairs(inputs) do
    count = count + 1
  end
  for index = 1, count do
    local path = check_path(("paths[%d]"):format(index), inputs[index])
    local place, kind, identity = canonical(path, folders, 0)
    files[index] = { path = path }
    by_place[place] = by_place[place] or {}
    table.insert(by_place[place], files[index])
    if kind == "file" and identity then
      by_identity[identity] = path
    end
  end
  return files, by_place, by_identity
end

---@class lucida.BatchFile
---@field path string
---@field output string
---@field exists boolean whether the output exists already
---@field failure? string

---The input and output of each file, in order. Raises if an output would destroy something.
---@param inputs string[]
---@param output string|fun(path: string, index: integer): string
---@param overwrite? boolean
---@return lucida.BatchFile[]
function paths.plan(inputs, output, overwrite)
  local folders, writers = {}, {}
  local files, readers, originals = list_inputs(inputs, folders)
  for index, file in ipairs(files) do
    file.output = output_of(output, file.path, index)
    check.call("batch", core.check_format, file.output)
    local place, kind, identity = canonical(file.output, folders, 0)
    if writers[place] then
      check.fail("batch", "'%s' and '%s' would both be written to '%s': give each an output of "
        .. "its own", writers[place], file.path, file.output)
    end
    for _, reader in ipairs(readers[place] or {}) do
      if reader ~= file then -- it might be read before or after being replaced
        check.fail("batch", "'%s' would be written to '%s', which is another input: choose "
          .. "another output", file.path, file.output)
      end
    end
    if originals[identity] and not overwrite then
      check.fail("batch", "the output '%s' is the input '%s': choose another output, or ask to "
        .. "overwrite", file.output, originals[identity])
    end
    writers[place], file.exists = file.path, kind == "file"
  end
  return files
end

return paths
