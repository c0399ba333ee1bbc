local lfs = require "lfs"
local support = require "spec.support"

local INCLUDE = (os.getenv("CUDA_HOME") or "/usr/local/cuda") .. "/include"
local CC = "cc -std=c11 -D_GNU_SOURCE -Icsrc -isystem " .. support.quote(INCLUDE)

-- The toolkit's headers rename these, but the older symbol has the same type and meaning, and the
-- oldest driver that lucida supports has no other.
local KEPT = { cuEventElapsedTime = "cuEventElapsedTime_v2" }

-- Runs the compiler on the check, followed by `more`.
local function compile(flags, more)
  local path = support.tmpdir() .. "/check.c"
  support.write(path, support.read("spec/cuda/declarations.c") .. more)
  local output, status = support.shell(("%s %s %s"):format(CC, flags, path))
  assert.equal(0, status, output)
  return output
end

-- A header's own typedefs give way to the toolkit's, so they are copied out under other names.
local function type_checks(header)
  local checks = {}
  local own = support.read(header):match("#ifndef [%w_]+ /%* else.-\n(.-)#endif")
  own = own:gsub("typedef struct (%b{}) ([%w_]+);", function(members, name)
    checks[#checks + 1] = ("typedef struct %s our_%s; SIZE(%s)"):format(members, name, name)
    for member in members:gmatch("([%a_][%w_]*)[%[%d%]]*[,;]") do
      checks[#checks + 1] = ("MEMBER(%s, %s)"):format(name, member)
    end
    return ""
  end)
  for line in own:gmatch("typedef ([^;]*);") do
    local type = line:match("^[^,]*"):match("^(.*[ *])")
    for name in line:sub(#type + 1):gmatch("[%w_]+") do
      checks[#checks + 1] = ("SAME(%s, %s, %q)"):format(type, name, name)
    end
  end
  return table.concat(checks, "\n") .. "\n"
end

describe("our declarations of CUDA", function()
  if not (lfs.attributes(INCLUDE .. "/cuda.h") and lfs.attributes(INCLUDE .. "/nvrtc.h")) then
    return pending("agree with the toolkit's (needs its headers)")
  end

  it("have the toolkit's constants, parameters and types", function()
    local checks = type_checks("csrc/cuda/driver.h") .. type_checks("csrc/cuda/nvrtc.h")
    assert.matches("CUdeviceptr.*WidthInBytes.*nvrtcProgram", checks)
    compile("-fsyntax-only -Wall -Werror", checks)
  end)

  it("name the symbols that the toolkit's headers would", function()
    local list = "#define PAIR(name, symbol, parameters) #symbol = symbol;\n"
      .. "LC_DRIVER_CALLS(PAIR) LC_NVRTC_CALLS(PAIR)\n"
    local count = 0
    for ours, theirs in compile("-E -P", list):gmatch('"([%w_]+)" = ([%w_]+);') do
      assert.is_true(theirs == ours or theirs == KEPT[ours], ours .. " is now " .. theirs)
      count = count + 1
    end
    assert.is_true(count >= 45)
  end)

  it("have nvJPEG's constants, parameters and types", function()
    local include = os.getenv("NVJPEG_HOME") and os.getenv("NVJPEG_HOME") .. "/include" or INCLUDE
    if not lfs.attributes(include .. "/nvjpeg.h") then
      return pending("needs nvjpeg.h, in the toolkit or under NVJPEG_HOME")
    end
    local checks = type_checks("csrc/cuda/nvjpeg.h")
    assert.matches("nvjpegImage_t.*nvjpegEncoderParams_t", checks)
    compile("-fsyntax-only -Wall -Werror -isystem " .. support.quote(include), [[
      #include <nvjpeg.h>
      #include "cuda/nvjpeg.h"
      #define NVJPEG_CALL(name, symbol, parameters) CALL(nvjpegStatus_t, symbol, parameters)
      LC_NVJPEG_CONSTANTS(CONSTANT) LC_NVJPEG_CALLS(NVJPEG_CALL)
      ]] .. checks)
  end)
end)
