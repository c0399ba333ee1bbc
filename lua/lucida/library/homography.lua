-- The perspective transform between two sets of four points. Matrices are 3x3, as lists of rows.
local bodies = {}

-- Three points count as being on one line if their triangle's area is under about this share of the
-- square of their set's size. It is far above the rounding errors of doubles.
local FLAT = 1e-9

local function product(a, b)
  local result = { {}, {}, {} }
  for i = 1, 3 do
    for j = 1, 3 do
      result[i][j] = a[i][1] * b[1][j] + a[i][2] * b[2][j] + a[i][3] * b[3][j]
    end
  end
  return result
end

-- The inverse times the determinant. A perspective's matrix means the same at any scale.
local function adjugate(m)
  local result = { {}, {}, {} }
  for i = 1, 3 do
    local second, third = m[i % 3 + 1], m[(i + 1) % 3 + 1]
    for j = 1, 3 do
      local k, l = j % 3 + 1, (j + 1) % 3 + 1
      result[j][i] = second[k] * third[l] - second[l] * third[k]
    end
  end
  return result
end

-- Moves the last point to the origin and scales the rest to within 1 of it, so that no digits are
-- lost far from the origin. Returns the new points, and the matrix that takes them back.
local function normalised(points)
  local x, y, size = points[4][1] + 0.0, points[4][2] + 0.0, 0
  for i = 1, 3 do
    size = math.max(size, math.abs(points[i][1] - x), math.abs(points[i][2] - y))
  end
  local moved = {}
  for i = 1, 4 do
    moved[i] = { (points[i][1] - x) / size, (points[i][2] - y) / size }
  end
  return moved, { { size, 0, x }, { 0, size, y }, { 0, 0, 1 } }
end

-- Twice the signed area of the triangle of three of the points, which must not be flat.
local function area(name, points, i, j, k)
  local a, b, c = points[i], points[j], points[k]
  local twice = (b[1] - a[1]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[1] - a[1])
  if twice ~= twice or math.abs(twice) < FLAT then
    error(("points %d, %d and %d of `%s` are on one line, so no perspective fits")
      :format(i, j, k, name), 0)
  end
  return twice
end

-- The matrix that takes (1, 0, 0), (0, 1, 0), (0, 0, 1) and (1, 1, 1) to the four points. Each
-- column is one of the first three, weighted by the triangle that the other points make.
local function from_basis(name, given)
  if #given ~= 4 or #given[1] ~= 2 then
    error(("`%s` must be 4 points of 2 numbers each, got %d of %d"):format(name, #given, #given[1]),
      0)
  end
  local points, back = normalised(given)
  area(name, points, 1, 2, 3)
  local weights = {
    area(name, points, 2, 3, 4), -area(name, points, 1, 3, 4), area(name, points, 1, 2, 4),
  }
  local matrix = { {}, {}, weights }
  for i, weight in ipairs(weights) do
    matrix[1][i], matrix[2][i] = weight * points[i][1], weight * points[i][2]
  end
  return matrix, back
end

---@param from number[][]
---@param to number[][]
---@return number[][]
function bodies.homography(from, to)
  local source, source_back = from_basis("from", from)
  local target, target_back = from_basis("to", to)
  local matrix = product(target_back,
    product(product(target, adjugate(source)), adjugate(source_back)))

  -- The last entry is made 1, as is usual, unless the origin lies on the horizon, where it is 0.
  local last = matrix[3]
  local at_point = last[1] * from[4][1] + last[2] * from[4][2] + last[3]
  local scale = math.abs(last[3]) > FLAT * math.abs(at_point) and last[3] or at_point
  for _, row in ipairs(matrix) do
    for j = 1, 3 do
      row[j] = row[j] / scale + 0.0 -- the sum turns -0 into 0
      if row[j] - row[j] ~= 0 then
        error("the points are too far apart, or too close together, to work out a matrix", 0)
      end
    end
  end
  return matrix
end

return bodies
