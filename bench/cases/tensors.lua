-- `lc.stack` as a training loader uses it: each call draws new boxes, builds the chains, and stacks
-- them. The time is that of the whole batch.
local lc = require "lucida"
local target = require "bench.target"

local MEAN, DEVIATION = { 0.485, 0.456, 0.406 }, { 0.229, 0.224, 0.225 }

local function normalised_crop(img, side)
  local width, height = math.random(150, 400), math.random(150, 300)
  local crop = img:crop(math.random(0, img.width - width), math.random(0, img.height - height),
    width, height)
  return (crop:resize(side, side, { filter = "bilinear" }) / 255 - MEAN) / DEVIATION
end

local function case(count, side, what, use)
  return {
    name = ("%d crops to %dx%d, %s"):format(count, side, side, what),
    width = 1,
    height = 1,
    prepare = function()
      local images = {}
      for i = 1, count do
        images[i] = lc.noise(400 + i % 256, 300 + i % 256, 3, "u8", i):compute()
      end
      return images
    end,
    call = function(images)
      local crops = {}
      for i, img in ipairs(images) do
        crops[i] = normalised_crop(img, side)
      end
      use(crops)
    end,
  }
end

local function stacked(count, side, layout, type)
  local result = case(count, side, layout .. " " .. type, function(crops)
    lc.stack(crops, { layout = layout, type = type }):free()
  end)
  result.targets = { target.microseconds(count * 12.5) }
  return result
end

return function()
  return {
    title = "Random crops, resized and normalised",
    columns = {},
    case(256, 224, "each computed alone", function(crops)
      for _, crop in ipairs(crops) do
        crop:compute():free()
      end
    end),
    stacked(256, 224, "nchw", "f32"),
    stacked(256, 224, "nhwc", "f16"),
    stacked(256, 227, "nchw", "f32"),
    stacked(256, 96, "nchw", "f32"),
    stacked(32, 224, "nchw", "f32"),
    stacked(2048, 224, "nchw", "f32"),
  }
end
