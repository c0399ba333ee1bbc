-- `lucida run`: applies an "edit" (a function from an image to an image) to many pictures. An
-- "item" is one input with its output.
local Report = require "lucida.cli.run.report"
local check = require "lucida.check"
local core = require "lucida.core"
local inputs = require "lucida.cli.run.inputs"
local lc = require "lucida"
local outputs = require "lucida.cli.run.outputs"
local shard = require "lucida.cli.run.shard"
local status = require "lucida.cli.status"
local words = require "lucida.cli.words"

local command = { summary = "Edit pictures: files, folders, a list or a pipe." }

local MOST_JOBS = 256

function command.declare(parser)
  parser:argument("edit", "An expression such as 'img:greyscale()', or a .lua file that returns "
    .. "a function.")
  parser:argument("input", "A picture or a folder; - is standard input."):args("*")
  parser:option("-o --output", "A file, a template such as 'out/{name}.jpg', a folder ending in /, "
    .. "or - for standard output."):count(1)
  parser:option("--from", "A list of inputs, one a line; - is standard input."):count("*")
    :argname("<list>")
  parser:flag("-r --recursive", "Enter folders within folders, and keep their structure.")
  parser:option("--format", "The format for standard output or a folder, such as png.")
  parser:option("--quality", "1 to 100, for JPEG and WebP (90)."):convert(words.whole)
  parser:flag("--skip-existing", "Leave outputs that exist, and so resume a run.")
  parser:flag("--overwrite", "Let an output replace its own input.")
  parser:option("--shard", "Do only this part of the work, as in 3/16."):convert(shard.parse)
    :argname("<i/n>")
  parser:option("--device", "cpu, cuda or cuda:N.")
  parser:option("--jobs", "Threads that read and write files."):convert(words.whole)
  parser:flag("-v --verbose", "Print each file's outcome, input and output.")
  parser:flag("-n --dry-run", "Print what would be done, and write nothing.")
end

local function check_options(args)
  for name, most in pairs { quality = 100, jobs = MOST_JOBS } do
    if args[name] and (args[name] < 1 or args[name] > most) then
      status.misused(("--%s must be from 1 to %d, not %s"):format(name, most,
        check.show(args[name])))
    end
  end
  if args.verbose and args.output == "-" then
    status.misused("--verbose would print into the picture on standard output")
  elseif not (args.input[1] or args.from[1]) then
    status.misused("there is no input: give pictures, folders, --from LIST, or -")
  end
  for _, path in ipairs(args.input) do
    if path == "-" and (args.input[2] or args.from[1]) then
      status.misused("standard input must be the only input")
    elseif path == "" then
      status.misused('an input must be a picture or a folder, not ""')
    end
  end
end

-- Returns the items that this process is to do, and the lucida.RunInputs that they were taken from.
local function plan(args, target)
  local found = inputs.find(args.input, args.from, args.recursive, target.folder)
  if found.folder_errors[1] and (args.shard or not found.items[1]) then
    -- Shards that see different files would divide them differently, so they cannot go on.
    error(found.folder_errors[1], 0)
  elseif not found.items[1] then
    local shallow = args.input[1] and not args.recursive
    status.misused("there are no pictures among the inputs"
      .. (shallow and "; --recursive enters folders within folders" or ""))
  end
  local items = outputs.assign(found.items, target, args)
  return args.shard and shard.take(items, args.shard) or items, found
end

-- Wraps the edit so that it counts its calls and its successes. An edit that never succeeds is
-- reported as wrong usage, and not as bad files.
local function counting(edit)
  local record = { tried = 0, worked = 0 }
  return function(image, path)
    record.tried = record.tried + 1
    local result = edit(image, path)
    if not check.is_image(result) then
      error("the edit must give an image, not " .. check.show(result), 0)
    end
    record.worked = record.worked + 1
    return result
  end, record
end

-- For standard input or output, which lc.batch does not handle.
local function run_pipe(item, edit, args)
  local image = item.path == "-" and lc.decode(inputs.read("-")) or lc.load(item.path)
  local result, options = edit(image, item.path), { quality = args.quality }
  if item.output ~= "-" then
    check.call("save", core.make_folders, item.output:match("^.*/") or ".")
    return result:save(item.output, options)
  end
  local written, cause = io.stdout:write(result:encode(args.format, options))
  if written then
    written, cause = io.stdout:flush()
  end
  if not written then
    error("cannot write to standard output: " .. cause, 0)
  end
end

local function run_batch(items, edit, args, report)
  local paths = {}
  for i, item in ipairs(items) do
    paths[i] = item.path
  end
  lc.batch(paths, edit, {
    output = function(_, index) return items[index].output end,
    quality = args.quality,
    jobs = args.jobs,
    overwrite = args.overwrite,
    progress = function(index, _, _, failure)
      report:add(items[index], failure and "failed" or "done", failure)
      assert(not core.is_interrupted())
    end,
  })
end

local function work(items, edit, args, report)
  local waiting = {}
  for _, item in ipairs(items) do
    if args.skip_existing and item.output ~= "-" and core.path_kind(item.output) == "file" then
      report:add(item, "skipped")
    elseif args.dry_run then
      report:add(item, "planned")
    else
      waiting[#waiting + 1] = item
    end
  end
  local first = waiting[1]
  if first and (first.path == "-" or first.output == "-") then
    local ok, failure = pcall(run_pipe, first, edit, args)
    report:add(first, ok and "done" or "failed", failure)
  elseif first then
    lc.device() -- a GPU that will not start is one failure, not one for each file
    core.catch_interrupts()
    report:expect(#waiting)
    run_batch(waiting, edit, args, report)
  end
end

function command.run(args)
  core.end_on_interrupt()
  local report = Report.new(args.verbose or args.dry_run)
  check_options(args)
  local target = outputs.target(args.output, args.format)
  if args.input[1] == "-" and not target.format then
    status.misused("standard input has no extension to tell the format by: add --format png")
  elseif args.device then
    status.as_usage(lc.use, args.device)
  end
  local edit, record = counting(words.edit(args.edit))
  local items, found = plan(args, target)
  for _, failure in ipairs(found.folder_errors) do
    report:fail(failure)
  end
  local ok, failure = pcall(work, items, edit, args, report)
  report:clear()
  if not (ok or core.is_interrupted()) then
    error(failure, 0)
  end
  report:summarise(found.others)
  core.die_if_interrupted()
  if report.counts.failed > 0 then
    return record.tried > 0 and record.worked == 0 and status.USAGE or status.FAILED
  end
end

return command
