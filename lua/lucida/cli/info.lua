-- `lucida info`: the size, channels, type and format of image files.
local lc = require "lucida"
local status = require "lucida.cli.status"
local text = require "lucida.text"
local words = require "lucida.cli.words"

local command = { summary = "Show the size, channels, type and format of pictures." }

function command.declare(parser)
  parser:argument("file", "A picture; - is standard input."):args("+")
end

function command.run(args)
  local exit
  for _, path in ipairs(args.file) do
    local ok, info = pcall(lc.info, words.input(path))
    if ok then
      print(("%s: %dx%d, %s, %s, %s"):format(text.plain(path), info.width, info.height,
        text.counted(info.channels, "channel"), info.type, info.format))
    else
      status.complain(info)
      exit = status.FAILED
    end
  end
  return exit
end

return command
