-- `lucida sweep`: times an edit of one picture under many launches.
local check = require "lucida.check"
local core = require "lucida.core"
local lc = require "lucida"
local status = require "lucida.cli.status"
local words = require "lucida.cli.words"

local command = { summary = "Time an edit of a picture under many launches." }

local function chart_path(word)
  if not (word:lower():find("%.svg$") or word:lower():find("%.csv$")) then
    return nil, check.show(word) .. " ends in neither .svg nor .csv"
  end
  return word
end

function command.declare(parser)
  parser:argument("edit", "An expression such as 'img:greyscale()', or a .lua file that returns "
    .. "a function.")
  parser:argument("picture", "The file that becomes img; - is standard input.")
  parser:option("-o --output", "Save a chart (.svg) or a table (.csv)."):convert(chart_path)
  parser:option("--block", "Try this block, in place of the usual launches. May be repeated.")
    :convert(words.dims):count("*")
  parser:option("--device", "cpu, cuda or cuda:N.")
end

function command.run(args)
  local edit = words.edit(args.edit)
  if args.device then
    status.as_usage(lc.use, args.device)
  end
  local result = status.as_usage(edit, lc.load(words.input(args.picture)))
  if not check.is_image(result) then
    status.misused("the edit must give an image, not " .. check.show(result))
  end
  local launches = {}
  for i, block in ipairs(args.block) do
    launches[i] = { block = block }
    status.as_usage(lc.explain, result, launches[i])
  end
  local sweep = lc.sweep(result, launches[1] and launches)
  print(tostring(sweep))
  if args.output then
    check.call("sweep", core.make_folders, args.output:match("^(.+)/") or ".")
    sweep:save(args.output)
  end
end

return command
