-- The benchmark's inputs: mosaics of parts of real photographs, with a camera's grain.
local lc = require "lucida"

local photos = { WIDTH = 4000, HEIGHT = 3000, DISTINCT = 50 }

local SOURCES = { "flower_420.jpg", "hubble_deep_field.jpg", "retina.jpg", "flower_420.jpg" }
local GRAIN = 22 -- the noise's range, in levels; it brings a file to about 3 MB

local function quarter(source, seed)
  local x, y = seed * 37 % 200, seed * 53 % 150
  return source:crop(x, y, source.width - 200, source.height - 150)
    :resize(photos.WIDTH / 2, photos.HEIGHT / 2)
end

local function mosaic(sources, number)
  local parts = {}
  for i = 1, 4 do
    parts[i] = quarter(sources[(number + i) % 4 + 1], 4 * number + i)
  end
  local whole = lc.join({ lc.join({ parts[1], parts[2] }, "horizontal"),
    lc.join({ parts[3], parts[4] }, "horizontal") }, "vertical")
  return whole + (lc.noise(photos.WIDTH, photos.HEIGHT, 3, "f32", number) - 0.5) * GRAIN
end

---Writes 1.jpg and on, up to DISTINCT of them, and returns how many.
function photos.make(corpus, folder, count)
  local sources, seeds, made = {}, {}, 0
  for i, name in ipairs(SOURCES) do
    sources[i] = lc.load(corpus .. "/photo/" .. name)
  end
  for i = 1, math.min(count, photos.DISTINCT) do
    seeds[i] = corpus .. "/photo/" .. SOURCES[2]
  end
  local result = lc.batch(seeds, function()
    made = made + 1
    return mosaic(sources, made)
  end, {
    output = function(_, number)
      return ("%s/%d.jpg"):format(folder, number)
    end,
  })
  assert(result.done == #seeds, result.failed[1] and result.failed[1].error)
  return #seeds
end

return photos
