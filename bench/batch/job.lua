-- job.lua JOB FOLDER COUNT OUTPUT [CODEC]: one timed process. It prints where its time went.
local lc = require "lucida"

local JOBS = {
  blur = function(img)
    return img:greyscale():blur(2)
  end,
  thumbnail = function(img)
    return img:thumbnail(512)
  end,
}
local STEPS = { "read", "check", "decode", "gpu_decode", "encode", "gpu_encode", "write" }

local paths = {}
for number = 1, tonumber(arg[3]) do
  paths[number] = ("%s/%d.jpg"):format(arg[2], number)
end
local now = require("lucida.core").now
local started = now()
lc.device()
local opened = now()
local options = { output = arg[4] .. "/{name}.jpg", codec = arg[5] }
local result, times = lc.batch(paths, JOBS[arg[1]], options)
assert(result.done == #paths, result.failed[1] and result.failed[1].error)

print(("  codec %s%s; %.2f s opening %s, %.2f s in lc.batch, of which %.2f s waiting for threads")
  :format(times.codec, times.hardware and " (hardware)" or "", opened - started, lc.device(),
    now() - opened, times.wait.seconds))
for _, name in ipairs(STEPS) do
  local step = times[name]
  if step.files > 0 then
    print(("  %-11s%6d files, %6.2f ms of a thread each"):format(name, step.files,
      1e3 * step.seconds / step.files))
  end
end
