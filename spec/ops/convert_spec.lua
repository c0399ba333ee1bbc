local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"

describe("types", function()
  for _, type in ipairs(reference.types) do
    cases.each("cast to " .. type .. " keeps the values", function(picture, image)
      local expected = reference.map_samples(picture, type, function(v)
        return v
      end)
      cases.check(image:cast(type), expected, cases.white(type, image.white))
    end)

    cases.each("convert to " .. type .. " scales white", function(picture, image)
      local white = reference.white[type]
      local expected = reference.map_samples(picture, type, function(v)
        return v * (white / image.white)
      end)
      local exact = type == picture.type or type ~= "i32" and image.white % 255 == 0
      cases.check(image:convert(type), expected, white, function(v)
        return exact and 0 or math.abs(v) * 2e-7 + (type == "f32" and 0 or 1)
      end)
    end)
  end

  support.on_each_device("cast rounds ties to even, or down", function()
    local image = lc.from_table({ { -1.5, -0.5, 0.5, 1.5, 2.5, 254.99, 1e10 } }, "f32")
    reference.same(image:cast("i32"), { { -2, 0, 0, 2, 2, 255, 2147483647 } })
    reference.same(image:cast("i32", { round = "floor" }), { { -2, -1, 0, 1, 2, 254, 2147483647 } })
    reference.same(image:cast("u8", { round = "floor" }), { { 0, 0, 0, 1, 2, 254, 255 } })
  end)

  it("convert brings every u8 and u16 back from a wider type", function()
    support.using("cpu", function()
      local x, y = lc.coords(256, 256)
      local levels = { u8 = x:cast("u8"), u16 = (x + y * 256):cast("u16") }
      for type, image in pairs(levels) do
        for _, wider in ipairs { "u16", "i32", "f32" } do
          cases.same_bytes(image:bytes(), image:convert(wider):convert(type):bytes(), wider)
        end
      end
    end)
  end)

  it("convert goes by the image's white, not its type's", function()
    support.using("cpu", function()
      local halved = lc.from_table { { 0, 102, 255 } } * 0.5
      cases.check(halved:convert("u8"), { { 0, 51, 128 }, type = "u8" }, 255)
      cases.check(halved:convert("f32"), { { 0, reference.f32(0.2), 0.5 }, type = "f32" }, 1)
      reference.same(lc.decode(halved:encode("png")):convert("u8"), { { 0, 51, 128 } }, 1)
    end)
  end)

  it("refuses an unknown type or rounding", function()
    cases.refused {
      ["rgb:cast('float')"] = 'cast: type must be "u8", "u16", "i32" or "f32", got "float"',
      ["rgb:convert()"] = "got nil",
      ["rgb:cast('u8', {round = 'up'})"] = 'round must be "nearest" or "floor", got "up"',
    }
  end)
end)
