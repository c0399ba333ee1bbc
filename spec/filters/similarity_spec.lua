local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

-- The similarity of the 11x11 windows around (x, y), in channel c.
local function at(a, b, x, y, c, white)
  local total, p, q, pp, qq, pq = 0, 0, 0, 0, 0, 0
  for dy = -5, 5 do
    for dx = -5, 5 do
      local weight = math.exp(-(dx * dx + dy * dy) / 4.5)
      local u, v = a[y + dy][x + dx][c], b[y + dy][x + dx][c]
      total, p, q = total + weight, p + weight * u, q + weight * v
      pp, qq, pq = pp + weight * u * u, qq + weight * v * v, pq + weight * u * v
    end
  end
  p, q = p / total, q / total
  local c1, c2 = (0.01 * white) ^ 2, (0.03 * white) ^ 2
  return (2 * p * q + c1) * (2 * (pq / total - p * q) + c2)
    / ((p * p + q * q + c1) * ((pp + qq) / total - p * p - q * q + c2))
end

local function definition(a, b, white)
  local total, count = 0, 0
  for y = 6, a.height - 5 do
    for x = 6, a.width - 5 do
      for c = 1, a.channels do
        total, count = total + at(a, b, x, y, c, white), count + 1
      end
    end
  end
  return total / count
end

describe("compare with ssim", function()
  local layouts = { { 1, "u8" }, { 4, "u8" }, { 3, "u16" }, { 2, "f32" } }
  trial.each("is its definition", layouts, 1, function(layout)
    local a = trial.picture(17, 13, layout[1], layout[2])
    local noise = trial.picture(17, 13, layout[1], layout[2], 7)
    local b = reference.map_samples(a, a.type, function(v, c, x, y)
      return 0.6 * v + 0.3 * noise[y + 1][x + 1][c]
    end)
    local image = reference.image(a)
    local result = lc.compare(image, reference.image(b), { ssim = true })
    assert.near(definition(a, b, image.white), result.ssim, 1e-5)
    assert.equal(lc.compare(image, reference.image(b)).mse, result.mse)
    assert.equal(1, lc.compare(image, image, { ssim = true }).ssim)
  end)

  it("is left out unless asked for, and needs room for its window", function()
    local small = lc.new(10, 30)
    assert.is_nil(lc.compare(small, small, { ssim = false }).ssim)
    support.fails(function() lc.compare(small, small, { ssim = true }) end,
      "compare: ssim needs images of at least 11x11, got 10x30")
  end)
end)
