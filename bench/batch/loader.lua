-- loader.lua FOLDER COUNT: what a training loop asks of 1.jpg to COUNT.jpg. Each gets a random
-- crop, which is resized and normalised, in NCHW batches. Prints the pictures a second, leaving out
-- the first batches. torchvision_loader.py does the same.
local lc = require "lucida"
local now = require("lucida.core").now

local BATCH, UNTIMED_BATCHES, SIDE = 256, 8, 224
local MEAN, DEVIATION = { 0.485, 0.456, 0.406 }, { 0.229, 0.224, 0.225 }

local function sample(picture)
  local width, height = math.random(150, 400), math.random(150, 300)
  local crop = picture:crop(math.random(0, picture.width - width),
    math.random(0, picture.height - height), width, height)
  return (crop:resize(SIDE, SIDE, { filter = "bilinear" }) / 255 - MEAN) / DEVIATION
end

local paths = {}
for number = 1, tonumber(arg[2]) do
  paths[number] = ("%s/%d.jpg"):format(arg[1], number)
end

local samples, batches, start = {}, 0, nil
for _, picture, failure in lc.each(paths) do
  samples[#samples + 1] = sample(assert(picture, failure))
  if #samples == BATCH then
    lc.stack(samples):free()
    samples, batches = {}, batches + 1
    if batches == UNTIMED_BATCHES then
      lc.sync()
      start = now()
    end
  end
end
lc.sync()
assert(batches > UNTIMED_BATCHES, "too few files")
print(("lucida\t%.0f"):format((batches - UNTIMED_BATCHES) * BATCH / (now() - start)))
