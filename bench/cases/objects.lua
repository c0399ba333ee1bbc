-- Finding and measuring objects, distances, and Canny's edges.
local core = require "lucida.core"
local lc = require "lucida"
local target = require "bench.target"
local work = require "bench.work"

local function pattern(is_set)
  return function(img)
    local x, y = lc.coords(img.width, img.height)
    return is_set(x, y, img):compute()
  end
end

-- One line, which goes along each even row and turns at the sides.
local function snake(x, y, img)
  local turn = lc.where((y % 4):eq(1), img.width - 1, 0)
  return lc.maximum((y % 2):eq(0), x:eq(turn))
end

local function disk(x, y, img)
  return ((x / img.width - 0.5) ^ 2 + (y / img.height - 0.5) ^ 2):lt(0.24)
end

-- Masks that are hard for one method of labelling or another. At 41% of pixels, the 8-connected
-- objects of noise start to span the image.
local MASKS = {
  { "a snake", pattern(snake) },
  { "an upright snake", pattern(function(x, y, img) return snake(y, x, img) end) },
  { "a chessboard", pattern(function(x, y) return ((x + y) % 2):eq(0) end) },
  { "noise of 41%", function(img) return img:lt(105):compute() end },
  { "an empty mask", pattern(function(x) return x:lt(0) end) },
  { "a full mask", pattern(function(x) return x:ge(0) end) },
}

local function label(mask)
  return (mask:label())
end

local function with_labels(make_mask)
  return function(img) return { make_mask(img):label():compute(), img:compute() } end
end

local function as_bytes(make_mask)
  return function(img) return make_mask(img):cast("u8"):compute() end
end

local function measure(input)
  core.regions_without_tables(input[1], input[2])
end

return function(side, on_cpu)
  local topic = {
    title = ("Objects, distances and edges on the %s, at %d×%d")
      :format(on_cpu and "CPU" or "GPU", side, side),
    peers = on_cpu and { "opencv" } or { "npp", "cucim" },
    columns = { "passes" },
  }
  local function add(case)
    case.channels, case.traffic, case.prepare = 1, false, case.prepare or work.blobs
    topic[#topic + 1] = case
  end
  -- Adds a case, and then the same work on each of the hard masks.
  local function add_for_masks(case, wrap)
    case.prepare = wrap(work.blobs)
    add(case)
    for _, mask in ipairs(MASKS) do
      add { name = case.name .. ", " .. mask[1], chain = case.chain, call = case.call,
        prepare = wrap(mask[2]), targets = { target.costs(4, case.name, "the usual") } }
    end
  end
  local function as_it_is(make_mask) return make_mask end
  local function against(factor, peer)
    return { on_cpu and target.times(1, "opencv") or target.times(factor, peer) }
  end

  add_for_masks({ name = "label", job = "label", chain = label, targets = against(4, "cucim") },
    as_it_is)
  add { name = "label, 4-connected", chain = function(m) return (m:label { connectivity = 4 }) end }
  add { name = "label, odd width", width = side - 1, chain = label }
  add { name = "label, 1920x1080", width = 1920, height = 1080, chain = label }

  add_for_masks({ name = "regions, less its tables", job = "regions", call = measure,
    targets = not on_cpu and against(5, "cucim") or nil }, with_labels)
  add { name = "regions, with its tables", prepare = with_labels(work.blobs),
    call = function(input) input[1]:regions(input[2]) end }
  add { name = "regions of f32, less its tables", type = "f32", prepare = with_labels(work.blobs),
    call = measure }
  add { name = "label and regions, less its tables", job = "label_and_regions",
    targets = on_cpu and against(1) or nil,
    call = function(mask)
      local labels = mask:label()
      core.regions_without_tables(labels)
      labels:free()
    end }

  add_for_masks({ name = "distance", job = "distance", chain = lc.distance,
    targets = against(2, "npp") }, as_it_is)
  add { name = "distance, a disk that fills the image", chain = lc.distance,
    prepare = pattern(disk) }
  add { name = "distance, odd width", width = side - 1, chain = lc.distance }
  add { name = "distance, 1920x1080", width = 1920, height = 1080, chain = lc.distance }

  add_for_masks({ name = "fill_holes", chain = lc.fill_holes }, as_it_is)
  add_for_masks({ name = "remove_small", chain = work.method("remove_small", 400) }, as_it_is)
  add_for_masks({ name = "canny", job = "canny", chain = work.method("canny", 50, 150),
    targets = against(1, "npp") }, as_bytes)
  add { name = "canny of noise", job = "canny_noise", prepare = lc.compute,
    chain = work.method("canny", 200, 600) }
  return topic
end
