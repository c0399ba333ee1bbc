local lc = require "lucida"
local measure = require "bench.measure"
local report = require "bench.report"
local support = require "spec.support"
local target = require "bench.target"

local function row(name, ms, of_copy, targets, peers)
  local case = { name = name, targets = targets }
  return { case = case, ms = ms, of_copy = of_copy, passes = 2, peers = peers or {} }
end

local function verdicts(rows)
  local _, markdown = report.render({ { title = "topic", rows = rows } }, {})
  local found = {}
  for name, verdict in markdown:gmatch("\n| (%l+) |[^\n]* | ([^|\n]*) |") do
    found[name] = verdict
  end
  return found
end

describe("the benchmark", function()
  it("judges each kind of target on both sides of its limit", function()
    assert.same({
      share = "yes, NO",
      peer = "yes 4.00x, NO 4.00x, ?",
      cliff = "NO 0.40x",
      slope = "yes 0.50x",
      levels = "yes 1.50x, NO 1.50x",
      passes = "yes, NO",
    }, verdicts {
      row("share", 1, 0.8, { target.of_copy(0.8), target.of_copy(0.81) }),
      row("peer", 2, 1, { target.times(4, "npp"), target.times(4.1, "npp"),
        target.times(1, "torch") }, { npp = 8 }),
      row("cliff", 1, 0.32, { target.no_cliff("share") }),
      row("slope", 1, 0.4, { target.no_cliff("share") }),
      row("levels", 3, 1, { target.costs(1.5, "peer"), target.costs(1.4, "peer") }),
      row("passes", 1, 1, { target.passes(2), target.passes(1) }),
    })
  end)

  it("shows an error in its row, and does not judge against that row", function()
    local threads, failed = lc.configure({}).threads, nil
    support.using("cpu", function()
      failed = measure.case({ name = "bad", chain = function() error("broken", 0) end }, 8)
    end)
    lc.configure { threads = threads }
    assert.same({ bad = "error: broken", next = "?" },
      verdicts { failed, row("next", 1, 1, { target.no_cliff("bad") }) })
  end)
end)
