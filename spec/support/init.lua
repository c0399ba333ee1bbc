-- What many specs need: the devices to run on, files, child processes and expected errors.
local lc = require "lucida"
local lfs = require "lfs"

local support = {}

-- The folder of real images, or nil.
support.corpus = os.getenv("LUCIDA_CORPUS") or "../shared/corpus"
if not lfs.attributes(support.corpus .. "/expected.tsv") then
  support.corpus = nil
end

-- Like busted's `it`, for a spec that reads the corpus: it is pending if there is none.
function support.with_corpus(name, body)
  local busted = require "busted"
  if not support.corpus then
    return busted.pending(name .. " (needs the corpus of test images: set LUCIDA_CORPUS)")
  end
  busted.it(name, body)
end

-- The first card's id, or nil. Under spec/standin/run it is the stand-in's.
support.gpu = (lc.devices()[2] or {}).id

-- Runs `body` with `device` current.
function support.using(device, body)
  local before = lc.device()
  lc.use(device)
  local ok, failure = xpcall(body, function(message)
    return type(message) == "string" and debug.traceback(message, 2) or message
  end)
  lc.use(before)
  if not ok then
    error(failure, 0)
  end
end

-- Like busted's `it`, for a spec that needs a GPU: it runs with the card current, or is pending.
function support.on_gpu(name, body)
  local busted = require "busted"
  if not support.gpu then
    return busted.pending(name .. " (needs a GPU)")
  end
  busted.it(name, function()
    support.using(support.gpu, function()
      body(support.gpu)
    end)
  end)
end

-- Like busted's `it`, once on the CPU and once on the GPU. `body` is given the device's id.
function support.on_each_device(name, body)
  require("busted").it(name .. " on cpu", function()
    support.using("cpu", function()
      body("cpu")
    end)
  end)
  support.on_gpu(name .. " on cuda", body)
end

-- Asserts that `action` raises, with each of the given texts in its message. Returns the message.
function support.fails(action, ...)
  local assert = require "luassert"
  local ok, message = pcall(action)
  assert(not ok, "expected an error")
  for _, part in ipairs { ... } do
    assert(tostring(message):find(part, 1, true), ("%q is not in: %s"):format(part, message))
  end
  return message
end

-- The bytes of pixels that are live, with no garbage among them. What a finaliser lets go of takes
-- a second collection.
function support.live_bytes()
  collectgarbage()
  collectgarbage()
  return require("lucida").counters().bytes_live
end

-- Lua source as a function.
function support.compile(source)
  return assert((rawget(_G, "loadstring") or load)(source))
end

function support.read(path)
  local file = assert(io.open(path, "rb"))
  local bytes = file:read("*a")
  file:close()
  return bytes
end

function support.write(path, bytes)
  local file = assert(io.open(path, "wb"))
  assert(file:write(bytes))
  assert(file:close())
end

function support.quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

-- Runs a shell command; returns its output, standard error included, and its exit status.
function support.shell(command)
  local pipe = assert(io.popen("{ " .. command .. "\n} 2>&1; echo \"/$?\""))
  local output, status = pipe:read("*a"):match("^(.*)/(%d+)\n$")
  pipe:close()
  return output, tonumber(status)
end

local scratch
local folders = 0

-- A new, empty folder. All are removed when the specs end.
function support.tmpdir()
  if not scratch then
    scratch = support.shell("mktemp -d"):match("[^\n]+")
    -- The shell waits for this pipe to close, which it does however the process ends.
    debug.getregistry()[scratch] = io.popen("cat >/dev/null; rm -rf " .. scratch, "w")
  end
  folders = folders + 1
  local path = scratch .. "/" .. folders
  assert(lfs.mkdir(path))
  return path
end

-- The interpreter that runs the specs.
support.lua = os.getenv("LUA") or lfs.symlinkattributes("/proc/self/exe", "target")

-- Runs a script, in which `lc` is lucida, in a process of its own with these environment variables.
-- Returns as support.shell does.
function support.child(script, environment)
  local path = support.tmpdir() .. "/script.lua"
  support.write(path, 'local lc = require "lucida"; ' .. script)
  local words = { "env" }
  for name, value in pairs(environment or {}) do
    words[#words + 1] = support.quote(name .. "=" .. value)
  end
  return support.shell(("%s %s %s"):format(table.concat(words, " "), support.lua, path))
end

-- A seeded source (Park and Miller's) of whole numbers from low to high, alike in every Lua.
function support.random(seed)
  local state = seed % 2147483646 + 1
  return function(low, high)
    state = state * 48271 % 2147483647
    return low + state % (high - low + 1)
  end
end

-- Like `fails`, for decoding these bytes.
function support.fails_to_decode(bytes, ...)
  support.fails(function()
    require("lucida").decode(bytes)
  end, ...)
end

return support
