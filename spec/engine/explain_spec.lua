-- What `explain` and LUCIDA_TRACE say of a plan, however long.
local lc = require "lucida"
local support = require "spec.support"

local LONG = [[
  local image = lc.noise(8, 8):compute()
  for _ = 1, 300 do
    image = (image * 0.5 + 1):abs()
  end
]]

local function assert_fits(text)
  for line in text:gmatch("[^\n]+") do
    assert(#line <= 100, line)
  end
end

describe("explain", function()
  local image
  before_each(function()
    image = lc.noise(8, 8):compute()
  end)
  after_each(function()
    lc.configure { fuse = true }
  end)

  it("says why each pass was cut", function()
    local soft, sum = image:erode(1), 0
    for i = 1, 14 do
      sum = sum + lc.noise(8, 8, 1, "u8", i):compute()
    end
    for reason, chain in pairs {
      ["it makes a result"] = image:invert(),
      ["a flip or split follows a filter"] = soft:flip("vertical"),
      ["several operations read a filter's result"] = soft + soft:transpose(),
      ["it feeds a filter that cannot share its pass"] = soft:transpose(),
      ["the pass that reads it has a filter already"] = soft + image:transpose(),
      ["a filter cannot store straight into a join or merge"] = lc.merge_columns(soft, image),
      ["each part of a join or merge has a pass of its own"] = lc.merge_rows(image, image),
      ["a join or merge is put together in memory"] = lc.merge_columns(image, image):invert(),
      ["the next pass would read too many images"] = sum,
      ["one kernel for more operations would take too long to compile"] =
        support.compile("local lc = ..." .. LONG .. "return image")(lc),
    } do
      local plan = chain:explain()
      assert.equal(reason, plan.passes[1].reason)
      assert.equal(#plan.passes > 1, tostring(plan):find("cut: " .. reason, 1, true) ~= nil)
    end
    lc.configure { fuse = false }
    assert.equal("fusion is turned off", image:invert():abs():explain().passes[1].reason)
  end)

  support.on_each_device("counts the operations of a long pass, within 100 columns", function()
    local plan = support.compile("local lc = ..." .. LONG .. "return image")(lc):explain()
    local total = 0
    for _, pass in ipairs(plan.passes) do
      local muls = select(2, table.concat(pass.ops, " "):gsub("mul", ""))
      assert.truthy(#pass.ops < 27 or pass.summary:find(
        ("^%d operations:.* %d mul"):format(#pass.ops, muls)), pass.summary)
      total = total + #pass.ops
    end
    assert.equal(900, total)
    assert_fits(tostring(plan))
    assert.matches("\n +%d%-%d+ ", tostring(plan)) -- like passes share a row
  end)

  it("wraps a pass of a dozen operations, and keeps their order", function()
    for _ = 1, 6 do
      image = image:threshold(9):greyscale()
    end
    local text = tostring(image:explain())
    assert_fits(text)
    assert.equal(6, select(2, text:gsub("threshold", "")))
  end)

  it("gives the CUDA of one pass or of all", function()
    local plan = image:transpose():flip("vertical"):explain()
    assert.equal("// pass 2: lucida_point\n" .. plan.passes[2].source, plan:source(2))
    assert.equal(plan:source(1) .. "\n" .. plan:source(2), plan:source())
    support.fails(function() plan:source(3) end, "pass must be a whole number from 1 to 2, got 3")
    support.fails(function() plan:source(0 / 0) end, "from 1 to 2, got nan")
    support.fails(function() lc.new(1, 1):compute():explain():source(1) end, "has no passes")
    support.fails(function() plan.source(1) end, "call it on a plan")
  end)

  it("says how many results a pass stores", function()
    assert.matches("\n +stores 2 results$", tostring(lc.explain { image:split_rows() }))
    local soft = image:erode(1)
    assert.equal("several operations read a filter's result",
      lc.explain { soft:invert(), soft:abs() }.passes[1].reason)
  end)

  it("LUCIDA_TRACE=1 keeps its lines within 100 columns", function()
    local output = support.child(LONG .. "lc.compute { image:compute():split_rows() }",
      { LUCIDA_DEVICE = "cpu", LUCIDA_TRACE = "1" })
    assert_fits(output)
    assert.matches("bytes: %d+ operations: %d+ %a+, %d+ %a+, %d+ %a+\n", output)
    assert.matches(" 8x4x1 f32 and 1 more, 512 bytes: split_rows\n$", output)
  end)
end)
