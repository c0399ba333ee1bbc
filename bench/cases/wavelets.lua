-- One level and five of each wavelet, both ways.
local target = require "bench.target"
local work = require "bench.work"

local function case(direction, wavelet, levels, targets)
  return {
    name = ("%s %s, %d level%s"):format(direction, wavelet, levels, levels == 1 and "" or "s"),
    channels = 1,
    type = wavelet == "5/3" and "i32" or "f32",
    chain = work.method(direction, wavelet, levels),
    job = ("%s_%s_%d"):format(direction, wavelet:gsub("/", ""), levels),
    targets = targets,
  }
end

return function(side)
  local topic = { title = ("On the GPU, at %d×%d"):format(side, side), peers = { "torch" } }
  for _, wavelet in ipairs { "9/7", "5/3" } do
    for _, direction in ipairs { "dwt", "idwt" } do
      local one = case(direction, wavelet, 1, { target.of_copy(0.8), target.passes(1) })
      local five = case(direction, wavelet, 5, { target.costs(1.5, one.name, "one level") })
      topic[#topic + 1] = one
      topic[#topic + 1] = five
    end
  end
  topic[#topic + 1] = {
    name = "RGB to grey to dwt 9/7",
    chain = function(img) return img:greyscale():dwt("9/7", 1) end,
    targets = { target.passes(1) },
  }
  return topic
end
