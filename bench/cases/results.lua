-- Several results of one plan, and lazy work that is read again and again. Each should cost no more
-- than the row that does the same by hand.
local lc = require "lucida"
local target = require "bench.target"

local function together(build)
  return function(img)
    for _, result in ipairs { lc.compute { build(img) } } do
      result:free()
    end
  end
end

local function apart(build)
  return function(img)
    for _, result in ipairs { build(img) } do
      result:compute():free()
    end
  end
end

local function halves(img)
  return img:greyscale():split_rows()
end

local function two_tones(img)
  return img:invert(), img:darken(0.5)
end

-- Each takes the background and a frame, and gives what a script might read of them.
local READS = {
  { "a mask", function(bg, frame) return (frame - bg):abs():greyscale():gt(20) end },
  { "a blur", function(bg) return bg:cast("u8"):blur(2) end },
}

-- A case that times one frame of a loop which has run for a few frames already.
local function in_a_loop(case, start, frame)
  function case.prepare(img)
    local loop = { img = img:compute(), state = start(img) }
    for _ = 1, 8 do
      frame(loop)
    end
    return loop
  end
  case.call = frame
  return case
end

local function background(case, read, computes)
  return in_a_loop(case, function(img) return img:cast("f32") end, function(loop)
    local bg = loop.state * 0.9 + loop.img * 0.1
    loop.state = computes and bg:compute() or bg
    read(bg, loop.img):compute():free()
  end)
end

return function(side, on_cpu)
  local one_pass = target.passes(1)
  local topic = {
    title = ("Several results and reuse, on the %s"):format(on_cpu and "CPU" or "GPU"),
    columns = { "passes" },
    { name = "grey", chain = lc.greyscale },
    { name = "grey, even and odd rows", call = together(halves),
      targets = { one_pass, target.costs(1.1, "grey", "the grey") } },
    { name = "grey, even and odd rows of an odd height", height = side - 1,
      call = together(halves), targets = { one_pass, target.costs(1.1, "grey", "the grey") } },
  }
  for _, pair in ipairs { { "channels", lc.split_channels }, { "two tones", two_tones } } do
    local base = pair[1] .. ", one by one"
    topic[#topic + 1] = { name = base, call = apart(pair[2]) }
    topic[#topic + 1] = { name = pair[1] .. ", together", call = together(pair[2]),
      targets = { one_pass, target.costs(1, base, "one by one") } }
  end
  for _, size in ipairs { { 1920, 1080 }, { math.floor(side / 2), math.floor(side / 2) } } do
    for _, read in ipairs(READS) do
      local name = ("background, %s, %dx%d"):format(read[1], size[1], size[2])
      local base = name .. ", with compute"
      topic[#topic + 1] = background({ name = base, width = size[1], height = size[2] }, read[2],
        true)
      topic[#topic + 1] = background({ name = name, width = size[1], height = size[2],
        targets = { target.costs(1.1, base, "with compute") } }, read[2])
    end
  end
  local function threshold(loop)
    loop.state:threshold(128):compute():free()
  end
  local base = "thresholds of one blur, with compute"
  topic[#topic + 1] = in_a_loop({ name = base }, function(img) return img:blur(3):compute() end,
    threshold)
  topic[#topic + 1] = in_a_loop(
    { name = "thresholds of one blur", targets = { target.costs(1.1, base, "with compute") } },
    function(img) return img:blur(3) end, threshold)
  return topic
end
