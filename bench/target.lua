-- What a case can be asked to reach.
local peers = require "bench.peers"
local text = require "lucida.text"

---@class bench.Target
---@field text string
---@field base? string the name of another case that it needs
---@field judge fun(row: bench.Row, base: bench.Row): boolean?, string? nothing if it cannot say

local target = {}

local function times(ratio)
  return text.fixed(ratio, 2) .. "x"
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

---At least half of another case's share of the copy rate.
---@param name string
---@return bench.Target
function target.no_cliff(name)
  return {
    text = "0.5x its share",
    base = name,
    judge = function(row, base)
      return row.of_copy >= base.of_copy / 2, times(row.of_copy / base.of_copy)
    end,
  }
end

---At most `factor` times another case's time.
---@param factor number
---@param name string
---@return bench.Target
function target.costs(factor, name)
  return {
    text = ("<= %gx one level"):format(factor),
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
    text = ("<= %g us"):format(limit),
    judge = function(row) return 1e3 * row.ms <= limit, text.figure(1e3 * row.ms) .. " us" end,
  }
end

---Uses the kernels of another case.
---@param name string
---@return bench.Target
function target.no_compile(name)
  return { text = "no compile", base = name, judge = function(row) return not row.compile end }
end

return target
