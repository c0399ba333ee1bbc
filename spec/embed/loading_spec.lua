local support = require "spec.support"

describe("once it is loaded, lucida", function()
  it("needs no files, paths or loaders", function()
    local copy = support.tmpdir()
    assert.equal(0, select(2, support.shell("cp -r lua " .. support.quote(copy))))
    support.write(copy .. "/script.lua", [[
      package.path = "lua/?.lua"
      local lc = require "lucida"
      assert(os.rename("lua", "gone"))
      for name in pairs(package.loaded) do
        package.loaded[name] = nil
      end
      package, require, load, loadstring, loadfile, rawget, _G = nil
      lc.use("cpu")
      local launch = lc.launch.suggest { width = 640, height = 480, gpu = "H100" }
      print(#launch.block, #lc.new(8, 8):invert():sweep { { block = 32 } }, lc.new(1, 1):explain())
      print(select(2, pcall(function() lc.kernel("", "name", 5) end)))
    ]])
    local output = support.shell("cd " .. support.quote(copy) .. " && " .. support.lua
      .. " script.lua")
    assert.matches("^3\t1\t1 pass on cpu\n", output)
    assert.matches("\nscript.lua:11: kernel: options must be a table, not 5\n$", output)
  end)
end)
