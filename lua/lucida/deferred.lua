-- Modules that are compiled and run only when they are first used, which keeps `require` quick.
-- Their text is read at once, because a host may afterwards take away `require`, `io`, its paths or
-- the files themselves. A module that is not a file of text beside this one is required at once.
local deferred = {}

local loaded, assert, rawget, globals = package.loaded, assert, rawget, _G
local compile = rawget(_G, "loadstring") or load
local folder = debug.getinfo(1, "S").source:match("^@(.*)lucida[/\\]deferred%.lua$")

local texts, modules = {}, {}

local function path_of(name)
  return folder .. name:gsub("%.", "/") .. ".lua"
end

local function read(name)
  local file = folder and not package.preload[name]
    and rawget(_G, "io") and io.open(path_of(name), "rb")
  local text = file and file:read("*a")
  if file then
    file:close()
  end
  return text and text:find("^%-%-") and text
end

-- Reads a module, and those that it requires.
local function gather(name)
  if texts[name] then
    return
  end
  local text = not loaded[name] and read(name)
  if not text then
    modules[name] = require(name)
    return
  end
  texts[name] = text
  local at = text:find('"lucida.', 1, true) -- far quicker than a pattern
  while at do
    local needed = text:match('^require[ (]"([%w_.]+)"', at - #"require ")
    if needed then
      gather(needed)
    end
    at = text:find('"lucida.', at + 1, true)
  end
end

-- Stands in for `require` in the modules that it runs.
local function run(name)
  if not (modules[name] or loaded[name]) then
    local text = "local require, rawget, _G = ...; " .. texts[name]
    loaded[name] = assert(compile(text, "@" .. path_of(name)))(run, rawget, globals)
  end
  modules[name], texts[name] = modules[name] or loaded[name], nil
  return modules[name]
end

---Stands in for the function that a module returns, or for the one that it has under `key`.
---@param name string
---@param key? string
---@return function
function deferred.call(name, key)
  gather(name)
  local action
  return function(...)
    action = action or key and run(name)[key] or run(name)
    return action(...)
  end
end

return deferred
