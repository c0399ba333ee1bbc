-- How the command reports failure: a line on standard error, and an exit status.
local status = { FAILED = 1, USAGE = 2 }

---An error's message, without the place in lucida's own code that raised it.
---@param failure any
---@return string
function status.reason(failure)
  return (tostring(failure):gsub("^[^\n]-lucida/[%w/]+%.lua:%d+: ", ""))
end

---@param failure any
function status.complain(failure)
  io.stdout:flush()
  io.stderr:write("lucida: ", (status.reason(failure):gsub("[^%C\n]", "?")), "\n")
end

---Raises an error that ends the command with the status USAGE.
---@param failure any
---@return any never it does not return
function status.misused(failure)
  error({ misuse = failure })
end

---Calls a function, and treats any error that it raises as wrong usage of the command.
---@param action function
---@param ... any
---@return any result the function's first result
function status.as_usage(action, ...)
  local ok, result = pcall(action, ...)
  if not ok then
    status.misused(result)
  end
  return result
end

---Runs a command, reports what it raises, and gives the exit status.
---@param run fun(args: table): integer?
---@param args table
---@return integer
function status.of(run, args)
  local ok, result = pcall(run, args)
  if ok and not io.stdout:flush() then
    status.complain("cannot write to standard output")
    return status.FAILED
  elseif ok then
    return result or 0
  end
  local misuse = type(result) == "table" and result.misuse
  status.complain(misuse or result)
  return misuse and status.USAGE or status.FAILED
end

return status
