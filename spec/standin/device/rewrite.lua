-- A filter for preprocessed CUDA C++: rewrites what macros cannot, __global__, __launch_bounds__,
-- __noinline__ and __shared__, as plain C++. Every line keeps its number.
local source = io.read("*a")

local function spaces(text)
  return (" "):rep(#text)
end

-- The source with directives and literals blanked, so that its brackets balance.
local code = ("\n" .. source):gsub("\n#[^\n]*", spaces):sub(2)
code = code:gsub("\\.", "  "):gsub("'.'", "   "):gsub('"[^"\n]*"', spaces)

local edits = {}

-- Puts `text` in place of the `length` characters at `at`.
local function edit(at, length, text)
  edits[#edits + 1] = { at = at, length = length, text = text, order = #edits }
end

-- Iterates over the positions of `word` between `from` and `to`.
local function each(word, from, to)
  local at = (from or 1) - 1
  return function()
    repeat
      at = code:find(word, at + 1, true)
    until not at or not (code:sub(at - 1, at - 1) .. code:sub(at + #word, at + #word)):find("[%w_]")
    return at and at <= (to or #code) and at or nil
  end
end

-- The declaration around `at`: where it starts, where its ";" or "{" is, and its text with
-- attributes blanked.
local function declaration(at)
  local first, last = at, code:find("[;{]", at) or #code
  while first > 1 and not code:find("^[;{}]", first - 1) do
    first = first - 1
  end
  local text = code:sub(first, last)
  for _, word in ipairs { "__attribute__", "alignas", "decltype", "__launch_bounds__" } do
    text = text:gsub(word .. "%s*%b()", spaces)
  end
  return first, last, text
end

-- A kernel reports its bounds when probed, and enrols itself unless it is a template.
local function rewrite_kernel(at)
  local first, last, text = declaration(at)
  edit(at, #"__global__", "")
  local body = code:match("^%b{}", last)
  if not body then
    return
  end
  local bounds = code:sub(first, last):match("__launch_bounds__%s*(%b())")
  local report = bounds and "standin_bounds" .. bounds:gsub("\n", " ") or ""
  edit(last + 1, 0, " if (standin_probing) { " .. report .. "; return; }")
  local name = text:match("([%w_]+)%s*%(")
  if name and not text:find("%f[%w_]template%f[^%w_]") then
    local enrol = ' static int standin_kernel_%d = standin::enrol("%s", %s);'
    edit(last + #body, 0, enrol:format(at, name, name))
  end
end

-- `__shared__ T a[N];` declares a twin that gives the type and size, and `a` becomes a reference to
-- storage in the driver, which can guard and scramble it.
local function rewrite_shared(at)
  local first, last, text = declaration(at)
  local dynamic = each("extern", first, last)()
  for _, word in ipairs { "extern", "static", "__shared__" } do
    for found in each(word, first, last) do
      edit(found, #word, "")
    end
  end
  local specifier = code:match("^__shared__%s*alignas%s*%b()()", at) or at + #"__shared__"
  edit(specifier, 0, dynamic and " typedef " or " __attribute__((used)) static __thread ")
  local reference = dynamic and " static auto &@ = *(@_twin *)standin_dynamic_shared;"
    or " static auto &@ = *(decltype(@_twin) *)standin_shared(sizeof @_twin);"
  local declarators = text:gsub("%b[]", spaces):gsub("%b<>", spaces)
  for name, after in declarators:gmatch("([%a_][%w_]*)()[%s)]*[,;]") do
    edit(first + after - 1, 0, "_twin")
    edit(last + 1, 0, (reference:gsub("@", name)))
  end
end

for at in each("__global__") do
  rewrite_kernel(at)
end
for at in each("__shared__") do
  rewrite_shared(at)
end
-- Without optimisation g++ inlines nothing, but it compiles an unused function unless it is inline.
for at in each("__noinline__") do
  local first, last = declaration(at)
  local plain = not each("inline", first, last)() and each("static", first, last)()
  edit(at, #"__noinline__", plain and "inline" or "")
end
for at in each("__launch_bounds__") do
  local text = code:match("^[%w_]+%s*%b()", at) or ""
  edit(at, #text, (text:gsub("[^\n]", "")))
end

-- At one position, insertions go first, in the order they were made.
table.sort(edits, function(a, b)
  if a.at ~= b.at then
    return a.at < b.at
  elseif a.length ~= b.length then
    return a.length < b.length
  end
  return a.order < b.order
end)
local done = 0
for _, change in ipairs(edits) do
  io.write(source:sub(done + 1, change.at - 1), change.text)
  done = change.at - 1 + change.length
end
io.write(source:sub(done + 1))
