-- The scripts of examples/filters run, are those that docs/own-filters.md shows, and give what
-- their plain definitions do.
local lc = require "lucida"
local lfs = require "lfs"
local reference = require "spec.support.reference"
local support = require "spec.support"

local WIDTH, HEIGHT = 13, 9

local filters = {}

-- Runs a script once, on the CPU, and gives the filter that it returns.
local function filter(name)
  if not filters[name] then
    local path, folder = "examples/filters/" .. name .. ".lua", support.tmpdir()
    local globals = { arg = _G.arg, print = _G.print }
    _G.arg, _G.print = { [0] = path, folder }, function() end
    local ok, failure = pcall(support.using, "cpu", function() filters[name] = dofile(path) end)
    _G.arg, _G.print = globals.arg, globals.print
    assert(ok, failure)
    local page = support.read("docs/own-filters.md")
    assert.truthy(lfs.attributes(folder .. "/" .. page:match("images/(" .. name .. "%.%a+)")))
    assert.truthy(page:find(support.read(path):match("local function.*\n  return [^\n]*\nend\n"), 1,
      true), "the page shows other code")
  end
  return filters[name]
end

-- A function of x and y that repeats the edge of `sample` outside the picture.
local function replicated(sample)
  return function(x, y)
    return sample(math.min(math.max(x, 0), WIDTH - 1), math.min(math.max(y, 0), HEIGHT - 1))
  end
end

-- Checks a filter in one pass against `definition`, which is given the input's samples and a place.
local function check(run, definition, tolerance, level)
  local random, rows, expected = support.random(7), {}, {}
  for y = 1, HEIGHT do
    rows[y], expected[y] = {}, {}
    for x = 1, WIDTH do
      rows[y][x] = level(random)
    end
  end
  local sample = replicated(function(x, y) return rows[y + 1][x + 1] end)
  for y = 1, HEIGHT do
    for x = 1, WIDTH do
      expected[y][x] = definition(sample, x - 1, y - 1)
    end
  end
  local result = run(lc.from_table(rows))
  assert.equal(1, #result:explain().passes)
  reference.same(result, expected, tolerance)
end

local function up_to(most)
  return function(random) return random(0, most) end
end

-- The sum of term(dx, dy) over a square of offsets.
local function sum(first, last, term)
  local total = 0
  for dy = first, last do
    for dx = first, last do
      total = total + term(dx, dy)
    end
  end
  return total
end

describe("examples/filters:", function()
  support.on_each_device("sobel", function()
    check(filter "sobel", function(at, x, y)
      local across = sum(-1, 1, function(i, j) return i * (2 - j * j) * at(x + i, y + j) end)
      local down = sum(-1, 1, function(i, j) return j * (2 - i * i) * at(x + i, y + j) end)
      return reference.fit(math.sqrt(across ^ 2 + down ^ 2), "u8")
    end, 0, up_to(90))
  end)

  support.on_each_device("life", function()
    check(filter "life", function(at, x, y)
      local live = sum(-1, 1, function(i, j) return at((x + i) % WIDTH, (y + j) % HEIGHT) / 255 end)
      return (live == 3 or live == 4 and at(x, y) == 255) and 255 or 0
    end, 0, function(random) return random(0, 2) == 0 and 255 or 0 end)
  end)

  support.on_each_device("harris", function()
    check(filter "harris", function(at, x, y)
      local across = replicated(function(u, v) return at(u + 1, v) - at(u - 1, v) end)
      local down = replicated(function(u, v) return at(u, v + 1) - at(u, v - 1) end)
      local function moment(a, b)
        return sum(-1, 1, function(i, j) return a(x + i, y + j) * b(x + i, y + j) end)
      end
      local xx, yy, xy = moment(across, across), moment(down, down), moment(across, down)
      return xx * yy - xy ^ 2 - 0.04 * (xx + yy) ^ 2
    end, 0.01, up_to(7))
  end)

  support.on_each_device("bilateral", function()
    check(function(img) return filter "bilateral"(img, 2, 1.5, 30) end, function(at, x, y)
      local function weight(i, j)
        return math.exp(-(i ^ 2 + j ^ 2) / 4.5 - (at(x + i, y + j) - at(x, y)) ^ 2 / 1800)
      end
      return sum(-2, 2, function(i, j) return weight(i, j) * at(x + i, y + j) end)
        / sum(-2, 2, weight)
    end, 0.501, up_to(255))
  end)

  support.on_each_device("kuwahara", function()
    check(function(img) return filter "kuwahara"(img, 3) end, function(at, x, y)
      local best, least = nil, math.huge
      for _, corner in ipairs { { x - 3, y - 3 }, { x, y - 3 }, { x - 3, y }, { x, y } } do
        local function sample(i, j) return at(corner[1] + i, corner[2] + j) end
        local mean = sum(0, 3, sample) / 16
        local variance = sum(0, 3, function(i, j) return (sample(i, j) - mean) ^ 2 end)
        best, least = variance < least and mean or best, math.min(variance, least)
      end
      return reference.fit(best, "u8")
    end, 0, up_to(255))
  end)
end)
