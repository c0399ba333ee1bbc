local lc = require "lucida"
local standin = require "spec.standin.control"
local support = require "spec.support"

local LUA = support.lua:match("[^/]*$")

describe("dlpack", function()
  local opening, describe_export, delete

  setup(function()
    local path = support.tmpdir() .. "/borrower.so"
    local output, status = support.shell(("env -u LD_PRELOAD cc -shared -fPIC -pthread -o %s "
      .. "-Wl,-z,nodelete spec/tensors/borrower.c $(pkg-config --cflags %s)"):format(path, LUA))
    assert(status == 0, output)
    opening = ("package.loadlib(%q, 'luaopen_borrower')()"):format(path)
    describe_export, delete = support.compile("return " .. opening)()
  end)

  local function make(text)
    return lc.stack({ lc.from_bytes(text, 3, 1, 2), lc.from_bytes(text, 3, 1, 2) },
      { type = "u8", layout = "nhwc" })
  end

  local function live_bytes()
    lc.trim()
    return support.live_bytes()
  end

  support.on_each_device("keeps the memory until each export is deleted", function(device)
    local before = live_bytes()
    local tensor = make("abcdef")
    local first, second = tensor:dlpack(), tensor:dlpack()
    local text, address = describe_export(first)
    assert.equal(("device %d:0, dtype 1:8x1, 2 by 6, 1 by 6, 3 by 2, 2 by 1")
      :format(device == "cpu" and 1 or 2), text)
    tensor:free()
    delete(first)
    assert.equal(before + 12, live_bytes())
    make("uvwxyz"):free()
    assert.equal("abcdefabcdef", lc.from_pointer(address, 12, 1, { device = device }):bytes())
    delete(second)
    assert.equal(before, live_bytes())
  end)

  support.on_each_device("outlasts the Lua state", function(device)
    local output, status = support.child(([[
      local _, _, delete_at_exit = %s
      delete_at_exit(lc.stack({ lc.from_bytes("abc", 3, 1) }, { type = "u8" }):dlpack())
    ]]):format(opening), { LUCIDA_DEVICE = device })
    assert.same({ device == "cpu" and "abc, deleted\n" or "deleted\n", 0 }, { output, status })
  end)

  it("takes no stream on the CPU", function()
    support.using("cpu", function()
      support.fails(function()
        make("abcdef"):dlpack { stream = 0 }
      end, "a stream is for memory on a GPU")
    end)
  end)

  if standin then
    support.on_gpu("waits for the whole card only if it is not told the stream", function()
      local function calls(options)
        local tensor = make("abcdef")
        local before = standin.counts()
        delete(tensor:dlpack(options))
        make("abcdef")
        local after, made = standin.counts(), {}
        for i, name in ipairs { "cuStreamWaitEvent", "cuStreamSynchronize", "cuCtxSynchronize" } do
          made[i] = (after[name] or 0) - (before[name] or 0)
        end
        return made
      end
      assert.same({ 0, 1, 1 }, calls())
      assert.same({ 2, 0, 0 }, calls { stream = 0 })
    end)
  end
end)

describe("#slow Python, with Lua in its process,", function()
  local python = support.quote(os.getenv("PYTHON") or "python3")
  local library = "lib" .. LUA .. ".so"

  local function can_import(module)
    local probe = ("import ctypes, importlib.util as u; ctypes.CDLL('%s').lua_pcallk; "
      .. "assert u.find_spec('%s')"):format(library, module)
    return not standin and select(2, support.shell(python .. " -c " .. support.quote(probe))) == 0
  end

  for module, title in pairs { torch = "PyTorch", numpy = "NumPy" } do
    local name, needs_gpu = "hands tensors to " .. title .. " with no copy", module == "torch"
    if needs_gpu and not support.gpu then
      pending(name .. " (needs a GPU)")
    elseif not can_import(module) then
      pending(("%s (needs it, and Lua 5.3 or later as a shared library)"):format(name))
    else
      it(name, function()
        local output = support.shell(("%s spec/tensors/from_python.py %s %s")
          :format(python, library, module))
        assert(output:find("ok\n$"), output)
      end)
    end
  end
end)
