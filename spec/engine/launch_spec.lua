local cases = require "spec.support.cases"
local lc = require "lucida"
local support = require "spec.support"

local LAUNCHES = {
  { grid = 1, block = 1 },
  { grid = 64, block = 1 },
  { grid = 1, block = 1024 },
  { grid = { 3, 2, 5 }, block = { 7, 3, 2 } },
  { grid = { 1, 300 }, block = { 1, 1, 64 } },
  { grid = 2, block = 33, shared = 60000 },
  { block = { 32, 8 } },
  { block = { 1, 1024 } },
  { grid = 5 },
}

local CHAINS = {
  function(image)
    return (image:greyscale():darken(0.6):split_rows())
  end,
  function(image)
    return image:split_rows { stacked = true }
  end,
  function(image)
    return image:split_columns { stacked = true }
  end,
  function(image)
    return lc.merge_columns(image, image)
  end,
  function(image)
    return image:pad(3, 2, 1, 4, { border = "mirror" })
  end,
}

describe("a forced launch", function()
  support.on_each_device("gives the CPU's own bytes, whatever its shape", function(device)
    for i, launch in ipairs(LAUNCHES) do
      -- New pixels each time, or a pooled buffer could still hold the right answer.
      local image = lc.noise(131, 23, 3, "u8", i):to("cpu"):compute()
      for k, chain in ipairs(CHAINS) do
        local forced = chain(image:to(device)):compute(launch):bytes()
        cases.same_bytes(chain(image):bytes(), forced, ("launch %d of chain %d"):format(i, k))
      end
    end
  end)

  support.on_each_device("shows in explain, with a grid that covers the work", function()
    local image = lc.noise(640, 480)
    local forced = image:explain({ grid = { 3, 2 }, block = 7, shared = 16 }).passes[1].launch
    assert.same({ grid = { 3, 2, 1 }, block = { 7, 1, 1 }, shared = 16 }, forced)
    local pass = image:explain({ block = 100 }).passes[1]
    assert.equal(math.ceil(pass.width * pass.height / 100), pass.launch.grid[1])
  end)

  support.on_each_device("is refused if illegal", function()
    cases.refused {
      ["rgb:compute{block = 1025}"] = "compute: the block's x is 1025, and the limit is 1024",
      ["rgb:compute{block = {64, 32}}"] = "a block of 64x32x1 has 2048 threads",
      ["rgb:compute{block = {1, 1, 65}}"] = "the block's z is 65, and the limit is 64",
      ["rgb:compute{grid = {1, 65536}}"] = "the grid's y is 65536, and the limit is 65535",
      ["rgb:compute{grid = {1, 1, 1, 1}}"] = "grid is a list of 4",
      ["rgb:compute{grid = 0}"] = "got 0",
      ["rgb:compute{grid = 2 ^ 31}"] = "got 2147483648",
      ["rgb:compute{block = {1.5}}"] = "block[1] must be a whole number",
      ["rgb:compute{shared = 2 ^ 20}"] = "shared is 1048576 bytes",
      ["rgb:compute{blocks = 1}"] = 'did you mean "block"?',
      ["rgb:compute():compute{block = 2000}"] = "the limit is 1024",
      ["rgba:explain{block = 2000}"] = "the limit is 1024",
      ["rgba:time{block = 2000}"] = "the limit is 1024",
    }
  end)
end)

describe("time", function()
  after_each(function()
    lc.configure { memory_limit = false }
  end)

  support.on_each_device("counts input and output once, and keeps no pixels", function()
    collectgarbage()
    lc.configure { memory_limit = lc.counters().bytes_live + 2 ^ 24 } -- keeps its copy small
    local image = lc.noise(64, 32, 3):compute()
    local chain, live = (image + image:flip("vertical")):greyscale(), lc.counters().bytes_live
    local timing = chain:time { block = 64 }
    assert.equal(64 * 32 * (3 + 4), timing.bytes)
    assert.near(timing.bytes / timing.ms / 1e6, timing.gbps, timing.gbps * 1e-9)
    assert.is_true(timing.ms > 0 and timing.of_copy > 0)
    assert.equal(live, lc.counters().bytes_live)
    assert.equal(1, #chain:explain().passes)
    cases.refused { ["rgb:compute():time()"] = "time: the image is already computed" }
  end)
end)
