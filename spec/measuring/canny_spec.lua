local define = require "spec.measuring.objects"
local lc = require "lucida"
local support = require "spec.support"

describe("canny", function()
  support.on_each_device("agrees with its definition, ties and borders included", function()
    local random = support.random(7)
    for _, size in ipairs { { 1, 1 }, { 1, 9 }, { 9, 1 }, { 2, 2 }, { 270, 37 } } do
      for _, step in ipairs { 1, 85 } do -- with four levels, many gradients are equal
        local rows = define.rows(size[1], size[2], function()
          return step * random(0, 255 / step)
        end)
        for _, levels in ipairs { { 340, 680 }, { 0, 500.5 } } do
          define.check(lc.from_table(rows):canny(levels[1], levels[2]),
            define.canny(rows, levels[1], levels[2]), table.concat(size, "x"))
        end
      end
    end
  end)

  it("takes its levels in either order, and only one channel of u8", function()
    local image = lc.noise(40, 30)
    assert.equal(image:canny(200, 600):bytes(), image:canny(600, 200):bytes())
    support.fails(function() lc.noise(4, 4, 3):canny(1, 2) end, "canny: ", "one channel")
    support.fails(function() lc.noise(4, 4, 1, "f32"):canny(1, 2) end, "canny: ", "u8", "f32")
  end)
end)
