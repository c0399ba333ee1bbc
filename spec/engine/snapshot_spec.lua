-- Plans and generated CUDA, compared with the files in snapshots/. A difference is not always a
-- fault, but it must be meant: read it, and accept it with UPDATE_SNAPSHOTS=1.
local lc = require "lucida"
local support = require "spec.support"

local FOLDER = "spec/engine/snapshots/"

-- Lua expressions over stored 1000x600 images: `grey`, `rgb` and `rgba` of u8, `deep` of u16,
-- `whole` of i32 and `real` of f32.
local PLANS = {
  "rgb:greyscale():darken(0.6):split_rows()",
  "rgb:crop(3, 5, 700, 400):flip('horizontal'):gamma(2.2)",
  "rgb:split_rows{stacked = true}",
  "rgb:split_columns{stacked = true}",
  "lc.merge_columns(grey, grey:invert())",
  "lc.merge_rows(grey, grey:invert()):darken(0.5)",
  "lc.join({rgb, rgb:blur(1)}, 'horizontal')",
  "lc.join({rgb, rgb:blur(1)}, 'vertical')",
  "rgb:pad(33, 2, 1, 0, {border = 'mirror'})",
  "rgb:composite(rgba:crop(0, 0, 100, 100), {x = 11, y = 7})",
  "rgb:transpose()",
  "rgb:rotate(90):blur(1)",
  "rgb:rotate(7)",
  "rgba:rotate(7, {filter = 'bicubic'})",
  "rgb:remap(lc.coords(300, 200))",
  "grey:blur(1, {radius = 2})",
  "rgb:blur(2)",
  "rgb:blur(3)",
  "rgba:blur(3)",
  "grey:blur(5)",
  "deep:blur(30)",
  "whole:blur(1)",
  "rgb:blur(0)",
  "rgb:box_blur(15)",
  "rgb:sharpen()",
  "rgba:sharpen(4):transpose()",
  "rgb:convolve{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}",
  "grey:convolve({{1, 2, 3, 4, 5, 6, 7, 8, 9}}, {scale = 45, offset = 1})",
  "grey:sobel()",
  "real:sobel{axis = 'x'} * real:sobel{axis = 'y'}",
  "rgb:greyscale():blur(1, {radius = 2}):sobel():threshold(40)",
  "grey:erode(2):dilate(2)",
  "grey:erode(2):dilate(2, {border = 'wrap'})",
  "grey:blur(1) - grey:blur(2)",
  "real:erode(50)",
  "rgb:median(1)",
  "real:median(2)",
  "rgb:resize(250)",
  "rgb:resize(250, {filter = 'box'})",
  "rgb:resize(250, {filter = 'nearest'})",
  "rgba:resize(800)",
  "grey:resize(2000)",
  "rgb:resize(20)",
  "rgb:resize(20, 1200)",
  "whole:resize(500)",
  "rgb:thumbnail(128, 128, {crop = true}):sharpen(0.8)",
  "real:dwt('9/7', 3)",
  "grey:dwt('5/3', 2):idwt('5/3', 2):cast('u8')",
  "rgb:blur(2):crop(400, 300, 64, 32)",
  "rgb:blur(10):crop(400, 300, 64, 32)",
  "rgb:resize(2000):crop(400, 300, 64, 32):invert()",
  "grey:median(2):rotate(7):crop(400, 300, 64, 32)",
}

local SOURCES = {
  "rgb:crop(3, 5, 700, 400):greyscale():darken(0.6)",
  "rgba:blur(1)",
  "grey:sobel():threshold(40)",
  "rgb:resize(250)",
  "real:dwt('9/7')",
}

local function passes_of(code)
  local function stored(channels, type)
    return lc.new(1000, 600, { (rawget(_G, "unpack") or rawget(table, "unpack"))(
      { 1, 2, 3, 4 }, 1, channels) }, type):compute()
  end
  local names = "local lc, grey, rgb, rgba, deep, whole, real = ..."
  local chain = support.compile(names .. " return " .. code)
  return chain(lc, stored(1), stored(3), stored(4), stored(1, "u16"), stored(1, "i32"),
    stored(1, "f32")):explain().passes
end

local function describe_pass(pass)
  local settings = {}
  for name, value in pass.source:gmatch("\nconstexpr int ([%w_]+) = (%-?%d+);") do
    settings[#settings + 1] = name .. "=" .. value
  end
  return ("  %s: %s, %d bytes, <<<%d, %d, %d>>>\n    %s\n"):format(pass.kernel,
    table.concat(pass.ops, " > "), pass.bytes, pass.launch.grid[1], pass.launch.block[1],
    pass.launch.shared, table.concat(settings, " "))
end

local function matches_snapshot(name, chains, show)
  local parts = {}
  support.using("cpu", function()
    for _, code in ipairs(chains) do
      parts[#parts + 1] = "-- " .. code .. "\n"
      for _, pass in ipairs(passes_of(code)) do
        parts[#parts + 1] = show(pass)
      end
    end
  end)
  local fresh = os.getenv("UPDATE_SNAPSHOTS") and FOLDER .. name or support.tmpdir() .. "/" .. name
  support.write(fresh, table.concat(parts))
  assert.equal("", (support.shell(("diff -u %s %s"):format(FOLDER .. name, fresh))))
end

describe("the snapshot", function()
  it("of plans is unchanged", function()
    matches_snapshot("plans.txt", PLANS, describe_pass)
  end)

  it("of generated source is unchanged", function()
    matches_snapshot("sources.txt", SOURCES, function(pass)
      return pass.source
    end)
  end)
end)
