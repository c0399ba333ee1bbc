local cases = require "spec.support.cases"
local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

local function definition(picture, sigma_space, sigma_value, options)
  local radius, border = options.radius or math.ceil(2 * sigma_space), options.border or "replicate"
  return reference.map(picture, function(own, x, y)
    local sums, weights = {}, 0
    for dy = -radius, radius do
      for dx = -radius, radius do
        local other, apart = {}, 0
        for c = 1, #own do
          other[c] = reference.sample(picture, x + dx, y + dy, c, border)
          apart = apart + (other[c] - own[c]) ^ 2
        end
        local weight =
          math.exp(-(dx * dx + dy * dy) / (2 * sigma_space ^ 2) - apart / (2 * sigma_value ^ 2))
        for c = 1, #own do
          sums[c] = (sums[c] or 0) + weight * other[c]
        end
        weights = weights + weight
      end
    end
    for c = 1, #own do
      sums[c] = sums[c] / weights
    end
    return sums
  end)
end

local function check(picture, sigma_space, sigma_value, options)
  trial.near(reference.image(picture):bilateral(sigma_space, sigma_value, options),
    definition(picture, sigma_space, sigma_value, options), options)
end

describe("bilateral", function()
  local SIGMA_VALUE = { u8 = 70, u16 = 20000, i32 = 50000, f32 = 0.3 }
  trial.each_border("is its definition", 2, trial.sized(7, 5), function(picture, border)
    check(picture, 0.8, SIGMA_VALUE[picture.type], { radius = 1, border = border })
  end)

  support.on_each_device("reaches two sigmas, in one pass", function()
    check(trial.picture(70, 9, 1, "u8"), 1, 40, {})
    assert.equal(1, trial.passes(lc.noise(70, 9, 1):compute():bilateral(1, 40)))
  end)

  trial.on_cpu("takes a wide window, sides of 1, and another type", function()
    check(trial.picture(9, 4, 3, "u8"), 4, 60, { type = "f32" })
    check(trial.picture(1, 1, 1, "u8"), 1, 60, {})
  end)

  trial.on_cpu("changes nothing with a radius of 0 or a tiny sigma", function()
    local image = lc.noise(9, 5, 3)
    for _, same in ipairs {
      image:bilateral(2, 9, { radius = 0 }), image:bilateral(1e-300, 9), image:bilateral(1, 1e-300),
    } do
      cases.same_bytes(image:bytes(), same:bytes())
    end
  end)

  trial.on_cpu("keeps white, and what is data", function()
    local data = lc.new(3, 3, { 1, 2 }, "u16"):with { white = 4095, alpha = false }
    local result = data:bilateral(1, 9)
    assert.same({ "u16", 4095, false }, { result.type, result.white, result.alpha })
  end)

  it("refuses a window that is too large, and a sigma of 0", function()
    local image = lc.new(4, 4)
    support.fails(function() image:bilateral(17, 9) end, "needs a radius of 34", "largest is 32")
    support.fails(function() image:bilateral(1, 0) end, "sigma_value must be a finite number above")
  end)
end)
