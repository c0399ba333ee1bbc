-- tensor.lua [FOLDER [PICTURE]]: a batch of 8x3x224x224 normalised floats, as an ImageNet network
-- takes for training. Each is a random crop of the picture. In Python: numpy.load("tensor.npy")
local lc = require "lucida"
local draw = dofile((arg[0]:match(".*/") or "") .. "drawn/draw.lua")

local folder = arg[1] or os.getenv("TMPDIR") or "/tmp"
local picture = arg[2] and lc.load(arg[2], { channels = 3, type = "u8" }) or draw.still_life()
picture:compute()

local SIDE, MEAN, DEVIATION = 224, { 0.485, 0.456, 0.406 }, { 0.229, 0.224, 0.225 }

local function random_crop()
  local width = math.random(math.ceil(picture.width / 3), picture.width)
  local height = math.random(math.ceil(picture.height / 3), picture.height)
  return picture:crop(math.random(0, picture.width - width),
    math.random(0, picture.height - height), width, height)
end

local crops, samples = {}, {}
for i = 1, 8 do
  crops[i] = random_crop():resize(SIDE, SIDE, { filter = "bilinear" })
  samples[i] = (crops[i] / 255 - MEAN) / DEVIATION
end

-- Nothing has been computed so far. On a GPU, one launch now runs all eight chains.
local tensor = lc.stack(samples)
tensor:save(folder .. "/tensor.npy")
lc.join(crops, "horizontal"):save(folder .. "/tensor.png")
print(("Wrote %s to %s/tensor.npy, and a picture of its crops"):format(tostring(tensor), folder))
