-- A progress line on standard error, drawn only when that is a terminal.
local core = require "lucida.core"
local text = require "lucida.text"

local progress = {}

local BAR_CELLS = 20
local LINE_CELLS = 79 -- a line that wraps cannot be drawn over
local REDRAW_SECONDS = 0.1
local ERASE = "\r\27[K"

---@class lucida.ProgressOptions
---@field label string what is being done
---@field total? integer number of steps; without it there is no bar and no time left
---@field unit? string what a step is, in the plural; with it the rate is shown
---@field enabled? boolean false draws nothing, even on a terminal

---@class lucida.Progress
---@field options lucida.ProgressOptions
---@field done integer
---@field now? fun(): number absent when nothing is to be drawn
---@field started number
---@field drawn? number when the line on the screen was drawn
local Progress = {}
Progress.__index = Progress

local function clock(seconds)
  local whole = math.ceil(seconds)
  local minutes = math.floor(whole / 60)
  if minutes < 60 then
    return ("%d:%02d"):format(minutes, whole % 60)
  end
  return ("%d:%02d:%02d"):format(math.floor(minutes / 60), minutes % 60, whole % 60)
end

local function bar(done, total)
  local filled = done >= total and BAR_CELLS or math.floor(BAR_CELLS * done / total)
  return "[" .. ("#"):rep(filled) .. ("-"):rep(BAR_CELLS - filled) .. "]"
end

local function line(options, done, seconds, note)
  local total = options.total
  local parts = { options.label, text.count(done) }
  if total then
    parts[2] = bar(done, total) .. " " .. parts[2] .. "/" .. text.count(total)
  end
  if done > 0 and seconds > 0 then
    if options.unit then
      parts[#parts + 1] = text.figure(done / seconds) .. " " .. options.unit .. "/s"
    end
    if total and done < total then
      parts[#parts + 1] = clock(seconds * (total - done) / done) .. " left"
    end
  end
  parts[#parts + 1] = note
  local whole = text.plain(table.concat(parts, "  "))
  -- Cut the line, but not in the middle of a UTF-8 character.
  return whole:sub(1, LINE_CELLS) .. whole:sub(LINE_CELLS + 1):match("^[\128-\191]*")
end

---Counts finished steps, and redraws at most ten times a second.
---@param count? integer default: 1
---@param note? string shown at the end of the line
function Progress:step(count, note)
  self.done = self.done + (count or 1)
  local now = self.now and self.now()
  if now and (not self.drawn or now - self.drawn >= REDRAW_SECONDS) then
    self.drawn = now
    io.stderr:write(ERASE, line(self.options, self.done, now - self.started, note))
  end
end

---Erases the line: call it at the end, and before printing anything. A further step redraws it.
function Progress:clear()
  if self.drawn then
    self.drawn = nil
    io.stderr:write(ERASE)
  end
end

---Starts the clock and draws the empty bar.
---@param options lucida.ProgressOptions
---@return lucida.Progress
function progress.start(options)
  local self = setmetatable({ options = options, done = 0, started = 0 }, Progress)
  if options.enabled ~= false and core.is_terminal() then
    self.now, self.started = core.now, core.now()
    self:step(0)
  end
  return self
end

local function finish(shown, ok, ...)
  shown:clear()
  if not ok then
    error((...), 0)
  end
  return ...
end

---Runs `work` with a progress line, which is erased however that ends.
---@param options lucida.ProgressOptions
---@param work fun(bar: lucida.Progress): ...
---@return any ... what `work` returns
function progress.during(options, work)
  local shown = progress.start(options)
  return finish(shown, pcall(work, shown))
end

return progress
