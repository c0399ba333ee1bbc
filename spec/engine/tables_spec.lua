-- Tables of weights are kept from one call to the next.
local cases = require "spec.support.cases"
local define = require "spec.filters.define"
local lc = require "lucida"
local reference = require "spec.support.reference"
local standin = require "spec.standin.control"
local support = require "spec.support"
local trial = require "spec.filters.trial"

describe("a table of weights", function()
  after_each(function()
    lc.configure { memory_limit = false }
  end)

  support.on_each_device("is never taken for one that is nearly the same", function()
    local picture = reference.noise(40, 30, 1, "u8")
    local image = reference.image(picture)
    for _ = 1, 2 do
      for _, filter in ipairs { "bilinear", "box", "bicubic" } do
        trial.run(picture, "resize", 20, 15, { filter = filter })
        trial.run(picture, "resize", 20, 16, { filter = filter })
      end
      for _, sigma in ipairs { 6, 6.5 } do
        trial.run(picture, "blur", sigma, { radius = 20 })
      end
      for last = 0, 1 do
        trial.run(picture, "convolve", { { 0, 0, 0, 0, 0.5, 0, 0, 0, last / 2 } }, {})
      end
      local whole = image:resize(80, 60):compute()
      trial.near(whole, define.resize(picture, 80, 60, {}), {})
      for x = 10, 12 do
        local part = image:resize(80, 60):crop(x, 9, 8, 8)
        cases.same_bytes(whole:crop(x, 9, 8, 8):bytes(), part:bytes())
      end
    end
  end)

  support.on_each_device("counts as memory in use only while its pass runs", function()
    local image = lc.noise(4000, 8):compute()
    collectgarbage()
    local before = lc.counters().bytes_live
    image:resize(2000, 4):compute():free()
    assert.equal(before, lc.counters().bytes_live)

    -- The result takes 8 KiB and the table about 140.
    lc.configure { memory_limit = before + 2 ^ 16 }
    support.fails(function() image:resize(2000, 4):compute() end, "memory_limit")
    assert.equal(before, lc.counters().bytes_live)
  end)

  support.on_each_device("need not fit beside the other tables of its chain", function()
    local function chain()
      local image = lc.noise(3000, 2)
      for i = 1, 40 do
        image = image:resize(3000 - i, 2)
      end
      return image
    end
    local expected = chain():bytes()
    collectgarbage()
    lc.configure { memory_limit = lc.counters().bytes_live + 2 ^ 20 } -- the tables come to 6 MB
    cases.same_bytes(expected, chain():bytes())
  end)

  support.on_each_device("may be dropped, and is then made again", function()
    local image = lc.noise(600, 2):compute()
    local first = image:resize(100, 2):bytes()
    for width = 301, 600 do
      image:resize(width, 2):explain()
    end
    cases.same_bytes(first, image:resize(100, 2):bytes())
    lc.trim()
    cases.same_bytes(first, image:resize(100, 2):bytes())
  end)

  if not standin then
    return pending("is uploaded once (needs the stand-in)")
  end

  local function uploads_during(work)
    local before = standin.counts().cuMemcpyHtoDAsync_v2
    work()
    return standin.counts().cuMemcpyHtoDAsync_v2 - before
  end

  support.on_gpu("is uploaded once", function()
    local image = lc.noise(300, 200):compute()
    local function resize()
      return image:resize(77)
    end
    local function tile(at)
      return image:blur(10):crop(at, at, 16, 16)
    end
    local function uploads(chain, at)
      return uploads_during(function() chain(at):compute() end)
    end
    lc.trim()
    assert.same({ 1, 0, 0 }, { uploads(resize), uploads(resize), uploads(resize) })
    assert.same({ 2, 0, 0 }, { uploads(tile, 60), uploads(tile, 61), uploads(tile, 99) })
  end)

  support.on_gpu("is kept until 256 others have been used since", function()
    local image = lc.noise(64, 2):compute()
    local function resize()
      image:resize(32, 2):compute()
    end
    local function uploads_after_others(count)
      for width = 101, 100 + count do
        image:resize(width, 2):explain()
      end
      return uploads_during(resize)
    end
    lc.trim()
    resize()
    assert.same({ 0, 1 }, { uploads_after_others(255), uploads_after_others(256) })
  end)

  support.on_gpu("that is too large to keep is still made only once to time its chain", function()
    local image = lc.noise(4000, 8):compute()
    collectgarbage()
    lc.configure { memory_limit = lc.counters().bytes_live + 2 ^ 18 }
    image:invert():time() -- the first timing also uploads pixels, to measure a copy
    local before = lc.counters().bytes_live
    assert.equal(1, uploads_during(function() image:resize(2000, 4):time() end))
    assert.equal(before, lc.counters().bytes_live)
    assert.equal(1, uploads_during(function() image:resize(2000, 4):compute() end))
  end)
end)
