-- Turns the source that a user pasted into a program for NVRTC, and NVRTC's log into an error
-- message.
local check = require "lucida.check"
local prelude = require "lucida.kernel.prelude"

local source = {}

local USERS_FILE, PROBE_FILE = "kernel.cu", "lucida-probe"
local MAX_STATIC_SHARED = 48 * 1024
local IDENTIFIER = "^[%a_][%w_]*$"

local function check_name(name)
  local path, arguments = check.type("kernel", "name", name, "string"):match("^([%w_:]+)(.*)$")
  local plain = path and path:gsub("::", "_"):find(IDENTIFIER)
  if not (plain and (arguments == "" or arguments:find("^ *%b<>$")))
    or arguments:find("[^%w_:<>, *-]") then
    check.fail("kernel", 'name must be a function\'s name, such as "blur", "image::blur" or '
      .. '"blur<float, 3>", not %s', check.show(name))
  end
end

local function macro_text(name, value)
  if type(value) == "boolean" then
    return value and "1" or "0"
  elseif type(value) == "number" and value - value == 0 then
    return (("%.17g"):format(value):gsub(",", "."))
  elseif type(value) ~= "string" or value:find("%c") or value:find("/[/*]")
    or value:find("\\ *$") then
    check.fail("kernel", "defines.%s must be a finite number, a boolean, or one line of code "
      .. "without a comment, not %s", name, check.show(value))
  end
  return value
end

local function macros(defines)
  local lines = {}
  for name, value in pairs(check.type("kernel", "defines", defines, "table")) do
    if type(name) ~= "string" or not name:find(IDENTIFIER) then
      check.fail("kernel", "defines goes by the names of macros, as in {TILE = 16}, but has the "
        .. "key %s", check.show(name))
    end
    lines[#lines + 1] = ("#define %s %s\n"):format(name, macro_text(name, value))
  end
  table.sort(lines)
  return table.concat(lines)
end

---The whole program: prelude, macros, source and probe. #line makes the compiler's messages count
---the user's lines from 1.
---@param text string
---@param name string
---@param defines? table<string, number|boolean|string>
---@return string
function source.program(text, name, defines)
  if check.type("kernel", "source", text, "string"):find("\0", 1, true) then
    check.fail("kernel", "source has a zero byte: it must be text in ASCII or UTF-8")
  end
  check_name(name)
  -- Cleans away a byte order mark, Windows' line ends, and the no-break spaces of a web page.
  local clean = text:gsub("^\239\187\191", ""):gsub("\r\n?", "\n"):gsub("\194\160", " ")
  return table.concat {
    prelude.text(clean), macros(defines == nil and {} or defines),
    '#line 1 "', USERS_FILE, '"\n', clean, '\n\n#line 1 "', PROBE_FILE, '"\n', prelude.probe(name),
  }
end

-- A sentence that lists the source's kernels. It is only a hint in an error, so a pattern is
-- enough.
local function kernels_in(text)
  local names = {}
  for name in text:gsub("__launch_bounds__%s*%b()", ""):gmatch("__global__[^(;]-([%w_]+)%s*%(") do
    names[#names + 1] = name
  end
  return names[1] and "The source has " .. table.concat(names, ", ") or "The source has none"
end

local function cause(log, text)
  for bytes in log:gmatch("(%d+) bytes smem") do -- NVRTC's log may say no more than this
    if tonumber(bytes) > MAX_STATIC_SHARED then
      return ("a kernel has %s bytes of static shared memory, and the limit is %d. For more, "
        .. "declare it extern and give the launch shared="):format(bytes, MAX_STATIC_SHARED)
    end
  end
  if log:find("host function") or text:find("%f[%w_]int%s+main%s*%(") then
    return "the source has host code, which cannot be compiled here. Remove main() and whatever "
      .. "else runs on the CPU, and mark the functions that the kernel calls __device__"
  elseif log:find("open source file") then
    return "the source includes a file that is not here. Paste in what the kernel needs of it"
  end
  return "the source does not compile"
end

---The message for a failed compile.
---@param failure string what the C module raised
---@param text string the user's source
---@param name string
---@return string
function source.error_message(failure, text, name)
  local log = failure:match("cannot compile a kernel[^\n]*\n(.+)$")
  if not log then
    return (failure:gsub("^compile_kernel: ", ""))
  end
  local first = log:match("[^\n]*error[^\n]*") or ""
  if first:find(PROBE_FILE, 1, true) or first:find("__nv_name_map", 1, true) then
    local unclosed = select(2, text:gsub("{", "")) > select(2, text:gsub("}", ""))
    return unclosed and "the source ends before a { is closed"
      or ('"%s" is not one __global__ function. %s; give a name with its namespace and its '
        .. "template arguments, and no overloads"):format(name, kernels_in(text))
  end
  local ours = log:find("\n" .. PROBE_FILE, 1, true) or log:find("\n__nv_name_map", 1, true)
  return cause(log, text) .. ":\n" .. log:sub(1, ours):gsub("%s+$", "")
end

return source
