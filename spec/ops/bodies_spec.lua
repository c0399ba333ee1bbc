-- A function that is written in Lua behaves like one in C.
local lc = require "lucida"
local support = require "spec.support"

local function failure(code)
  local chunk = assert((rawget(_G, "loadstring") or load)("local image = ...\n" .. code, "=user"))
  return support.fails(function() chunk(lc.noise(4, 4, 3)) end)
end

describe("a function with a body in Lua", function()
  it("blames the user's line and names itself, whoever refuses", function()
    assert.matches('^user:2: open: unknown option "shap": did you mean "shape"',
      failure "image:open(1, { shap = 'disk' })")
    assert.matches("^user:2: demosaic: a mosaic must have", failure "image:demosaic('rggb')")
    assert.matches("^user:2: close: radius must be a number, or two", failure "image:close { 1 }")
    assert.matches("^user:2: erode: ", failure "image:erode { 1 }")
  end)

  it("is one operation in a plan", function()
    support.using("cpu", function()
      local plan = lc.new(9, 9):compute():open(1):invert():explain()
      assert.same({ "open", "invert" }, plan.passes[1].ops)
    end)
  end)

  it("leaves the user's options alone, and ignores what a script does to lc", function()
    local output, status = support.child([[
      local image, options = lc.new(4, 4, 7), { method = "bilinear" }
      lc.restrict { files = false }
      lc.where, require, package.path = nil, nil, ""
      print(image:demosaic("rggb", options):pixel(1, 1))
      assert(next(options, next(options)) == nil)
    ]], { LUCIDA_DEVICE = "cpu" })
    assert.same({ "7\t7\t7\n", 0 }, { output, status })
  end)
end)
