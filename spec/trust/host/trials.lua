-- Runs in the host program: breaks a script at each place in turn, each time in a new Lua state.
local assert_driver_idle = require("spec.trust.host.driver")
local standin = require "spec.standin.control"

local host = rawget(_G, "host")
local trials = {}

-- With compiled traces about, the unwinder calls malloc under its lock, and our malloc unwinds.
if package.loaded.jit then
  package.loaded.jit.off()
end

local function hex(text)
  return (text:gsub(".", function(byte)
    return ("%02x"):format(byte:byte())
  end))
end

local function break_driver(nth, code, attempt)
  local before = standin.counts().failures
  standin.fail(nth, code) -- it stays armed while the state closes
  local ok, result = pcall(attempt)
  return standin.counts().failures - before, ok, result
end

-- One trial, inside its own state. Returns the number of failures, a space, and the result.
function trials.one(name, folder, kind, nth, how)
  local script = require("spec.trust.host.scripts")[name]
  local function attempt()
    return script(require("lucida.core").functions, folder)
  end
  local failures, ok, result
  if kind == "driver" then
    failures, ok, result = break_driver(nth, how, attempt)
  else
    failures, ok, result = host.starve(kind, nth, how, attempt)
  end
  assert(ok or failures > 0, result)
  assert(ok or result:find(kind == "driver" and "%a: .*%a" or "memory"), result)
  if failures > 0 then
    package.loaded["lucida.core"] = nil -- Lua 5.1 remembers a require that failed
    local again = attempt()
    assert(not ok or again == result, "the failure changed the result")
    collectgarbage()
    collectgarbage()
    assert(require("lucida.core").functions.counters().bytes_live == 0, "pixels leaked")
    result = again
  end
  return failures .. " " .. hex(result)
end

-- `kind` is "malloc" or "lua", with `how` many failures in a row; or "driver", with `how` as the
-- code. Returns the number of places that were broken.
function trials.all(name, folder, kind, how)
  local function trial(nth)
    local before = standin and standin.counts().failures
    local failures, result = host.run(("return require('spec.trust.host.trials').one(%q, %q, %q, "
      .. "%d, %d)"):format(name, folder, kind, nth, how)):match("(%d+) (.*)")
    if standin then
      standin.fail(0)
    end
    assert_driver_idle()
    return result, failures ~= "0" or standin and standin.counts().failures > before
  end
  local expected = trial(2 ^ 30)
  host.leaked()
  local nth, broken = 0, true
  while broken do
    nth = nth + 1
    local ok, result
    ok, result, broken = pcall(trial, nth)
    assert(ok and result == expected, ("failure %d: %s"):format(nth, ok and "wrong" or result))
    assert(host.leaked() == 0, ("failure %d: host memory leaked"):format(nth))
  end
  return nth - 1
end

return trials
