-- `lc.kernel`: the user's own CUDA C++, to run, explain, time and sweep.
local arguments = require "lucida.kernel.arguments"
local build_for = require "lucida.kernel.build"
local check = require "lucida.check"
local core = require "lucida.core"
local jobs = require "lucida.launch.job"
local model = require "lucida.launch.model"
local sources = require "lucida.kernel.source"
local sweeps = require "lucida.sweep.run"

---@class lucida.Kernel
---@field name string
---@field signature string such as "grey(const uchar4 *, unsigned char *, int)"
---@field registers integer for each thread
---@field shared integer static shared memory, in bytes a block
---@field package definition lucida.KernelDefinition
---@field package gpu? string
---@field package first lucida.Build the one that `lc.kernel` made; all have the same parameters
---@field package builds table<string, lucida.Build> by the profile's name or the device's id
local Kernel = {}
Kernel.__index = Kernel

function Kernel:__tostring()
  return "kernel " .. self.signature
end

local function check_self(who, self)
  if getmetatable(self) ~= Kernel then
    check.fail(who, "call it with a colon, as in kernel:%s(...)", who)
  end
end

-- The kernel compiled for `gpu`, which is a profile, a device or nil. Each card is compiled for
-- once.
local function build(who, self, gpu)
  if not self.builds[gpu] then
    local card = model.card(who, gpu)
    local key = card.id or card.name
    self.builds[key] = self.builds[key] or build_for(who, self.definition, card)
    return self.builds[key]
  end
  return self.builds[gpu]
end

-- The options for the launch model: the user's launch, with defaults filled in from the kernel's
-- arguments (the size of the work) and from its code (whether it loops over the work).
local function explain_options(who, launch, built, bound, gpu)
  check.type(who, "the launch", launch, "table")
  local known = launch.width == nil and launch.grid ~= nil and bound.work
    or { element_bytes = bound.work.element_bytes }
  local options = jobs.with(known, { loops = built.facts.strides, bytes = bound.bytes, gpu = gpu })
  options = jobs.with(options, launch)
  options.label = nil -- so that a labelled launch from a sweep can be passed to the other methods
  return options
end

-- Checks the arguments and compiles for their device. Returns the build, and the functions `check`,
-- `run` and `time`, each of which takes a launch.
local function prepare(who, self, ...)
  check_self(who, self)
  local bound = arguments.bind(who, self.first, ...)
  local device = bound.device or check.call(who, core.functions.device)
  if device == "cpu" then
    check.fail(who, "a CUDA kernel needs a GPU, and %s; explain and suggest work without one",
      bound.device and 'its images are on the CPU (see :to("cuda"))' or "the device is the CPU")
  end
  local built = build(who, self, device)
  local call = { built = built }

  function call.check(launch)
    local options = jobs.with(explain_options(who, launch, built, bound), { gpu = device })
    options.registers = nil
    return model.legal(who, options, built.facts), options
  end

  local function start(mode, launch)
    return check.call(who, core.run_kernel, device, built.code, bound.values[1] and bound.values,
      bound.roles, mode, launch)
  end

  function call.run(launch)
    return start("run", launch)
  end

  function call.time(launch)
    -- Such a kernel is timed with its buffers restored before each run.
    local sees_own_results = built.facts.has_atomics or bound.roles:find("u")
    return start(sees_own_results and "time_afresh" or "time", launch)
  end

  return call
end

---Starts the kernel.
---@param launch lucida.ExplainOptions
---@param ... any an image or an `lc.output` for each pointer, and a value for each other parameter
---@return lucida.Image ... one for each `lc.output`
function Kernel:run(launch, ...)
  local call = prepare("run", self, ...)
  return call.run((call.check(launch)))
end

---The median time of the kernel alone, after a warm-up.
---@param launch lucida.ExplainOptions
---@param ... any as for `run`
---@return {ms: number, bytes: integer, gbps: number, of_copy: number}
function Kernel:time(launch, ...)
  local call = prepare("time", self, ...)
  return call.time((call.check(launch)))
end

---Times and explains each launch, and compares its results with the first's.
---@param launches lucida.ExplainOptions[] each may have a `label`
---@param ... any as for `run`
---@return lucida.Sweep
function Kernel:sweep(launches, ...)
  local call = prepare("sweep", self, ...)
  return sweeps.run(launches, {
    title = self.name,
    device = call.built.card.name,
    l2_bytes = call.built.card.l2_bytes,
    run = call.run,
    time = call.time,
    explain = function(launch)
      local legal, options = call.check(launch)
      return legal, model.explain("sweep", options, call.built.facts).findings
    end,
  })
end

---What a launch of this kernel does to a card. Runs nothing.
---@param launch lucida.ExplainOptions
---@param ... any as for `run`, or nothing; the largest image gives the size of the work
---@return lucida.Report
---@nodiscard
function Kernel:explain(launch, ...)
  check_self("explain", self)
  local bound = select("#", ...) > 0 and arguments.bind("explain", self.first, ...) or { work = {} }
  local gpu = check.type("explain", "the launch", launch, "table").gpu or self.gpu
  local built = build("explain", self, gpu)
  local options = explain_options("explain", launch, built, bound, gpu)
  return model.explain("explain", options, built.facts)
end

---A good launch for one element a thread. It is 1-D if the kernel reads no y index.
---@param width integer
---@param height? integer default: 1
---@return lucida.Launch
---@nodiscard
function Kernel:suggest(width, height)
  check_self("suggest", self)
  local facts = build("suggest", self, self.gpu).facts
  local work = { width = width, height = height, gpu = self.gpu }
  if facts.reads_y == false and height ~= nil then
    work.width = 1.0 * check.whole("suggest", "width", width, 1)
      * check.whole("suggest", "height", height, 1)
    work.height = nil
  end
  return model.suggest("suggest", work, facts)
end

---@class lucida.KernelOptions
---@field defines? table<string, number|boolean|string> macros
---@field gpu? string the card to explain for (default: the current one, or an H100 without one)
---@field fmad? boolean false keeps `a * b + c` as two rounded steps

---Compiles a kernel. That needs NVRTC, but no GPU.
---@param source string CUDA C++
---@param name string of a `__global__` function, with any namespace and template arguments
---@param options? lucida.KernelOptions
---@return lucida.Kernel
---@nodiscard
local function new(source, name, options)
  local given = check.options("kernel", options, { "defines", "gpu", "fmad" })
  local definition = {
    name = name,
    source = source,
    program = sources.program(source, name, given.defines),
    fmad = given.fmad == nil or check.type("kernel", "fmad", given.fmad, "boolean"),
  }
  local self = { name = name, definition = definition, gpu = given.gpu, builds = {} }
  local first = build("kernel", self, given.gpu)
  self.first, self.signature = first, first.signature
  self.registers, self.shared = first.facts.registers, first.facts.shared
  return setmetatable(self, Kernel)
end

return new
