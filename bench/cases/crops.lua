-- A filter or resize of a large image, of which only a crop is kept. Each should cost about as much
-- as the row before it: the same work on an image just large enough to give the crop.
local target = require "bench.target"
local work = require "bench.work"

local FILTERS = {
  { name = "blur 2", chain = work.method("blur", 2) },
  { name = "blur 10", chain = work.method("blur", 10) },
  { name = "median 2", chain = work.method("median", 2) },
  { name = "resize 2", chain = work.resize(2, "lanczos"), scale = 2 },
  { name = "resize 1/2", chain = work.resize(0.5, "lanczos"), scale = 0.5 },
}

local function middle(img, size)
  return img:crop(math.floor((img.width - size) / 2), math.floor((img.height - size) / 2), size,
    size)
end

return function(side)
  local size = math.min(512, math.floor(side / 4))
  local topic = {
    title = ("A %d×%d crop after a filter of %d×%d"):format(size, size, side, side),
    columns = { "passes" },
  }
  for _, filter in ipairs(FILTERS) do
    local small_side = math.floor(size / (filter.scale or 1))
    local small_name = ("%s of %dx%d"):format(filter.name, small_side, small_side)
    topic[#topic + 1] = { name = small_name, width = small_side, height = small_side,
      chain = filter.chain }
    topic[#topic + 1] = {
      name = filter.name .. ", then crop",
      chain = function(img) return middle(filter.chain(img), size) end,
      traffic = false,
      targets = { target.costs(2, small_name, "the small image") },
    }
  end
  return topic
end
