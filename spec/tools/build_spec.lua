-- The Makefile, on a small tree that has the real rules and a few sources of its own.
local support = require "spec.support"

local LUA = support.lua:match("[^/]*$")
local MODULE = "build/" .. LUA .. "/lucida/core.so"

describe("#slow make", function()
  local root

  local function shell(command)
    local output, status = support.shell(("cd %s && unset LD_PRELOAD MAKEFLAGS MAKELEVEL "
      .. "MAKE_TERMOUT BUILD V && %s"):format(root, command))
    assert(status == 0, output)
    return output
  end

  local function write(path, text)
    shell("mkdir -p " .. path:match("(.*)/"))
    support.write(root .. "/" .. path, text)
  end

  local function make(arguments, environment)
    return shell(("%s make LUA=%s %s"):format(environment or "", LUA, arguments or ""))
  end

  -- What a run of make compiles and links, sorted.
  local function built(arguments)
    local list = {}
    for file in ("\n" .. make(arguments)):gmatch("\n%u%u   ([^\n]+)") do
      list[#list + 1] = file
    end
    table.sort(list)
    return list
  end

  local function module_has(text)
    return support.read(root .. "/" .. MODULE):find(text, 1, true) ~= nil
  end

  before_each(function()
    root = support.tmpdir()
    assert.same({ "", 0 }, { support.shell("cp -R --parents Makefile tools csrc/cuda/headers.[ch] "
      .. "csrc/base/hash.h csrc/base/shape.h " .. root) })
    write("kernels/first.cuh", "the first kernel")
    write("lua/lucida.lua", "")
    write("csrc/a/b/c/deep.h", "int deep;\n")
    write("csrc/a/b/c/deep.c", '#include "a/b/c/deep.h"\n')
    assert.same({ MODULE, "csrc/a/b/c/deep.c", "csrc/cuda/headers.c" }, built())
  end)

  it("rebuilds nothing when nothing has changed, and prints commands only for V=1", function()
    assert.same({}, built())
    assert.matches("-ffp-contract=off", make("-B V=1"), 1, true)
    assert.same({}, built("-B -s"))
  end)

  it("embeds a new kernel, however old its file, and drops a deleted one", function()
    write("kernels/x/y/second-one.cuh", "the second kernel")
    shell("touch -d 2001-01-01 kernels/x/y/second-one.cuh")
    assert.same({ MODULE, "csrc/cuda/headers.c" }, built())
    assert.is_true(module_has("the second kernel") and module_has("x/y/second-one.cuh"))
    write("kernels/x/y/second-one.cuh", "a changed kernel")
    make()
    assert.is_true(module_has("a changed kernel"))
    shell("rm -r kernels/x")
    make()
    assert.is_true(module_has("the first kernel") and not module_has("a changed kernel"))
  end)

  it("follows a moved header, and drops a deleted source", function()
    shell("mv csrc/a/b/c/deep.h csrc/a/moved.h")
    write("csrc/a/b/c/deep.c", '#include "a/moved.h"\nconst char text[] = "some deep text";\n')
    assert.same({ MODULE, "csrc/a/b/c/deep.c" }, built())
    assert.is_true(module_has("some deep text"))
    shell("rm -r csrc/a")
    assert.same({ MODULE }, built())
    assert.is_false(module_has("some deep text"))
  end)

  it("compiles any vector folder twice on x86-64", function()
    local file = "csrc/a/b/vector/twice.c"
    write(file, "#ifdef __AVX2__\nint fast;\n#else\nint portable;\n#endif\n")
    local second = shell("uname -m") == "x86_64\n" and file .. " (AVX2)" or nil
    assert.same({ MODULE, file, second }, built("CFLAGS="))
  end)

  it("makes several goals in the order given", function()
    assert.equal(3, #built("clean all"))
    make("all clean")
    assert.equal("", shell("find . -name build"))
  end)

  it("uses all cores unless told otherwise", function()
    write("spec/jobs/rules.mk", "jobs:\n\t@echo $(filter -j%,$(MAKEFLAGS))\n")
    assert.equal("-j" .. shell("nproc"), make("jobs"))
    assert.equal("-j7\n", make("-j7 jobs"))
    assert.equal("-j7\n", make("-j7 clean jobs"))
    assert.equal("-j5\n", make("jobs", "MAKEFLAGS=-j5"))
  end)

  it("says why it leaves out a libtiff that is too old", function()
    write("old/libtiff-4.pc", "Name: tiff\nDescription: old\nVersion: 4.3.0\n")
    shell("rm " .. MODULE)
    assert.matches("without TIFF, which needs libtiff 4.5 or later: this system has 4.3.0",
      make("", "PKG_CONFIG_PATH=$PWD/old:$PKG_CONFIG_PATH"), 1, true)
  end)
end)
