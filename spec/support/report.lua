-- busted's output for `make test`: a mark for each spec, then each failure in full, then the
-- skipped specs counted by reason, and last the totals as "N passed, N failed, N skipped".
local pretty = require "pl.pretty"

local MARKS = { success = "+", pending = ".", failure = "-", error = "*" }

-- A spec gives its reason as the message of `pending`, or at the end of its name: "(needs a GPU)".
local function reason(skipped)
  local text = skipped.message and skipped.message:gsub("^[^\n]-:%d+: ", "") or skipped.name
  return text:match("%((needs .*)%)$") or text
end

local function print_skipped(list)
  local counts, reasons = {}, {}
  for _, skipped in ipairs(list) do
    local why = reason(skipped)
    if not counts[why] then
      reasons[#reasons + 1] = why
    end
    counts[why] = (counts[why] or 0) + 1
  end
  table.sort(reasons)
  for _, why in ipairs(reasons) do
    print(("Skipped %d: %s"):format(counts[why], why))
  end
end

local function print_failures(title, list, verbose)
  for _, failure in ipairs(list) do
    local trace, message = failure.element.trace or {}, failure.message
    local place = trace.short_src and (" at %s:%d"):format(trace.short_src, trace.currentline)
    print(("%s%s\n%s"):format(title, place or "", failure.name))
    if failure.randomseed then
      print("Random seed: " .. failure.randomseed)
    end
    print(type(message) == "string" and message or pretty.write(message))
    if verbose and failure.trace and failure.trace.traceback then
      print(failure.trace.traceback)
    end
    print()
  end
end

return function(options)
  local busted = require "busted"
  local handler = require("busted.outputHandlers.base")()

  -- A subscriber's second result lets the event go on to the others.
  busted.subscribe({ "test", "end" }, function(_, _, status)
    io.write(MARKS[status])
    io.flush()
    return nil, true
  end, { predicate = handler.cancelOnPending })

  busted.subscribe({ "suite", "end" }, function()
    print("\n")
    print_failures("Failure", handler.failures, options.verbose)
    print_failures("Error", handler.errors, options.verbose)
    print_skipped(handler.pendings)
    print(("%d passed, %d failed, %d skipped"):format(handler.successesCount,
      handler.failuresCount + handler.errorsCount, handler.pendingsCount))
    io.flush()
    return nil, true
  end)

  return handler
end
