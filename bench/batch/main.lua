-- main.lua WORK COUNT PEERS STB_PNG: from folder to folder, timing whole processes.
local core = require "lucida.core"
local lc = require "lucida"
local lfs = require "lfs"
local photos = require "bench.batch.photos"
local support = require "spec.support"

local work, count, peers, stb_png = arg[1], tonumber(arg[2]), arg[3], arg[4]
assert(count and count >= 1 and count % 1 == 0, "COUNT must be a whole number of at least 1")
local corpus = assert(support.corpus, "set LUCIDA_CORPUS to the folder of real images")
local inputs, outputs = work .. "/in", work .. "/out"
local PYTHON = os.getenv("PYTHON") or "python3"
local JOBS = { { "blur", "greyscale + blur(2)", 4 }, { "thumbnail", "512-pixel thumbnails", 1.5 } }

io.stdout:setvbuf("line")

local function say(format, ...)
  print(format:format(...))
end

-- The seconds that a command takes, or nil if it fails; and what it prints.
local function timed(...)
  local words = { ... }
  for i, word in ipairs(words) do
    words[i] = support.quote(tostring(word))
  end
  local start = core.now()
  local output, status = support.shell(table.concat(words, " "))
  local seconds = core.now() - start
  support.shell("rm -rf " .. support.quote(outputs))
  return status == 0 and seconds or nil, output
end

local function lucida(device, job, folder, files, codec)
  return assert(timed("env", "LUCIDA_DEVICE=" .. device, support.lua, "bench/batch/job.lua", job,
    folder, files, outputs, codec))
end

local function make_inputs()
  local distinct, bytes = photos.make(corpus, inputs, count), 0
  for number = 1, count do
    local path = ("%s/%d.jpg"):format(inputs, number)
    if number > distinct then
      assert(lfs.link(("%s/%d.jpg"):format(inputs, (number - 1) % distinct + 1), path))
    end
    bytes = bytes + lfs.attributes(path, "size")
  end
  say("%d JPEGs of %dx%d, %d distinct, %.2f MB each; %s; %s", count, photos.WIDTH, photos.HEIGHT,
    distinct, bytes / count / 1e6, lc.devices()[1].name, (lc.devices()[2] or {}).name or "no GPU")
end

local function compare_with_vips(device, job, title, target)
  local first = lucida(device, job, inputs, 1) -- also fills the kernel cache for the next run
  local ours, details = lucida(device, job, inputs, count)
  say("\n%s\n  lucida  %.2f s, %.1f images/s (one file, with its compiles: %.2f s)\n%s", title,
    ours, count / ours, first, details:sub(1, -2))
  local theirs = peers:find("vips")
    and timed(PYTHON, "bench/batch/vips.py", job, inputs, count, outputs)
  if not theirs then
    return say("  libvips -")
  end
  say("  libvips %.2f s, %.1f images/s: lucida is %.2fx (target on a GPU: %gx)", theirs,
    count / theirs, theirs / ours, target)
end

local function distance_from_libjpeg()
  local largest, sum, samples, files, worst = 0, 0, 0, 0, "none"
  for _, folder in ipairs { "jpeg", "exif", "photo" } do
    for name in lfs.dir(corpus .. "/" .. folder) do
      local bytes = name:find("%.jpe?g$") and support.read(corpus .. "/" .. folder .. "/" .. name)
      if bytes and core.is_sound_baseline(bytes) then
        local ours = lc.decode(bytes, { codec = "gpu" }):to("cpu")
        local theirs = lc.decode(bytes):to("cpu")
        local apart, size = lc.compare(ours, theirs).max, ours.width * ours.height * ours.channels
        local planes = lc.join({ (ours - theirs):abs():split_channels() }, "vertical")
        sum, samples, files = sum + planes:stats()[1].mean * size, samples + size, files + 1
        if apart > largest then
          largest, worst = apart, name
        end
      end
    end
  end
  say("\nnvJPEG from libjpeg-turbo over %d files: %.3f levels on average, %d at most (%s)", files,
    sum / samples, largest, worst)
end

-- Finds the image size below which the CPU beats the GPU from a cold start. A process's time is
-- close to linear in the number of pixels, so two sizes are enough to find where the lines cross.
local function cold_start(gpu)
  local photo, times = lc.load(inputs .. "/1.jpg"), {}
  say("\none image, greyscale + blur(2), whole process, kernels cached")
  for i, width in ipairs { 640, 8000 } do
    local image = photo:resize(width)
    image:save(work .. "/1.jpg")
    local row = { size = image.width * image.height / 1e6, cpu = lucida("cpu", "blur", work, 1) }
    row.gpu = gpu and math.min(lucida(gpu, "blur", work, 1), (lucida(gpu, "blur", work, 1)))
    say("  %5.1f MP: CPU %.3f s, GPU %s", row.size, row.cpu,
      gpu and ("%.3f s"):format(row.gpu) or "-")
    times[i] = row
  end
  if gpu then
    local small, large = times[1], times[2]
    local lag = small.gpu - small.cpu
    local gain = (lag - (large.gpu - large.cpu)) / (large.size - small.size)
    say("  the CPU wins %s", gain <= 0 and "at both sizes"
      or ("below about %.0f MP"):format(math.max(0, small.size + lag / gain)))
  end
end

local function png()
  local photo, path = lc.load(inputs .. "/1.jpg"), work .. "/photo.png"
  local start = core.now()
  photo:save(path)
  local ours = core.now() - start
  say("\n12 MP PNG\n  lucida           %.2f s, %.1f MB", ours, lfs.attributes(path, "size") / 1e6)
  support.write(work .. "/raw", photo:bytes())
  local ok, seconds = timed(stb_png, work .. "/raw", photo.width, photo.height, path)
  if not ok then
    return say("  stb_image_write  -")
  end
  say("  stb_image_write  %.2f s, %.1f MB: lucida is %.1fx (target: 2.5x, and smaller)",
    tonumber(seconds), lfs.attributes(path, "size") / 1e6, tonumber(seconds) / ours)
end

local device = lc.device()
local gpu = device ~= "cpu" and device or nil
lc.use("cpu")
make_inputs()
for _, job in ipairs(JOBS) do
  compare_with_vips(device, job[1], job[2], job[3])
end
cold_start(gpu)
png()
lc.use(device)
if pcall(lc.load, inputs .. "/1.jpg", { codec = "gpu" }) then
  distance_from_libjpeg()
else
  say("\nnvJPEG from libjpeg-turbo: -")
end
