local jobs = require "lucida.launch.job"
local launch = require "lucida.launch"
local model = require "lucida.launch.model"
local support = require "spec.launch.support"

local function explained(work, chosen)
  return launch.explain(jobs.with(work, chosen))
end

describe("suggest", function()
  it("has no findings for ordinary images, on any card", function()
    for _, gpu in ipairs(launch.gpus()) do
      for _, size in ipairs { { 557, 313 }, { 640, 480 }, { 1920, 1080 }, { 1e7 } } do
        local work = { width = size[1], height = size[2], gpu = gpu }
        assert.same({}, support.codes(explained(work, launch.suggest(work))), gpu)
      end
    end
  end)

  it("covers any work legally, and no common block has fewer findings", function()
    local random, gpus = support.random(4), launch.gpus()
    for _ = 1, 40 do
      local work = {
        width = random(64, 2 ^ random(7, 14)), height = random(64, 2 ^ random(7, 14)),
        element_bytes = random(1, 16), registers = random(16, 2 ^ random(5, 7)),
        shared = random(0, 2 ^ random(1, 16)), gpu = gpus[random(1, #gpus)],
      }
      local chosen = launch.suggest(work)
      assert.is_true(chosen.grid[1] * chosen.block[1] >= work.width)
      assert.is_true(chosen.grid[2] * chosen.block[2] >= work.height)
      local report = explained(work, chosen)
      assert.is_nil(support.finding(report, "invalid"))
      for _, block in ipairs { 32, 64, { 32, 4 }, { 16, 16 }, { 64, 8 }, { 32, 32 } } do
        local rival = explained(work, { block = block, flat = false })
        assert(support.finding(rival, "invalid") or #rival.findings >= #report.findings,
          tostring(report) .. "\n" .. tostring(rival))
      end
    end
  end)

  it("spreads a small image over the SMs", function()
    local work = { width = 100, height = 100, gpu = "h100" }
    assert.same({ "too_few_threads" }, support.codes(explained(work, launch.suggest(work))))
  end)

  it("keeps a tall or narrow image within the grid's limits", function()
    for _, size in ipairs { { 1, 1 }, { 1, 2 }, { 3, 1e6 }, { 100, 2 ^ 24 }, { 2 ^ 24, 2 } } do
      local work = { width = size[1], height = size[2], gpu = "h100" }
      local report = explained(work, launch.suggest(work))
      assert.is_nil(support.finding(report, "invalid") or support.finding(report, "uncovered"))
    end
  end)

  it("respects a kernel's largest block", function()
    for _, most in ipairs { 1, 25, 100 } do
      local work = { width = 4096, height = 4096, gpu = "h100" }
      local block = model.suggest("suggest", work, { max_threads = most }).block
      assert.is_true(block[1] * block[2] * block[3] <= most)
    end
  end)

  it("says why when there is no launch", function()
    assert.matches("suggest: width must be", support.failure(launch.suggest, { gpu = "t4" }))
    assert.matches("the limit on the T4 is 65,536",
      support.failure(launch.suggest, { width = 10, shared = 70000, gpu = "t4" }))
  end)
end)
