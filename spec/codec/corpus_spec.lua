local lc = require "lucida"
local support = require "spec.support"

-- How many files expected.tsv lists, so that a run without the corpus can count what it skips.
local FILE_COUNT = 168

-- The rows of expected.tsv; without the corpus, as many rows that have only a name.
local function expected_rows()
  local rows = {}
  if not support.corpus then
    for i = 1, FILE_COUNT do
      rows[i] = { file = "number " .. i }
    end
    return rows
  end
  local lines = support.read(support.corpus .. "/expected.tsv")
  for file, width, height, channels, kind, list in
    lines:gmatch("\n(%S+)\t(%d+)\t(%d+)\t(%d)\t(%w+)\t(%S+)")
  do
    local shape = { tonumber(width), tonumber(height), tonumber(channels), kind }
    rows[#rows + 1] = { file = file, shape = shape, means = list }
  end
  return rows
end

local function path_of(file)
  return support.corpus .. "/" .. file
end

local function means(img)
  local result = {}
  if img.type == "u8" then -- the photographs are too large for tables
    local bytes = img:bytes()
    for c = 1, img.channels do
      local sum = 0
      for i = c, #bytes, img.channels do
        sum = sum + bytes:byte(i)
      end
      result[c] = sum / (img.width * img.height)
    end
    return result
  end
  for _, row in ipairs(img:to_table()) do
    for _, pixel in ipairs(row) do
      for c, value in ipairs(type(pixel) == "table" and pixel or { pixel }) do
        result[c] = (result[c] or 0) + value / (img.width * img.height)
      end
    end
  end
  return result
end

local function tolerance(file)
  local inexact = file:find("%.jpe?g$") or file:find("lossy") or file:find("rgb16")
  return inexact and 0.5 or file:find("%.hdr$") and 0.002 or 0.001
end

local formats = { jpg = "jpeg", pbm = "pnm", pgm = "pnm", ppm = "pnm" }

describe("the corpus file", function()
  local it, rows = support.with_corpus, expected_rows()

  it("count is the one that a run without the corpus reports", function()
    assert.equal(#rows, FILE_COUNT, "set FILE_COUNT to the number of files")
  end)

  for _, row in ipairs(rows) do
    local file, shape = row.file, row.shape

    it(file .. " has its expected shape and means", function()
      local img, info = lc.load(path_of(file)), lc.info(path_of(file))
      assert.same(shape, { img.width, img.height, img.channels, img.type })
      assert.same(shape, { info.width, info.height, info.channels, info.type })
      local extension = file:match("%w+$")
      assert.equal(formats[extension] or extension, info.format)
      local got = means(img)
      for mean in row.means:gmatch("[^,]+") do
        assert.near(tonumber(mean), table.remove(got, 1), tolerance(file))
      end
    end)

    it(file .. ", cut short, is refused by name or loads whole", function()
      local bytes, whole = support.read(path_of(file)), lc.load(path_of(file)):bytes()
      local path = support.tmpdir() .. "/cut-" .. file:match("[^/]+$")
      for _, size in ipairs { 0, 3, 17, #bytes / 10, #bytes / 2, #bytes * 0.9, #bytes - 5, -2 } do
        support.write(path, bytes:sub(1, math.floor(size)))
        local loaded, result = pcall(lc.load, path)
        if loaded then
          assert.is_true(result:bytes() == whole, "a part loaded from " .. size .. " bytes")
        else
          assert.matches(path, result, 1, true)
        end
      end
    end)
  end

  for orientation = 2, 8 do
    it("of orientation " .. orientation .. " comes upright", function()
      local img = lc.load(path_of("exif/Landscape_" .. orientation .. ".jpg"))
      local got = means(img:crop(0, 0, 300, 225))
      for c, mean in ipairs { 101.0, 102.7, 91.1 } do
        assert.near(mean, got[c], 0.5)
      end
    end)
  end

  for _, twin in ipairs { "pal8topdown", "pal8rle", "pal8os2" } do
    it(twin .. ".bmp has the pixels of pal8.bmp", function()
      local expected = lc.load(path_of("bmp/pal8.bmp")):bytes()
      assert.is_true(expected == lc.load(path_of("bmp/" .. twin .. ".bmp")):bytes())
    end)
  end

  it("of a progressive JPEG is refused when it ends between scans", function()
    local jpeg = support.read(path_of("jpeg/video-001.q50.444.progressive.jpeg"))
    support.fails(function()
      lc.decode(jpeg:match("^(.*)\255\218"))
    end, "cut short")
  end)

  it("of a JPEG with a scan for each component is refused without the last", function()
    local jpeg = support.read(path_of("jpeg/flower_small.q85_420_non_interleaved.jpg"))
    support.fails(function()
      lc.decode(jpeg:match("^(.*)\255\218") .. "\255\217")
    end, "cut short")
  end)
end)
