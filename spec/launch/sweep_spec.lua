local report = require "lucida.sweep.report"
local support = require "spec.launch.support"

local function sweep(label)
  return report.new({
    { launch = { grid = 16, block = { 128, 1, 1 } }, ms = 0.5, gbps = 500, of_copy = 0.25,
      findings = { { code = "too_few_blocks" }, { code = "too_few_threads" } } },
    { launch = { block = { 32, 8 }, shared = 64 }, ms = 0.25, gbps = 1000, of_copy = 0.5 },
    { launch = {}, label = label, ms = 0.125, gbps = 2000, of_copy = 1, differs = true },
  }, { device = "A card", copy_gbps = 2000, bytes = 25e7, fits_l2 = label ~= nil })
end

local function saved(result, path)
  local files = {}
  support.with_core({ write_file = function(name, content) files[name] = content end }, function()
    result:save(path)
  end)
  return files[path]
end

describe("a sweep", function()
  it("is a list that prints as an aligned table", function()
    assert.equal(3, #sweep())
    assert.equal(table.concat({
      "A card, 250 MB moved, a copy runs at 2,000 GB/s",
      "launch                   ms   GB/s  of copy  vs best  findings",
      "<<<16, 128>>>         0.500    500      25%    2.00x  too_few_blocks, too_few_threads",
      "<<<auto, 32x8, 64>>>  0.250  1,000      50%    1.00x",
      "default               0.125  2,000     100%    0.50x  OUTPUT DIFFERS",
    }, "\n"), tostring(sweep()))
  end)

  it("says when the data fits in L2", function()
    assert.matches("fits in the L2", tostring(sweep("ours")))
    assert.matches("fits in the L2", saved(sweep("ours"), "a.svg"))
    assert.is_nil(saved(sweep(), "a.svg"):find("L2"))
  end)

  it("saves CSV in which text stays text", function()
    assert.equal(table.concat({
      "launch,grid_x,grid_y,grid_z,block_x,block_y,block_z,shared,ms,gbps,of_copy,differs,findings,"
        .. "device,fits_l2",
      '"<<<16, 128>>>",16,1,1,128,1,1,0,0.5,500,0.25,false,too_few_blocks too_few_threads,'
        .. "A card,true",
      '"<<<auto, 32x8, 64>>>",,,,32,8,1,64,0.25,1000,0.5,false,,A card,true',
      '"\'=f(""a"") b",,,,,,,0,0.125,2000,1,true,,A card,true\n',
    }, "\n"), saved(sweep('=f("a")\nb'), "a.CSV"))
  end)

  it("draws bars and the copy rate to one scale", function()
    local svg = saved(sweep(), "a.svg")
    local copy, shares = tonumber(svg:match('<line x1="([%d.]+)"[^>]*"copy"')), {}
    for x, width in svg:gmatch('<rect x="([%d.]+)" y="[%d.]+" width="([%d.]+)"') do
      shares[#shares + 1] = math.floor(100 * tonumber(width) / (copy - tonumber(x)) + 0.5)
    end
    assert.same({ 25, 50, 100 }, shares)
  end)

  it("escapes text in the chart", function()
    local svg = saved(sweep('<b>&"%1\0 \255 \195\169'), "a.svg")
    assert.matches(">&lt;b&gt;&amp;&quot;%1  ? \195\169<", svg, 1, true)
  end)

  it("charts times when there are no rates", function()
    local result = report.new({ { launch = { grid = 1, block = 64 }, ms = 0.2 } }, { device = "A" })
    assert.matches("shorter is faster", saved(result, "a.svg"))
    assert.matches("0.200 +%- +%- +1.00x", tostring(result))
  end)

  it("refuses other formats", function()
    for _, path in ipairs { "a.png", "svg" } do
      assert.matches("save: .* saved as .csv or .svg", support.failure(saved, sweep(), path))
    end
    assert.matches("with a colon", support.failure(sweep().save, "a.svg"))
  end)
end)
