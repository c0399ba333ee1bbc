local comparison = require "bench.comparison"
local core = require "lucida.core"
local curve = require "bench.curve"
local lc = require "lucida"
local measure = require "bench.measure"
local plot = require "bench.plot"
local report = require "bench.report"
local results = require "bench.results"
local support = require "spec.support"
local tables = require "bench.tables"
local target = require "bench.target"
local timer = require "bench.timer"

local function row(name, ms, of_copy, targets, peers)
  local case = { name = name, targets = targets }
  return { case = case, ms = ms, kernel_ms = 1, of_copy = of_copy, passes = 2, peers = peers or {} }
end

local function failed_row(name)
  return { case = { name = name }, peers = {}, error = "broken" }
end

local function sections(rows, topic)
  return { { name = "topic", topic = topic or { title = "Title" }, rows = rows } }
end

local function markdown(rows, topic)
  return tables.markdown(report.tables(sections(rows, topic), {}))
end

local function verdicts(rows)
  local found = {}
  for name, verdict in markdown(rows):gmatch("\n| topic: (%l+) |[^\n]* | ([^|\n]*) |") do
    found[name] = verdict
  end
  return found
end

local function assert_has(text, part)
  assert(text:find(part, 1, true), ("no %q in:\n%s"):format(part, text))
end

-- Runs `body` on the CPU under a made-up clock. `body` is given a function that stands for a call:
-- the host spends `host_ms` on it, and then queues `device_ms` of work, which `lc.sync` waits for.
local function with_made_up_clock(body)
  local SYNC_MS = 0.01
  local now, sync, threads = core.now, lc.sync, lc.configure({}).threads
  local clock_ms, device_done_ms = 0, 0
  core.now = function() return clock_ms / 1e3 end
  lc.sync = function() clock_ms = math.max(clock_ms, device_done_ms) + SYNC_MS end
  local ok, failure = pcall(support.using, "cpu", function()
    body(function(host_ms, device_ms)
      clock_ms = clock_ms + host_ms
      device_done_ms = math.max(clock_ms, device_done_ms) + device_ms
    end)
  end)
  core.now, lc.sync = now, sync
  lc.configure { threads = threads }
  assert(ok, failure)
end

local function measured_on_cpu(case)
  local threads, measured = lc.configure({}).threads, nil
  support.using("cpu", function() measured = measure.case(case, 8) end)
  lc.configure { threads = threads }
  return measured
end

describe("the benchmark's timer", function()
  it("gives the slower of the host and the device in a loop, and their sum from idle", function()
    with_made_up_clock(function(call)
      assert.near(2, timer.in_a_loop(function() call(2, 0.15) end), 0.02)
      assert.near(0.15, timer.in_a_loop(function() call(0.02, 0.15) end), 0.0005)
      assert.near(0.005, timer.in_a_loop(function() call(0.005, 0.001) end), 0.00001)
      assert.near(0.18, timer.from_idle(function() call(0.02, 0.15) end), 1e-9)
    end)
  end)

  it("leaves out a slow first call, and one slow batch", function()
    with_made_up_clock(function(call)
      local calls = 0
      assert.near(30, timer.in_a_loop(function()
        calls = calls + 1
        call((calls == 1 or calls == 4) and 900 or 30, 0)
      end), 0.02)
    end)
  end)

  it("gives the first and the second call of each of a series", function()
    with_made_up_clock(function(call)
      local seen = {}
      local first, second = timer.first_and_second(function(n)
        call(seen[n] and 0.01 or n == 1 and 900 or 0.04, 1)
        seen[n] = true
      end)
      assert.near(1.05, first, 1e-9)
      assert.near(1.02, second, 1e-9)
    end)
  end)

  it("counts the building of a chain in a case's time", function()
    measured_on_cpu { name = "times the copy, once, by the real clock" }
    with_made_up_clock(function(call)
      local measured = measure.case({ name = "slow to build", chain = function(img)
        call(25, 0)
        return img:invert()
      end }, 8)
      assert.near(25, measured.ms, 0.02)
      assert.equal(1, measured.passes)
      -- 8 by 8 RGB pixels in and out, beside 256 MiB in and out.
      local copy = measure.case({ name = "copy" }, 8)
      assert.near(1, measured.of_copy / (192 / measured.ms) * (2 ^ 28 / copy.ms), 1e-9)
    end)
  end)
end)

describe("the benchmark's report", function()
  it("judges each kind of target on both sides of its limit", function()
    assert.same({
      share = "yes, NO",
      peer = "yes 4.00x, NO 4.00x, ?",
      less = "NO 0.40x",
      half = "yes 0.50x",
      levels = "yes 1.50x, NO 1.50x",
      passes = "yes, NO",
      quick = "yes +24.0 µs",
      slow = "NO +26.0 µs",
    }, verdicts {
      row("share", 1, 0.8, { target.of_copy(0.8), target.of_copy(0.81) }),
      row("peer", 2, 1, { target.times(4, "npp"), target.times(4.1, "npp"),
        target.times(1, "torch") }, { npp = 8 }),
      row("less", 1, 0.32, { target.half_the_share("share") }),
      row("half", 1, 0.4, { target.half_the_share("share") }),
      row("levels", 3, 1, { target.costs(1.5, "peer", "it"), target.costs(1.4, "peer", "it") }),
      row("passes", 1, 1, { target.passes(2), target.passes(1) }),
      row("quick", 1.024, 1, { target.resize_overhead }),
      row("slow", 1.026, 1, { target.resize_overhead }),
    })
  end)

  it("shows what a case raised, and does not judge against that case", function()
    local rows = {
      measured_on_cpu { name = "bad", chain = function() error("broken", 0) end },
      row("next", 1, 1, { target.half_the_share("bad") }),
    }
    assert_has(markdown(rows), "| bad | error |")
    assert_has(markdown(rows), "topic: bad failed: broken")
    assert.same({ next = "?" }, verdicts(rows))
  end)

  it("gives a geometric mean only if no case failed, and says how many it covers", function()
    local topic = { title = "Title", mean = true, {}, {} }
    local slow, fast = row("slow", 1, 0.02), row("fast", 1, 0.5)
    assert_has(markdown({ slow, fast }, topic), "mean of all 2 cases: 10.0% of")
    assert_has(markdown({ fast }, topic), "mean of 1 of the 2 cases: 50.0% of")
    assert_has(markdown({ failed_row "slow", fast }, topic), "No geometric mean: 1 of 2 cases")
  end)

  it("puts a case's variants in one row, each beside its kernel's figure", function()
    local rgba, small = row("blur / RGBA", 2, 0.3), row("blur / small", 4, 0.1)
    rgba.case.variant = { of = "blur", title = "RGBA" }
    small.case.variant = { of = "blur", title = "small", in_ms = true }
    local page = markdown { row("blur", 1, 0.5), rgba, small }
    assert_has(page, "| Case | RGBA | Kernel | small, ms | Kernel |")
    assert_has(page, "| blur | 30% | 60% | 4.00 | 1.00 |")
  end)

  it("marks what is more than 3% slower than a baseline, from the runs' files", function()
    local function through_file(rows)
      local path = support.tmpdir() .. "/bench.tsv"
      support.write(path, results.format(sections(rows)))
      return results.read(path)
    end
    local hidden = row("hidden", 2, 1)
    hidden.kernel_ms = 1.5
    local compared = comparison.table(
      through_file { row("a", 2.058, 1), row("b", 2.062, 1), hidden, failed_row "c", row("d", 2) },
      through_file { row("b", 2, 1), row("a", 2, 1), row("hidden", 2, 1), row("c", 2, 1) })
    assert.same({
      { "Case", "ms", "Baseline", "Ratio", "Kernel ms", "Baseline", "Ratio", "" },
      { "topic: a", "2.06", "2.00", "1.029", "1.00", "1.00", "1.000", "" },
      { "topic: b", "2.06", "2.00", "1.031", "1.00", "1.00", "1.000", "SLOWER" },
      { "topic: hidden", "2.00", "2.00", "1.000", "1.50", "1.00", "1.500", "SLOWER kernel" },
      { "topic: c", "", "2.00", "", "", "1.00", "", "FAILED" },
      { "topic: d", "2.00", "", "", "1.00", "", "", "no baseline" },
    }, compared.lines)
    assert.same({
      "5 cases: 2 more than 3% slower, 2 not compared.",
      "topic: 0.98x the baseline's speed, as the geometric mean of 3 cases.",
    }, compared.notes)
  end)

  it("judges against the faster of the peers that have a time", function()
    local targets = { target.no_slower { "opencv", "vips" } }
    assert.same({ both = "NO 0.50x", one = "yes 1.50x without OpenCV", neither = "?" }, verdicts {
      row("both", 2, 1, targets, { opencv = 1, vips = 3 }),
      row("one", 2, 1, targets, { vips = 3 }),
      row("neither", 2, 1, targets),
    })
  end)

  it("judges a whole topic's mean, and the slowest first call that compiled", function()
    local topic = { title = "Title", mean = true, least_mean = 0.4, {}, {} }
    local slow, fast = row("slow", 1, 0.18), row("fast", 1, 0.5)
    slow.first_seconds, fast.first_seconds, fast.compiled = 9, 2.5, true
    local page = markdown({ slow, fast }, topic)
    assert_has(page, "| topic: the geometric mean | 40% of copy | NO 30.0% |")
    assert_has(page, "| the slowest first call (topic: fast) | <= 2 s | NO 2.50 s |")
    assert.is_nil(markdown({ fast }, topic):find("the geometric mean", 1, true))
  end)
end)

describe("the benchmark's curves", function()
  local topic = require "bench.cases.curves"(64)
  local function case_named(name)
    for _, case in ipairs(topic) do
      if case.name == name then
        return case
      end
    end
  end
  local function traced(name, time)
    local case = case_named(name)
    local points, ms = curve.trace(case.curve, time)
    return { case = case, ms = ms, points = points, step = curve.largest_step(case.curve, points),
      peers = {} }
  end

  it("find a cliff at any radius, from a fraction of the radii", function()
    for cliff = 2, 512 do
      local found = traced("blur, RGB", function(radius)
        return (20 + radius) * (radius >= cliff and 1.6 or 1)
      end)
      assert.same({ cliff - 1, cliff }, { found.step.from, found.step.to })
      assert.near(1.6 * (20 + cliff) / (19 + cliff), found.step.ratio, 1e-9)
      assert.is_true(#found.points < 70)
    end
  end)

  it("pass over the smallest medians, and count a fall only for scales and angles", function()
    local times = { 1, 4, 10, 12 }
    assert.near(1.2, traced("median, grey", function(r) return times[r] or 5 end).step.ratio, 1e-9)
    assert.same({ from = 43, to = 42, ratio = 2 },
      traced("rotate, grey", function(degrees) return degrees > 42 and 1 or 2 end).step)
  end)

  it("are reported and drawn, with a ring on a step that is too large", function()
    local rows = {
      traced("resize, grey", function(setting) return setting < -16 and 3 or 1 end),
      traced("resize, RGB", function() return 2 end),
    }
    assert_has(markdown(rows, topic), "| 1.00 | 3.00 | 3.00x | 1/4 to 0.229 |")
    assert_has(markdown(rows, topic), "| topic: resize, grey | steps <= 1.5x | NO 3.00x |")
    local svg = plot(sections(rows, topic)[1])
    local panel = svg:match("<g .*")
    assert.equal(1, select(2, panel:gsub("<circle", "")))
    -- The time axis runs from 1 at y = 216 to 5 at y = 32, and the scales from x = 56 to 430.
    assert.matches('class="RGB" points="56.0,136.8 [^"]* 430.0,136.8"', panel)
  end)

  it("are made of calls that lucida accepts", function()
    support.using("cpu", function()
      for _, case in ipairs(topic) do
        local img, settings = lc.noise(64, 64, case.channels), case.curve.settings
        for _, setting in ipairs { settings[1], settings[#settings] } do
          assert.equal(case.channels, case.curve.chain(setting)(img).channels)
        end
      end
    end)
  end)
end)
