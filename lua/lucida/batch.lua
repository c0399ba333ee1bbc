-- `lc.batch`: applies one function to many files. Threads in C (csrc/batch/) read, decode, encode
-- and write. This module gives them the paths, and calls the function on each decoded image.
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

-- An error in `fn` fails this file alone. The exception is Ctrl-C, which the interpreter raises as
-- an error in whatever code is running: that ends the batch.
local function process_file(batch, file, fn)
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

-- Keeps the batch full, and answers its events until every file is finished.
local function event_loop(batch, files, fn, report)
  local added, finished = 0, 0
  while finished < #files do
    while added < math.min(#files, finished + batch.capacity) do
      added = added + 1
      core.batch_add(batch, files[added].path, files[added].output)
    end
    local event, number, failure = core.batch_wait(batch)
    if event == "image" then
      process_file(batch, files[number], fn)
    elseif event == "done" then
      finished = number
      report(finished, files[number].path, files[number].failure or failure)
    end
  end
end

local function run(files, fn, options, report)
  local batch = { folders = { [""] = true } } -- the output folders that are known to exist
  check.call("batch", core.batch_open, batch,
    { quality = options.quality, codec = options.codec, jobs = options.jobs })
  local ok, failure = pcall(event_loop, batch, files, fn, report)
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
