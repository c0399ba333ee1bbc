local lc = require "lucida"
local support = require "spec.support"

local SQUARE = { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 0, 1 } }

local function mapped(m, point)
  local function row(i)
    return m[i][1] * point[1] + m[i][2] * point[2] + m[i][3]
  end
  return { row(1) / row(3), row(2) / row(3) }
end

local function assert_maps(from, to, tolerance)
  local matrix = lc.homography(from, to)
  for i = 1, 4 do
    local got = mapped(matrix, from[i])
    assert.near(to[i][1], got[1], tolerance)
    assert.near(to[i][2], got[2], tolerance)
  end
  return matrix
end

describe("homography", function()
  it("gives no negative zeros", function()
    for i, row in ipairs(lc.homography(SQUARE, { { 0, 0 }, { 2, 0 }, { 2, 2 }, { 0, 2 } })) do
      assert.equal(math.huge, 1 / row[i % 3 + 1])
    end
  end)

  it("finds the matrix that made the points", function()
    local known = { { 0.9, -0.3, 80 }, { 0.2, 1.1, -60 }, { 2e-4, 1e-4, 1 } }
    local from, to = { { 10, 20 }, { 900, 40 }, { 870, 700 }, { 30, 650 } }, {}
    for i, point in ipairs(from) do
      to[i] = mapped(known, point)
    end
    for i, row in ipairs(lc.homography(from, to)) do
      for j = 1, 3 do
        assert.near(known[i][j], row[j], 1e-10)
      end
    end
  end)

  it("takes any points to any others, far from the origin too", function()
    local random = support.random(5)
    local function quadrilateral(offset)
      local points = {}
      for i, corner in ipairs(SQUARE) do
        points[i] = { offset + corner[1] * 999 + random(0, 300), corner[2] * 999 + random(0, 300) }
      end
      return points
    end
    for _ = 1, 50 do
      assert_maps(quadrilateral(0), quadrilateral(-500), 1e-9)
      assert_maps(quadrilateral(2 ^ 24), quadrilateral(0), 1e-6)
    end
  end)

  it("lets the origin lie on the horizon", function()
    local matrix = assert_maps({ { 1, 0 }, { 2, 0 }, { 2, 2 }, { 1, 1 } },
      { { 1, 0 }, { 0.5, 0 }, { 0.5, 1 }, { 1, 1 } }, 1e-12)
    assert.near(0, matrix[3][3], 1e-12)
  end)

  support.on_each_device("moves pixels as warp understands it", function()
    local from = { { 3, 2 }, { 28, 5 }, { 25, 21 }, { 1, 18 } }
    local to = { { 0, 0 }, { 15, 0 }, { 15, 11 }, { 0, 11 } }
    local image = lc.noise(30, 24, 1)
    local warped = image:warp(lc.homography(from, to), { width = 16, height = 12 })
    for i = 1, 4 do
      assert.equal(image:pixel(from[i][1], from[i][2]), warped:pixel(to[i][1], to[i][2]))
    end
  end)

  it("refuses points that fix no perspective", function()
    for expected, points in pairs {
      ["points 1, 2 and 3 of `to` are on one line"] =
        { { 0, 0 }, { .1, .1 }, { .3, .3 }, { 0, 1 } },
      ["points 1, 3 and 4 of `to` are on one line"] = { { 0, 0 }, { 1, 0 }, { 1, 1 }, { 2, 2 } },
      ["of `to` are on one line"] = { { 5, 5 }, { 5, 5 }, { 5, 5 }, { 5, 5 } },
      ["`to` must be 4 points of 2 numbers each, got 1 of 3"] = { { 1, 2, 3 } },
      ["to[2][1] must be a finite number, got nan"] = { { 0, 0 }, { 0 / 0, 0 } },
    } do
      support.fails(function() lc.homography(SQUARE, points) end, "homography: ", expected)
    end
    support.fails(function()
      lc.homography({ { 0, 0 }, { 1e200, 0 }, { 1e200, 1e200 }, { 0, 1e200 } }, SQUARE)
    end, "too far apart")
  end)
end)
