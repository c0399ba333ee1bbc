-- develop.lua [FOLDER [FRAME [PATTERN [BLACK WHITE]]]]: develops a camera's Bayer frame, which is a
-- file of one channel, such as a PGM from `dcraw -D -4`. BLACK and WHITE are the sensor's levels.
local lc = require "lucida"
local draw = dofile((arg[0]:match(".*/") or "") .. "drawn/draw.lua")

local folder = arg[1] or os.getenv("TMPDIR") or "/tmp"
local frame, black, white
if arg[2] then
  frame = lc.load(arg[2])
  black = assert(tonumber(arg[4] or 0), "BLACK must be a number")
  white = assert(tonumber(arg[5] or frame:stats()[1].max), "WHITE must be a number")
  assert(white > black, "WHITE must be above BLACK")
else
  frame, black, white = draw.bayer_frame()
end

-- The light on each pixel, from 0 to 1. Nothing is rounded until the picture is saved.
local light = ((frame - black) / (white - black)):with { white = 1 }:demosaic(arg[3] or "rggb")

-- This white balance takes the scene to be grey on average.
local channels = light:stats()
local function gain(c)
  return channels[c].mean > 0 and channels[2].mean / channels[c].mean or 1
end
local balanced = (light * { gain(1), 1, gain(3) }):clamp(0, 1)

local picture = balanced:colourspace("linear", "srgb"):bilateral(1, 0.03):convert("u8")
picture:save(folder .. "/develop.png")
print(("Gains of %.2f for red and %.2f for blue; wrote %s/develop.png"):format(gain(1), gain(3),
  folder))
