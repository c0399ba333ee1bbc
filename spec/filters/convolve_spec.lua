local lc = require "lucida"
local reference = require "spec.support.reference"
local support = require "spec.support"
local trial = require "spec.filters.trial"

-- Weights of both signs with no symmetry, and options that keep their sums in range.
local function mask(width, height, border)
  local random, matrix, total = support.random(width * 100 + height), {}, 0
  for y = 1, height do
    matrix[y] = {}
    for x = 1, width do
      matrix[y][x] = random(-2, 9) + 0.5
      total = total + math.abs(matrix[y][x])
    end
  end
  return matrix, { scale = total, offset = 0.25, border = border }
end

describe("convolve", function()
  trial.on_cpu("lays the matrix on the image as written", function()
    local image = lc.from_table { { 1, 2, 3 }, { 4, 5, 6 } }
    local up_right = { { 0, 0, 1 }, { 0, 0, 0 }, { 0, 0, 0 } }
    assert.same({ { 2, 3, 3 }, { 2, 3, 3 } }, image:convolve(up_right):to_table())
  end)

  trial.each_border("sums, scales and offsets", 2, trial.sized(13, 5), function(picture, border)
    trial.run(picture, "convolve", mask(5, 3, border))
  end)

  trial.each_border("takes a matrix larger than the image", 1, trial.sized(5, 3), function(p, b)
    trial.run(p, "convolve", mask(9, 11, b))
  end)

  local shapes = { { 7, 7 }, { 9, 7 }, { 1, 1 }, { 1, 9 }, { 31, 1 }, { 3, 3 } }
  trial.each("has no seams in a wide or a tall image", shapes, 2, function(shape)
    trial.run(trial.picture(530, 3, 1, "u8"), "convolve", mask(shape[1], shape[2], "wrap"))
    trial.run(trial.picture(3, 270, 1, "u8"), "convolve", mask(shape[1], shape[2], "wrap"))
  end)

  trial.each("saturates, or gives another type", reference.types, 0, function(type)
    local laplacian = { { 0, 1, 0 }, { 1, -4, 1 }, { 0, 1, 0 } }
    trial.run(trial.picture(13, 5, 4, "u8"), "convolve", laplacian, { type = type })
  end)

  trial.each("keeps a flat image flat under a large mean", trial.flats, 1, function(flat)
    local ones = {}
    for y = 1, 63 do
      ones[y] = {}
      for x = 1, 63 do
        ones[y][x] = 1
      end
    end
    trial.flat(lc.new(5, 3, flat[1], flat.type):convolve(ones, { scale = 63 * 63 }), flat[1])
  end)
end)

describe("sobel", function()
  trial.each_border("is the gradient's length", 2, trial.sized(13, 5), function(picture, border)
    trial.run(picture, "sobel", { border = border })
  end)

  trial.each("gives one signed axis as f32", trial.layouts, 0, function(layout)
    local picture = trial.picture(13, 5, layout[1], layout[2])
    trial.run(picture, "sobel", { axis = "x" })
    trial.run(picture, "sobel", { axis = "y", border = "wrap" })
  end)

  trial.on_cpu("is positive where values rise to the right or downwards", function()
    local ramp = lc.from_table { { 0, 1, 2 }, { 10, 11, 12 }, { 20, 21, 22 } }
    assert.equal(8, ramp:sobel { axis = "x" }:pixel(1, 1))
    assert.equal(80, ramp:sobel { axis = "y" }:pixel(1, 1))
  end)

  support.on_each_device("has no seams, and need not saturate", function()
    trial.run(trial.picture(530, 3, 1, "u8"), "sobel", { type = "u16" })
    trial.run(trial.picture(3, 270, 1, "u8"), "sobel", { type = "u16" })
  end)
end)
