-- main.lua WORK TOOLS ROWS PEERS: from folder to folder, timing whole processes. bench/batch.mk
-- explains ROWS, and TOOLS is the folder of the C programs that it builds.
local core = require "lucida.core"
local lc = require "lucida"
local lfs = require "lfs"
local photos = require "bench.batch.photos"
local support = require "spec.support"

local work, tools, wanted, peers = arg[1], arg[2], arg[3], arg[4]
local outputs, gpu = work .. "/out", support.gpu
local PYTHON = os.getenv("PYTHON") or "python3"
local THUMBNAIL, BLUR = "img:thumbnail(512)", "img:greyscale():blur(2)"

io.stdout:setvbuf("line")

local function say(format, ...)
  print(format:format(...))
end

-- Runs a command. Returns its seconds, its peak memory in bytes and what it printed.
local function measure(words)
  local line = support.quote(tools .. "/measure")
  for _, word in ipairs(words) do
    line = line .. " " .. support.quote(tostring(word))
  end
  local output, status = support.shell(line)
  support.shell("rm -rf " .. support.quote(outputs))
  assert(status == 0, output)
  local printed, seconds, bytes = output:match("^(.*)\n(%S+) (%d+)\n$")
  return tonumber(seconds), tonumber(bytes), printed
end

-- Prints how a command does over `count` files. Returns its files a second, and its peak memory.
local function report(who, count, words)
  local seconds, bytes = measure(words)
  say("  %-8s %6d files in %5.2f s: %6.0f a second, in %4.0f MB", who, count, seconds,
    count / seconds, bytes / 1e6)
  return count / seconds, bytes
end

local function inputs(row, count)
  return photos.folder(work, tools, row.size, row.restarts, count)
end

local function lucida_run(row, count)
  local words = { "env", "-u", "LUCIDA_DEVICE", support.lua, "lua/lucida/cli/main.lua", "run",
    row.edit or "img", inputs(row, count), "-o", outputs .. "/" }
  words[#words + 1] = row.device and "--device=" .. row.device
  words[#words + 1] = not row.edit and "--fit=512" or nil
  return words
end

local function lucida_each(row, count)
  return { "env", "LUCIDA_DEVICE=" .. row.device, support.lua, "bench/batch/each.lua",
    inputs(row, count), count }
end

-- Compiles the row's kernels, unless an earlier run in this folder has done so.
local function warm_up(row, command)
  if lfs.mkdir(("%s/warm-%s"):format(work, row.name)) then
    measure(command(row, 4))
  end
end

local function beside_vips(row)
  warm_up(row, lucida_run)
  local rate, bytes = report("lucida", row.count, lucida_run(row, row.count))
  if not peers:find("vips") or row.peer_count == 0 then
    return
  elseif select(2, support.shell(support.quote(PYTHON) .. " -c 'import pyvips'")) ~= 0 then
    say("  libvips is missing: pip install 'pyvips[binary]'")
  else
    local their_rate, their_bytes = report("libvips", row.peer_count, { PYTHON,
      "bench/batch/vips.py", row.edit == BLUR and "blur" or "thumbnail",
      inputs(row, math.max(row.count, row.peer_count)), row.peer_count, outputs })
    say("  lucida has %.2f times the rate, in %.2f times the memory", rate / their_rate,
      bytes / their_bytes)
  end
end

local function beside_reading(row)
  warm_up(row, lucida_each)
  local rate = report("lucida", row.count, lucida_each(row, row.count))
  local read = report("reading", row.count,
    { tools .. "/read_files", inputs(row, row.count), row.count })
  say("  lucida has %.0f%% of the rate of reading", 100 * rate / read)
end

-- These time themselves, since a training loop lasts too long for its start to matter.
local function beside_torchvision(row)
  local folder = inputs(row, row.count)
  local _, _, printed = measure { support.lua, "bench/batch/loader.lua", folder, row.count }
  if peers:find("torch") and row.peer_count > 0 then
    printed = printed .. select(3, measure { PYTHON, "bench/batch/torchvision_loader.py", folder,
      math.min(row.count, row.peer_count) })
  end
  for who, rate in printed:gmatch("([^\n]+)\t(%d+)") do
    say("  %-24s %6d a second", who, tonumber(rate))
  end
end

local function median_of(count, take_time)
  local times = {}
  for i = 1, count do
    times[i] = take_time()
  end
  table.sort(times)
  return times[math.ceil(count / 2)]
end

local function one_picture(row)
  local seconds = median_of(row.count, function()
    return measure(lucida_run(row, 1))
  end)
  say("  lucida   %.3f s, the median of %d processes", seconds, row.count)
end

-- Calls in this process, each until the pixels are on the card.
local function one_load(row)
  support.using(gpu, function()
    for _, size in ipairs { "small", "12mp", "48mp" } do
      local path = photos.folder(work, tools, size, row.restarts, 1) .. "/1.jpg"
      for _, codec in ipairs { "gpu", "cpu" } do
        say("  %-5s codec=%s %7.2f ms", size, codec, 1e3 * median_of(row.count, function()
          local start = core.now()
          lc.load(path, { codec = codec }):free()
          lc.sync()
          return core.now() - start
        end))
      end
    end
  end)
end

local function png(row)
  local photo, path = lc.load(inputs(row, 1) .. "/1.jpg"), work .. "/photo.png"
  local start = core.now()
  photo:save(path)
  local ours = core.now() - start
  say("  lucida           %.2f s, %.1f MB", ours, lfs.attributes(path, "size") / 1e6)
  support.write(work .. "/raw", photo:bytes())
  local _, _, printed = measure { tools .. "/stb_png", work .. "/raw", photo.width, photo.height,
    path }
  say("  stb_image_write  %.2f s, %.1f MB: lucida has %.1f times the rate", tonumber(printed),
    lfs.attributes(path, "size") / 1e6, tonumber(printed) / ours)
end

-- A row with no `edit` is run with --fit 512. The counts keep each process to a few seconds on an
-- H100 with 16 cores.
local ROWS = {
  { name = "thumbnails", title = "12 MP to thumbnails of 512", run = beside_vips, device = "cuda",
    size = "12mp", restarts = "none", edit = THUMBNAIL, count = 6000, peer_count = 1000 },
  { name = "restarts", title = "the same, with restart markers", run = beside_vips, device = "cuda",
    size = "12mp", restarts = "all", edit = THUMBNAIL, count = 6000, peer_count = 1000 },
  { name = "fit", title = "12 MP with --fit 512", run = beside_vips, device = "cuda",
    size = "12mp", restarts = "half", count = 6000, peer_count = 1000 },
  { name = "blur", title = "12 MP, greyscale + blur(2), to full-size JPEG", run = beside_vips,
    device = "cuda", size = "12mp", restarts = "half", edit = BLUR, count = 6000,
    peer_count = 256 },
  { name = "each", title = "500x375 through lc.each", run = beside_reading, device = "cuda",
    size = "small", restarts = "half", count = 60000 },
  { name = "loader", title = "500x375 to random crops in NCHW batches", run = beside_torchvision,
    device = "cuda", size = "small", restarts = "none", count = 60000, peer_count = 20480 },
  { name = "cpu12", title = "12 MP with --fit 512, on the CPU", run = beside_vips, device = "cpu",
    size = "12mp", restarts = "half", count = 1000, peer_count = 1000 },
  { name = "cpu48", title = "48 MP with --fit 512, on the CPU", run = beside_vips, device = "cpu",
    size = "48mp", restarts = "half", count = 400, peer_count = 400 },
  { name = "one", title = "one 500x375 picture, with no --device", run = one_picture,
    size = "small", restarts = "none", edit = BLUR, count = 5 },
  { name = "load", title = "one lc.load onto the card", run = one_load, device = "cuda",
    size = "12mp", restarts = "none", count = 9 },
  { name = "png", title = "writing a 12 MP PNG", run = png, size = "12mp", restarts = "none" },
}

-- The row that NAME[:COUNT[:PEER_COUNT]] asks for.
local function parse_row(word)
  local name, count, peer_count = word:match("^(%w+):?(%d*):?(%d*)$")
  local names = {}
  for i, row in ipairs(ROWS) do
    if row.name == name and tonumber(count) ~= 0 then
      row.count = tonumber(count) or row.count
      row.peer_count = tonumber(peer_count) or row.peer_count
      return row
    end
    names[i] = row.name
  end
  error(("%s is not NAME[:COUNT[:PEER_COUNT]], with a COUNT above 0 and one of these names: %s")
    :format(word, table.concat(names, ", ")), 0)
end

local chosen = {}
for word in wanted:gmatch("%S+") do
  chosen[#chosen + 1] = parse_row(word)
end

lc.use("cpu")
lfs.mkdir(work)
say("%s; %s", lc.devices()[1].name, gpu and lc.devices()[2].name or "no GPU")
for _, row in ipairs(chosen[1] and chosen or ROWS) do
  if row.device == "cuda" and not gpu then
    say("\n%s: %s\n  needs a GPU", row.name, row.title)
  else
    local size = lfs.attributes(inputs(row, 1) .. "/1.jpg", "size")
    say("\n%s: %s (files of about %.3g MB)", row.name, row.title, size / 1e6)
    row.run(row)
  end
end
