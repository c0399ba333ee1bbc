-- The examples check their own results, so it is enough that they finish.
local launches = require "spec.launch.support"
local lfs = require "lfs"
local support = require "spec.support"

local function run(name, device, arguments)
  local output, status = support.shell(("LUCIDA_DEVICE=%s %s examples/launch/%s.lua %s"):format(
    device, support.lua, name, arguments))
  assert(status == 0, output)
  return output
end

for _, example in ipairs {
  { "1-whole-image", "whole-image", { "ignores_thread_index", "uncovered" } },
  { "2-row-split", "row-split", { "too_few_blocks", "too_few_threads" } },
  { "3-shared-memory", "shared-memory", { "shared_limits_occupancy" } },
  { "4-fill-the-card", "fill-the-card",
    { "too_few_threads", "too_few_threads", "partial_warp", "low_occupancy" } },
  { "5-one-block", "one-block-loses", { "too_few_threads", "too_few_blocks" } },
} do
  describe("examples/launch/" .. example[1], function()
    launches.with_nvrtc("explains for an H100 without a GPU", function()
      local firsts = {}
      for code in run(example[1], "cpu", ""):gmatch("\n1%. ([%w_]+)") do
        firsts[#firsts + 1] = code
      end
      assert.same(example[3], firsts)
    end, true)

    support.on_gpu("measures, and saves its chart #slow", function(device)
      local folder = support.tmpdir()
      assert.matches("times as", run(example[1], device, folder .. " 32"))
      assert.truthy(lfs.attributes(("%s/%s.svg"):format(folder, example[2])))
    end)
  end)
end
