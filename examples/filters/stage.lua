-- What the filters of docs/own-filters.md share: a picture to work on, and a way to show a result.
local lc = require "lucida"
local draw = dofile((arg[0]:match(".*/") or "") .. "../drawn/draw.lua")

local folder = arg[1] or os.getenv("TMPDIR") or "/tmp"

local stage = {}

---The RGB picture that the command line names, or else a small drawn one.
function stage.picture()
  return lc.compute(arg[2] and lc.load(arg[2], { channels = 3 }):convert("u8")
    or draw.still_life():resize(360))
end

---The picture with grey noise that spans so many levels.
function stage.with_grain(picture, levels)
  local grain = (lc.noise(picture.width, picture.height, 1, "f32") - 0.5) * levels
  return (picture + grain):cast("u8"):compute()
end

---Prints the result's plan, and saves the two images side by side.
function stage.show(name, before, after)
  print(after:explain())
  local zoom = math.max(math.floor(360 / before.width), 1)
  local function enlarged(image)
    return image:resize(image.width * zoom, nil, { filter = "nearest" })
  end
  local path = ("%s/%s.%s"):format(folder, name, zoom > 1 and "png" or "jpg")
  lc.join({ enlarged(before):pad(0, 0, 6, 0, { border = 255 }), enlarged(after) }, "horizontal")
    :save(path, zoom == 1 and { quality = 80 } or nil)
  print("Wrote " .. path)
end

return stage
