-- What the host pays: for a launch, and for pixels on their way to and from the card.
local lc = require "lucida"
local target = require "bench.target"

local function launch(img)
  img:greyscale():darken(0.6):invert():compute():free()
end

-- `bytes` ends by making a Lua string of the pixels, which cudaMemcpy does not have to do.
local function make_string(img)
  local bytes = img:bytes()
  return function() return bytes:sub(2) end
end

return function(side)
  local function upload(bytes)
    local img = lc.from_bytes(bytes, side, side, 4)
    lc.sync()
    img:free()
  end
  local as_fast = { target.times(1, "cudart") }
  return {
    title = ("On the host, %d×%d RGBA"):format(side, side),
    columns = {},
    peers = { "cudart" },
    { name = "build and launch 3 steps, 64x64", width = 64, height = 64, call = launch,
      targets = { target.microseconds(15) } },
    { name = "from_bytes", channels = 4, prepare = lc.bytes, call = upload, job = "upload",
      targets = as_fast },
    { name = "bytes (peer: and making a string)", channels = 4, call = lc.bytes, job = "download",
      peer_extra = make_string, targets = as_fast },
  }
end
