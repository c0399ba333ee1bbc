-- img:sweep and img:tune.
local cards = require "lucida.launch.cards"
local jobs = require "lucida.launch.job"
local lc = require "lucida"
local search = require "lucida.launch.search"
local support = require "spec.support"

local fails = support.fails

local function chain()
  return lc.noise(70, 9, 3):compute():greyscale()
end

describe("img:sweep", function()
  support.on_each_device("gives a row for each launch, and leaves the image lazy", function(device)
    local image = chain()
    local sweep = image:sweep { {}, { grid = 1, block = 1 }, { block = { 4, 32 }, label = "tall" } }
    assert.equal(3, #sweep)
    for _, row in ipairs(sweep) do
      assert.is_false(row.differs)
      assert.near(70 * 9 * 4 / row.ms / 1e6, row.gbps, 1e-9)
      assert.equal(device ~= "cpu", #row.findings > 0)
      for _, finding in ipairs(row.findings) do
        assert.not_equal("uncovered", finding.code)
      end
    end
    assert.matches("\ndefault .*\n<<<1, 1>>> .*\ntall ", tostring(sweep))
    assert.equal(1, #image:explain().passes)
    assert.equal(6, #sweep:add(sweep))
  end)

  support.on_each_device("checks every launch before it runs any", function()
    local image = chain()
    local before = lc.counters().passes
    fails(function() image:sweep { {}, { block = 2048 } } end, "tune_spec.lua", "sweep:", "1024")
    fails(function() image:sweep { { blok = 2 } } end, "block")
    fails(function() image:sweep { block = 2 } end, "a list of one or more")
    fails(function() image:sweep { 32 } end, "launches[1] must be a table")
    fails(function() lc.sweep(5) end, "sweep: image must be an image")
    assert.equal(before, lc.counters().passes)
    fails(function() image:compute():sweep() end, "already computed")
  end)
end)

describe("the search for a launch", function()
  -- Each timing takes a second of a pretend clock.
  local function run(seconds, ms_of)
    local calls = 0
    local best, outcome = search(cards.find("spec", "h100"), function(launch)
      calls = calls + 1
      return ms_of(launch.block and jobs.show(launch.block) or "default", launch.grid, calls)
    end, function()
      return seconds - calls
    end)
    return best, outcome, calls
  end

  it("finds the best block and then its grid, past launches that are refused", function()
    local best, outcome = run(100, function(block, grid)
      if block == "64x4" then
        return grid == 2 * 8 * 132 and 0.5 or 0.8
      end
      return block ~= "128" and 1 or nil
    end)
    assert.same({ grid = 2112, block = { 64, 4 } }, best)
    assert.same({ 0.5, 1 }, { outcome.ms, outcome.default_ms })
  end)

  it("keeps the default against a small gain, and against a lucky time", function()
    assert.same({}, (run(100, function(block) return block == "default" and 1 or 0.99 end)))
    assert.same({}, (run(100, function(_, _, call) return call == 5 and 0.5 or 1 end)))
  end)

  it("keeps to its budget, the rematch included", function()
    local best, outcome, calls = run(12, function(block) return block == "256" and 1 or 2 end)
    assert.same({ block = 256 }, best)
    assert.is_true(calls <= 12 and outcome.tried > 2)
    assert.same({}, (run(0, function() return 1 end)))
  end)
end)

describe("img:tune", function()
  it("checks its arguments", function()
    fails(function() chain():tune { budget = 0 } end, "tune: budget", "above 0")
    fails(function() chain():tune { budget = 0 / 0 } end, "tune: budget")
    fails(function() chain():tune { seconds = 1 } end, "budget")
    fails(function() chain():compute():tune() end, "already computed")
  end)

  it("gives the default launch on the CPU", function()
    support.using("cpu", function()
      local launch, outcome = chain():tune()
      assert.same(chain():explain().passes[1].launch, launch)
      assert.equal(1, outcome.tried)
    end)
  end)

  local PRELUDE = [[
    lc.configure { memory_limit = 2 ^ 24 }
    local function chain(width) return lc.noise(width or 70, 9, 3):compute():greyscale() end
    local function shown(launch)
      return table.concat(launch.grid, "x") .. "/" .. table.concat(launch.block, "x") .. " "
    end
    local function show(image, launch) io.write(shown(image:explain(launch).passes[1].launch)) end
  ]]

  local function processes(device)
    local environment = { LUCIDA_CACHE = support.tmpdir(), LUCIDA_DEVICE = device }
    return function(script)
      local output, status = support.child(PRELUDE .. script, environment)
      assert(status == 0, output)
      return output
    end
  end

  support.on_gpu("returns the launch that later processes use", function(device)
    local process = processes(device)
    assert.equal(process [[io.write(shown((chain():tune { budget = 0.5 })))]],
      process [[show(chain())]])
  end)

  support.on_gpu("applies a kept launch to that kernel and size class alone", function(device)
    local process = processes(device)
    local others = [[show(chain(700)) show(chain():invert()) show(chain(), { block = 64 })]]
    local untuned = process(others)
    process [[require("lucida.core").keep_launch(chain(), { grid = 3, block = { 8, 2 } })]]
    assert.equal(untuned, process(others))
    assert.equal(("3x1x1/8x2x1 "):rep(2), process [[
      show(chain(75))
      assert(chain():bytes() == chain():compute { block = 32 }:bytes())
      os.execute('rm "$LUCIDA_CACHE"/*') -- it is read only once
      show(chain())]])
  end)
end)
