-- lc.batch: one function over many files. Threads in C do the reading, decoding, encoding and
-- writing; this feeds them, and calls the function.
local check = require "lucida.check"
local core = require "lucida.core"
local paths = require "lucida.batch.paths"
local progress = require "lucida.progress"

local OPTIONS = { "output", "quality", "jobs", "codec", "skip_existing", "progress", "overwrite" }

---@class lucida.BatchOptions
---@field output string|(fun(path: string, index: integer): string) `{name}` is the input's name
---@field quality? integer of JPEG and WebP (default: 90)
---@field jobs? integer threads for files and codecs (default: one for each core)
---@field codec? "cpu"|"gpu" default: the GPU's where there is one
---@field skip_existing? boolean leaves out files whose output exists
---@field overwrite? boolean lets an output replace its own input
---@field progress? boolean|fun(finished: integer, total: integer, path: string, error: string?)

---@class lucida.BatchResult
---@field done integer
---@field skipped integer
---@field failed {path: string, error: string}[] in the order of the inputs

local function check_options(given)
  local options = check.options("batch", given, OPTIONS)
  if type(options.output) ~= "string" and type(options.output) ~= "function" then
    check.fail("batch", 'output must be a template such as "out/{name}.jpg" or a function, not %s',
      check.show(options.output))
  end
  for _, name in ipairs { "skip_existing", "overwrite" } do
    check.type("batch", name, options[name] or false, "boolean")
  end
  local shown = options.progress
  if shown and shown ~= true and type(shown) ~= "function" then
    check.fail("batch", "progress must be true, false or a function, not %s", check.show(shown))
  end
  return options
end

local function transform(batch, file, fn)
  local result = fn(core.batch_image(batch), file.path)
  if not check.is_image(result) then
    error("the function must return an image, not " .. check.show(result), 0)
  end
  local folder = paths.split(file.output)
  if not batch.folders[folder] then
    core.make_folders(folder)
    batch.folders[folder] = true
  end
  core.batch_save(batch, result)
end

-- The interpreter turns Ctrl-C into an error in whatever code is running; that is no file's fault.
local function take_turn(batch, file, fn)
  local ok, failure = pcall(transform, batch, file, fn)
  if not ok then
    local message = tostring(failure)
    if message:find("interrupted!$") then
      error(failure, 0)
    end
    file.failure = message:match("^.-batch%.lua:%d+: [%l_]+: (.*)$") or message
    core.batch_drop(batch)
  end
end

local function drive(batch, files, fn, report)
  local added, finished = 0, 0
  while finished < #files do
    while added < math.min(#files, finished + batch.capacity) do
      added = added + 1
      core.batch_add(batch, files[added].path, files[added].output)
    end
    local news, number, failure = core.batch_wait(batch)
    if news == "image" then
      take_turn(batch, files[number], fn)
    elseif news == "done" then
      finished = number
      report(finished, files[number].path, files[number].failure or failure)
    end
  end
end

local function run(files, fn, options, report)
  local batch = { folders = { [""] = true } }
  check.call("batch", core.batch_open, batch,
    { quality = options.quality, codec = options.codec, jobs = options.jobs })
  local ok, failure = pcall(drive, batch, files, fn, report)
  local times = core.batch_close(batch)
  if not ok then
    error(failure, 0)
  end
  times.codec, times.hardware = batch.codec, batch.hardware
  return times
end

---Loads each file, in order, and saves what `fn` makes of it. A file that fails stops no other.
---@param inputs string[]
---@param fn fun(img: lucida.Image, path: string): lucida.Image
---@param options lucida.BatchOptions
---@return lucida.BatchResult result
---@return table times where the time went
return function(inputs, fn, options)
  check.type("batch", "paths", inputs, "table")
  check.type("batch", "fn", fn, "function")
  options = check_options(options)
  local files = {}
  for _, file in ipairs(paths.plan(inputs, options.output, options.overwrite)) do
    if not (options.skip_existing and file.exists) then
      files[#files + 1] = file
    end
  end
  local result, shown = { done = 0, skipped = #inputs - #files, failed = {} }, options.progress
  local line = { label = "batch", total = #files, unit = "images", enabled = shown == true }
  return result, progress.during(line, function(bar)
    return run(files, fn, options, function(finished, path, failure)
      if failure then
        table.insert(result.failed, { path = path, error = failure })
      else
        result.done = result.done + 1
      end
      bar:step()
      if type(shown) == "function" then
        shown(finished, #files, path, failure)
      end
    end)
  end)
end
