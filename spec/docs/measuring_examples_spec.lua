-- The examples that measure, straighten and develop find what their pictures were made from.
local draw = dofile("examples/drawn/draw.lua")
local lc = require "lucida"
local support = require "spec.support"

-- Returns the example's output, and its folder.
local function run(name, ...)
  local folder, words = support.tmpdir(), {}
  for i, word in ipairs { ... } do
    words[i] = support.quote(word)
  end
  local output, status = support.shell(("LUCIDA_DEVICE=cpu %s examples/%s.lua %s %s"):format(
    support.lua, name, folder, table.concat(words, " ")))
  assert(status == 0, output)
  return output, folder
end

local function on_cpu(name, body)
  it(name, function() support.using("cpu", body) end)
end

describe("cells.lua", function()
  on_cpu("finds each drawn cell, and its size", function()
    local output, folder = run("cells")
    assert.matches("Found 48 cells", output)
    local csv, count = support.read(folder .. "/cells.csv"), 0
    for y, diameter in csv:gmatch('\n"drawn",%d+,.-,(.-),.-,(.-),') do
      assert.near(2 * (14 + 4 * math.floor(tonumber(y) / 120)), tonumber(diameter), 1)
      count = count + 1
    end
    assert.equal(48, count)
  end)

  on_cpu("keeps a file's name as text", function()
    local folder = support.tmpdir()
    lc.new(10, 10, 255):pad(45, 45, 45, 45):save(folder .. '/=a,"b".png')
    local output, status = support.shell(("here=$PWD; cd %s && LUCIDA_DEVICE=cpu %s "
      .. [[$here/examples/cells.lua . '=a,"b".png']]):format(folder, support.lua))
    assert(status == 0, output)
    local csv = support.read(folder .. "/cells.csv")
    assert.matches([["'=a,""b"".png",1,49.50,49.50,]], csv, 1, true)
  end)

  support.with_corpus("finds the one cell of a real micrograph", function()
    assert.matches("Found 1 cells", (run("cells", support.corpus .. "/photo/cell.png")))
  end)
end)

describe("straighten.lua", function()
  on_cpu("gives the drawn page back", function()
    local _, folder = run("straighten")
    local verse = draw.verse()
    local page = lc.load(folder .. "/straighten.png"):greyscale():resize(verse.width, verse.height)
    local wrong = page:lt(135):ne(verse):crop(4, 4, verse.width - 8, verse.height - 8)
    assert.is_true(wrong:stats()[1].mean / 255 < 0.01)
  end)

  on_cpu("takes a picture and its corners", function()
    local path, picture = support.tmpdir() .. "/photo.png", lc.noise(30, 20, 3)
    picture:save(path)
    local _, folder = run("straighten", path, "29", "0", "29", "19", "0", "19", "0", "0")
    assert.equal(0, lc.compare(picture:rotate(-90), lc.load(folder .. "/straighten.png")).max)
  end)
end)

describe("develop.lua", function()
  on_cpu("gives the drawn scene back, balanced to grey", function()
    local _, folder = run("develop")
    local scene = draw.still_life():colourspace("srgb", "linear")
    local means = scene:stats()
    local balanced = scene * { means[2].mean / means[1].mean, 1, means[2].mean / means[3].mean }
    local expected = balanced:clamp(0, 1):colourspace("linear", "srgb"):convert("u8")
    assert.is_true(lc.compare(expected, lc.load(folder .. "/develop.png")).psnr > 35)
  end)

  on_cpu("takes a frame, its pattern and its levels", function()
    local path = support.tmpdir() .. "/frame.pgm"
    lc.from_table({ { 600, 350 }, { 225, 600 } }, "u16"):save(path)
    local output = run("develop", path, "gbrg", "100", "1100")
    assert.matches("Gains of 4.00 for red and 2.00 for blue", output)
  end)
end)
