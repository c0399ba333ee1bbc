-- Small image files built byte by byte from their formats' definitions, for specs and fuzz seeds.
local files = {}

function files.le(value, size)
  local bytes = {}
  for i = 1, size do
    bytes[i] = string.char(math.floor(value / 256 ^ (i - 1)) % 256)
  end
  return table.concat(bytes)
end

function files.be(value, size)
  return files.le(value, size):reverse()
end

local le, be, char = files.le, files.be, string.char

-- `file` with `bytes` written over it from `offset`, which counts from 0.
function files.patch(file, offset, bytes)
  return file:sub(1, offset) .. bytes .. file:sub(offset + #bytes + 1)
end

-- A TIFF directory, then `payload`. `tags` maps a tag's number to a short or a list of shorts, or
-- to {at = offsets into the payload}. `order` is "II" (the default) or "MM".
function files.directory(tags, payload, order)
  local put, numbers, entries, spilt = order == "MM" and be or le, {}, {}, ""
  for number in pairs(tags) do
    numbers[#numbers + 1] = number
  end
  table.sort(numbers)
  local start = 8 + 2 + 12 * #numbers + 4
  for i, number in ipairs(numbers) do
    local tag = type(tags[number]) == "table" and tags[number] or { tags[number] }
    local values = ""
    for _, value in ipairs(tag.at or tag) do
      values = values .. put(value + (tag.at and start or 0), 2)
    end
    local field = (values .. "\0\0"):sub(1, 4)
    if #values > 4 then
      field, spilt = put(start + #payload + #spilt, 4), spilt .. values
    end
    entries[i] = put(number, 2) .. put(3, 2) .. put(#values / 2, 4) .. field
  end
  return (order or "II") .. put(42, 2) .. put(8, 4) .. put(#numbers, 2) .. table.concat(entries)
    .. put(0, 4) .. payload .. spilt
end

function files.exif(orientation, order)
  return files.directory({ [256] = 3, [274] = orientation }, "", order)
end

-- An uncompressed TIFF of these strips or tiles: 8-bit grey, unless `tags` says otherwise.
function files.tiff(width, height, blocks, tags, order)
  local all = { [256] = width, [257] = height, [258] = 8, [259] = 1, [262] = 1 }
  for number, value in pairs(tags or {}) do
    all[number] = value
  end
  local offsets, sizes, at = {}, {}, 0
  for i, block in ipairs(blocks) do
    offsets[i], sizes[i], at = at, #block, at + #block
  end
  all[all[322] and 324 or 273], all[all[322] and 325 or 279] = { at = offsets }, sizes
  return files.directory(all, table.concat(blocks), order)
end

local function xor(a, b)
  local result = 0
  for bit = 0, 31 do
    result = result + (math.floor(a / 2 ^ bit) + math.floor(b / 2 ^ bit)) % 2 * 2 ^ bit
  end
  return result
end

function files.png_chunk(name, data)
  local text, crc = name .. data, 0xffffffff
  for i = 1, #text do
    crc = xor(crc, text:byte(i))
    for _ = 1, 8 do
      crc = crc % 2 == 1 and xor((crc - 1) / 2, 0xedb88320) or crc / 2
    end
  end
  return be(#data, 4) .. text .. be(0xffffffff - crc, 4)
end

function files.jpeg_with_exif(jpeg, exif)
  return jpeg:sub(1, 2) .. "\255\225" .. be(#exif + 8, 2) .. "Exif\0\0" .. exif .. jpeg:sub(3)
end

function files.riff_chunk(name, data)
  return name .. le(#data, 4) .. data .. ("\0"):rep(#data % 2)
end

-- An extended WebP of these chunks.
function files.webp(width, height, flags, chunks)
  local header = files.riff_chunk("VP8X", le(flags, 4) .. le(width - 1, 3) .. le(height - 1, 3))
  return files.riff_chunk("RIFF", "WEBP" .. header .. chunks)
end

-- `between` is the palette or the masks; by default 16 greys, each its own index.
function files.bmp(width, height, bits, method, raster, between)
  if not between then
    between = ""
    for i = 0, 15 do
      between = between .. char(i, i, i, 0)
    end
  end
  local start = 54 + #between
  return "BM" .. le(start + #raster, 4) .. le(0, 4) .. le(start, 4) .. le(40, 4) .. le(width, 4)
    .. le(height, 4) .. le(1, 2) .. le(bits, 2) .. le(method, 4) .. le(#raster, 4) .. le(0, 16)
    .. between .. raster
end

function files.tga(width, height, kind, bits, flags, raster)
  return char(0, 0, kind) .. le(0, 9) .. le(width, 2) .. le(height, 2) .. char(bits, flags)
    .. raster
end

function files.hdr(width, height, raster)
  return ("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n"):format(height, width) .. raster
end

-- A GIF whose screen is 3x1, with background 1, and whose frame is `width` wide from x = 1. Colour
-- i is (3i + 1, 3i + 2, 3i + 3). With 7-bit indices, LZW's first codes are whole bytes.
function files.gif(width, indices, transparent)
  local control = transparent and "!\249\4\1\0\0" .. char(transparent, 0) or ""
  return "GIF89a\3\0\1\0\129\1\0" .. "\1\2\3\4\5\6\7\8\9\10\11\12" .. control
    .. ",\1\0\0\0" .. le(width, 2) .. "\1\0\0"
    .. char(7, #indices + 2, 128) .. indices .. "\129\0;"
end

-- One valid file of each kind, by format.
files.samples = {
  pnm = {
    "P1\n3 2\n101\n010",
    "P2\n# note\n2 1\n9\n3 9",
    "P3 1 1 9 1 2 3",
    "P4\n9 1\n\170\128",
    "P5\r\n2 1\r\n1023\r\n\1\2\3\4",
    "P6\n1 1\n255\nabc",
    "P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\nab",
  },
  bmp = {
    files.bmp(4, 3, 8, 1, "\4\1\0\0" .. "\0\3\2\3\4\0\1\5\0\0" .. "\0\2\2\0\2\6\0\1"),
    files.bmp(5, 2, 4, 2, "\5\18\0\0" .. "\0\5\52\86\112\0\0\1"),
    files.bmp(3, -2, 4, 0, "\18\48\0\0\69\96\0\0"),
    files.bmp(1, 1, 24, 0, "abc\0", ""),
    files.bmp(2, 1, 16, 3, "\0\248\16\4", le(0xf800, 4) .. le(0x7e0, 4) .. le(0x1f, 4)),
  },
  tga = {
    files.tga(2, 2, 3, 8, 0x30, "\1\2\3\4"),
    files.tga(3, 1, 10, 24, 0, "\129abc\0def"),
    files.patch(files.tga(2, 1, 1, 8, 0, "abcdef\1\0"), 1, "\1\1\0\0\2\0\24"),
  },
  hdr = {
    files.hdr(2, 1, "\128\64\32\129\1\2\128\136"),
    files.hdr(8, 1, "\2\2\0\8" .. "\136\128" .. "\8abcdefgh" .. "\136\0" .. "\136\129"),
  },
  gif = { files.gif(2, "\2\3"), files.gif(2, "\2\3", 3) },
  tiff = {
    files.tiff(3, 2, { "\1\2\3", "\4\5\6" }, { [278] = 1 }),
    files.tiff(2, 1, { "\1\2", "\3\4", "\5\6" }, { [262] = 2, [277] = 3, [284] = 2 }, "MM"),
    files.tiff(2, 1, { "\64" }, { [258] = 1, [262] = 3, [320] = { 257, 514, 0, 0, 65535, 0 } }),
    files.tiff(17, 1, { ("\1"):rep(256), ("\2"):rep(256) }, { [322] = 16, [323] = 16 }),
    files.tiff(1, 1, { "\20\51" }, { [277] = 2, [338] = 1 }),
    files.tiff(1, 1, { "\255\0\0\0" }, { [262] = 5, [277] = 4 }),
  },
}

return files
