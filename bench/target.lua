-- What a case can be asked to reach.
local peers = require "bench.peers"
local text = require "lucida.text"

---@class bench.Target
---@field text string
---@field base? string the name of an earlier case of the same topic, to compare with
---@field judge fun(row: bench.Row, base: bench.Row): boolean?, string? whether the target is met
---(nil if a figure is missing), and the figure that was reached

local target = {}

local function times(ratio)
  return text.fixed(ratio, 2) .. "x"
end

local function signed_microseconds(value)
  return (value < 0 and "" or "+") .. text.fixed(value, 1) .. " µs"
end

---@param share number
---@return bench.Target
function target.of_copy(share)
  return {
    text = text.percent(share) .. " of copy",
    judge = function(row) return row.of_copy >= share end,
  }
end

---At least `factor` times a peer's speed.
---@param factor number
---@param peer string
---@return bench.Target
function target.times(factor, peer)
  return {
    text = ("%gx %s"):format(factor, peers.titles[peer]),
    judge = function(row)
      local ms = row.peers[peer]
      if ms then
        return ms / row.ms >= factor, times(ms / row.ms)
      end
    end,
  }
end

---At least the speed of the fastest of these peers that has a time. The verdict names those that
---have none.
---@param names string[]
---@return bench.Target
function target.no_slower(names)
  local titles = {}
  for i, name in ipairs(names) do
    titles[i] = peers.titles[name]
  end
  return {
    text = "1x " .. table.concat(titles, " and "),
    judge = function(row)
      local ms, missing = math.huge, ""
      for i, name in ipairs(names) do
        ms = math.min(ms, row.peers[name] or ms)
        missing = row.peers[name] and missing or missing .. " without " .. titles[i]
      end
      if ms < math.huge then
        return ms >= row.ms, times(ms / row.ms) .. missing
      end
    end,
  }
end

---At least half of another case's share of the copy rate.
---@param name string
---@return bench.Target
function target.half_the_share(name)
  return {
    text = "0.5x the main case's share",
    base = name,
    judge = function(row, base)
      return row.of_copy >= base.of_copy / 2, times(row.of_copy / base.of_copy)
    end,
  }
end

---At most `factor` times another case's time.
---@param factor number
---@param name string
---@param label string what the report calls that case
---@return bench.Target
function target.costs(factor, name, label)
  return {
    text = ("<= %gx %s"):format(factor, label),
    base = name,
    judge = function(row, base) return row.ms <= factor * base.ms, times(row.ms / base.ms) end,
  }
end

---@param limit integer
---@return bench.Target
function target.passes(limit)
  return {
    text = ("<= %d pass%s"):format(limit, limit == 1 and "" or "es"),
    judge = function(row) return row.passes <= limit end,
  }
end

---@param limit number
---@return bench.Target
function target.microseconds(limit)
  return {
    text = ("<= %g µs"):format(limit),
    judge = function(row) return 1e3 * row.ms <= limit, text.figure(1e3 * row.ms) .. " µs" end,
  }
end

---The first call, with its compiles, takes less than `limit` seconds.
---@param limit number
---@return bench.Target
function target.first_call(limit)
  return {
    text = ("first call < %g s"):format(limit),
    judge = function(row) return row.first_seconds < limit end,
  }
end

---A call takes at most `limit` microseconds longer than its kernels.
---@param limit number
---@return bench.Target
function target.over_kernel(limit)
  return {
    text = ("<= kernel + %g µs"):format(limit),
    judge = function(row)
      local over = 1e3 * (row.ms - row.kernel_ms)
      return over <= limit, signed_microseconds(over)
    end,
  }
end

---The first call of each of a `series` takes at most `limit` microseconds longer than the second.
---@param limit number
---@return bench.Target
function target.over_seen(limit)
  return {
    text = ("<= a seen size + %g µs"):format(limit),
    judge = function(row)
      local over = 1e3 * (row.ms - row.seen_ms)
      return over <= limit, signed_microseconds(over)
    end,
  }
end

---No setting of a curve takes more than `factor` times as long as its neighbour.
---@param factor number
---@return bench.Target
function target.step(factor)
  return {
    text = ("steps <= %gx"):format(factor),
    judge = function(row) return row.step.ratio <= factor, times(row.step.ratio) end,
  }
end

---What a resize on the GPU may cost beyond its kernels, once its sizes have been seen.
target.resize_overhead = target.over_kernel(25)

---Compiles nothing, because it uses the kernels of another case.
---@param name string
---@return bench.Target
function target.no_compile(name)
  return { text = "no compile", base = name, judge = function(row) return not row.compiled end }
end

return target
