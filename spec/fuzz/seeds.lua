-- lua spec/fuzz/seeds.lua HARNESS FOLDER: writes the harness's first inputs, if it has any.
local files = dofile("spec/codec/files.lua")
local tagged = dofile("spec/codec/tagged.lua")
local blocks = dofile("spec/metadata/blocks.lua")
local animations = require("spec.codec.animations").samples
local harness, folder = ...

local function joined(...)
  local all = {}
  for _, format in ipairs { ... } do
    for _, file in ipairs(files.samples[format]) do
      all[#all + 1] = file
    end
  end
  return all
end

local function tiffs()
  local all = joined("tiff")
  for _, file in ipairs(require("spec.codec.tiffs").seeds()) do
    all[#all + 1] = file
  end
  return all
end

local function binary(parts)
  local sizes = ""
  for _, part in ipairs(parts) do
    sizes = sizes .. string.char(#part) .. ("\0"):rep(7)
  end
  return table.concat(parts, "\0") .. "\0" .. sizes
end

local function jpegs()
  local writer, all = require "spec.jpeg.writer", {}
  for i, sampling in ipairs { { { 1, 1 } }, { { 2, 2 }, { 1, 1 }, { 1, 1 } } } do
    all[i] = writer.jpeg({ width = 40, height = 20, sampling = sampling, restart = 2 }, math.random)
  end
  return all
end

local function bmps()
  local all = files.samples.bmp
  all[#all + 1] = tagged.bmp(124, 32, 0, { 0, 0, 0, 0xff000000 }, "abcd", "profile")
  return all
end

local seeds = {
  baseline = jpegs(),
  bmp = bmps(),
  cache = { binary { "CUBIN", "Function properties for k\n8 bytes stack frame\nUsed 32 registers\n",
    "k", "PTX" } },
  exif = { files.exif(6, "II"), "Exif\0\0" .. files.exif(8, "MM"), blocks.PHONE },
  gif = { animations.gif, files.samples.gif[1], files.samples.gif[2] },
  webp = { animations.webp, animations.still_webp },
  heif = dofile("spec/codec/heif_files.lua").seeds,
  pnm_stream = { table.concat(files.samples.pnm, "\n"), files.samples.pnm[4]:rep(3) },
  jpeg = { tagged.jpeg_seed(jpegs()[1]), jpegs()[2] },
  npy = require("spec.codec.arrays").seeds,
  png = tagged.png_seeds(),
  stb = files.samples.hdr,
  tiff = tiffs(),
  xmp = { blocks.EDITED, blocks.xmp("", "<dc:creator>&#233;<![CDATA[a]]><!--b--></dc:creator>") },
}

for i, seed in ipairs(seeds[harness] or files.samples[harness] or {}) do
  local file = assert(io.open(folder .. "/seed-" .. i, "wb"))
  assert(file:write(seed))
  assert(file:close())
end
