-- Checks that random pipelines give the same type, white and bytes in this checkout as in another
-- one, such as the last release. Exits with 1 if any does not.
local USAGE = [[
usage: tools/with-lucida lua5.4 spec/trust/same_bytes.lua OTHER FIRST_SEED COUNT [OPERATION...]
  OTHER      a checkout that is built for the same Lua; it runs on the CPU
  OPERATION  each pipeline holds at least one of those named
This checkout runs on its default device.
]]
local lc = require "lucida"
local pipeline = require "spec.trust.random.pipeline"
local support = require "spec.support"

local BATCH = 100

-- The other checkout runs this on a folder of pipelines, and leaves each one's result beside it.
local REPLAY = [[
local lc, input = require "lucida", require "spec.trust.random.input"
for seed = %d, %d do
  local image = assert(loadfile(("%%s/%%d.lua"):format(arg[1], seed)))(lc, input)
  local file = assert(io.open(("%%s/%%d.bytes"):format(arg[1], seed), "wb"))
  file:write(("%%s %%.0f "):format(image.type, image.white), image:bytes())
  file:close()
end
]]

-- Older checkouts have the script only in .ci.
local IN_OTHER = [[
cd %s && with=tools/with-lucida && { [ -e $with ] || with=.ci/with-lucida; } &&
  LUCIDA_DEVICE=cpu LUCIDA_BUILD=$PWD/build/%s $with %s %s/replay.lua %s]]

local other, first, count = arg[1], tonumber(arg[2] or ""), tonumber(arg[3] or "")
if not (first and count) then
  io.stderr:write(USAGE)
  os.exit(2)
end
local favoured = {}
for i = 4, #arg do
  favoured[i - 3] = arg[i]
end

local function replay(folder, from, to)
  support.write(folder .. "/replay.lua", REPLAY:format(from, to))
  local output, status = support.shell(IN_OTHER:format(support.quote(other),
    support.lua:match("[^/]+$"), support.lua, folder, folder))
  assert(status == 0, output)
end

local failed, last = 0, first + count - 1
for from = first, last, BATCH do
  local to, folder, drawn = math.min(from + BATCH - 1, last), support.tmpdir(), {}
  for seed = from, to do
    drawn[seed] = pipeline.draw(seed, favoured)
    support.write(("%s/%d.lua"):format(folder, seed),
      "local lc, input = ...\n" .. pipeline.text(drawn[seed]))
  end
  replay(folder, from, to)
  for seed = from, to do
    local image, launch = pipeline.build(drawn[seed])
    local got = ("%s %.0f "):format(image.type, image.white) .. image:compute(launch):bytes()
    if got ~= support.read(("%s/%d.bytes"):format(folder, seed)) then
      failed = failed + 1
      io.write(("-- seed %d differs\n%s"):format(seed, pipeline.text(drawn[seed])))
    end
  end
  support.shell("rm -r " .. folder)
end
print(("seeds %d-%d on %s: %d differ from %s"):format(first, last, lc.device(), failed, other))
os.exit(failed == 0 and 0 or 1)
