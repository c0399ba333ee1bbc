local progress = require "lucida.progress"
local support = require "spec.launch.support"

local ERASE = "\r\27[K"

-- What `action` writes to standard error. It gets a function that moves the clock.
local function drawn(terminal, action)
  local writes, time, stderr = {}, 100, io.stderr
  finally(function() rawset(io, "stderr", stderr) end)
  rawset(io, "stderr", { write = function(_, ...) writes[#writes + 1] = table.concat { ... } end })
  support.with_core({
    is_terminal = function() return terminal end,
    now = function() return time end,
  }, function()
    action(function(seconds) time = time + seconds end)
  end)
  rawset(io, "stderr", stderr)
  return writes
end

describe("a progress line", function()
  it("shows the share done, the rate and the time left, and leaves nothing behind", function()
    assert.same({
      ERASE .. "batch  [--------------------] 0/100",
      ERASE .. "batch  [#####---------------] 25/100  0.500 images/s  2:30 left  a b",
      ERASE,
    }, drawn(true, function(wait)
      local bar = progress.start { label = "batch", total = 100, unit = "images" }
      bar:step() -- too soon to redraw
      wait(50)
      bar:step(24, "a\nb")
      bar:clear()
      bar:clear()
    end))
  end)

  it("keeps to one line", function()
    local writes = drawn(true, function() progress.start { label = ("x"):rep(200) } end)
    assert.same({ ERASE .. ("x"):rep(79) }, writes)
  end)

  it("is silent off a terminal, and when turned off", function()
    for _, terminal in ipairs { false, true } do
      assert.same({}, drawn(terminal, function(wait)
        local bar = progress.start { label = "tune", total = 2, enabled = not terminal }
        wait(1)
        bar:step()
        bar:clear()
      end))
    end
  end)
end)
