-- lua spec/fuzz/seeds.lua HARNESS FOLDER: writes the harness's first inputs, if it has any.
local files = dofile("spec/codec/files.lua")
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

local seeds = {
  cache = { "CUBINFunction properties for k\n 8 bytes stack frame\n"
    .. "Used 32 registers, 64 bytes smem\n\0\5" .. ("\0"):rep(7) },
  exif = { files.exif(6, "II"), "Exif\0\0" .. files.exif(8, "MM") },
  stb = joined("tga", "hdr", "gif"),
}

for i, seed in ipairs(seeds[harness] or files.samples[harness] or {}) do
  local file = assert(io.open(folder .. "/seed-" .. i, "wb"))
  assert(file:write(seed))
  assert(file:close())
end
