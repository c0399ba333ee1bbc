-- accuracy.lua EXPRESSION WIDTH HEIGHT CHANNELS TYPE: lucida's side of accuracy.py. Reads `img` as
-- raw samples from standard input, and writes a line with the result's shape, then its samples.
local lc = require "lucida"

local compile = rawget(_G, "loadstring") or load
local chain = assert(compile("local lc, img = ...; return " .. arg[1]))

local function whole(word)
  return math.floor(assert(tonumber(word)))
end

local input = lc.from_bytes(io.read("*a"), whole(arg[2]), whole(arg[3]), whole(arg[4]), arg[5])
local result = chain(lc, input)
io.write(("%d %d %d %s\n"):format(result.height, result.width, result.channels, result.type))
io.write(result:bytes())
