-- `lucida explain`: what a launch does to a card, for an imagined kernel or one from a file.
local json = require "lucida.cli.json"
local lc = require "lucida"
local status = require "lucida.cli.status"
local words = require "lucida.cli.words"

local command = { summary = "Say what a launch does to a card, and what to change." }

local LAUNCH_KEYS = {
  "grid", "block", "shared", "width", "height", "element_bytes", "registers", "gpu", "loops",
  "flat",
}

function command.declare(parser)
  parser:option("--grid", "Blocks: 64, or 8x8. With --width, enough."):convert(words.dims)
  parser:option("--block", "Threads in a block: 256, or 32x8."):convert(words.dims):count(1)
  parser:option("--shared", "Bytes of dynamic shared memory a block."):convert(words.whole)
  parser:option("--width", "Elements in a row."):convert(words.whole)
  parser:option("--height", "Rows."):convert(words.whole)
  parser:option("--element-bytes", "What a thread reads at a time (4)."):convert(words.whole)
  parser:option("--registers", "For each thread (32)."):convert(words.whole)
  parser:flag("--loops", "The kernel strides over the elements.")
  parser:flag("--flat", "Thread i takes element i, whatever the block's shape.")
  parser:option("--gpu", "One of " .. table.concat(lc.launch.gpus(), ", ") .. ".")
  parser:option("--kernel", "Compile this kernel, and explain the launch for it.")
    :args(2):argname { "<file>", "<name>" }
  parser:flag("--json", "Print the report as JSON.")
end

local function compile(path, name, gpu)
  local file, failure = io.open(words.input(path), "rb")
  local source = file and file:read("*a")
  if not (file and source) then
    error(failure or path .. " cannot be read", 0)
  end
  file:close()
  return lc.kernel(source, name, { gpu = gpu })
end

function command.run(args)
  local launch = {}
  for _, key in ipairs(LAUNCH_KEYS) do
    launch[key] = args[key]
  end
  if not (args.grid or args.width) then
    status.misused("explain needs --grid, or --width to work it out from")
  elseif not args.gpu then
    lc.device() -- raise here if the GPU will not start, so that it is not taken for misuse
  end
  local report = status.as_usage(lc.launch.explain, launch)
  if args.kernel then
    report = compile(args.kernel[1], args.kernel[2], args.gpu):explain(launch)
  end
  print(args.json and json(report) or tostring(report))
end

return command
