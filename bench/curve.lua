-- Times a filter over a range of settings, and finds the largest step between neighbouring ones.
local text = require "lucida.text"

---A filter with one setting, which is a whole number. Settings that differ by 1 are neighbours.
---@class bench.Curve
---@field name string
---@field chain fun(setting: integer): function gives a case's `chain`
---@field settings integer[] those that are always timed, in rising order
---@field axis string what the setting is
---@field ticks integer[] the settings to mark on the axis, where they are in its range
---@field value? fun(setting: integer): number what a setting stands for, if not itself
---@field linear? boolean the axis is not logarithmic
---@field either_way? boolean a fall in time counts as a step too
---@field judged_from? integer steps between smaller settings do not count

---@class bench.Point
---@field setting integer
---@field ms number

---@class bench.Step
---@field from integer
---@field to integer
---@field ratio number of the time at `to` to that at `from`

local curve = {}

-- Where two settings that are not neighbours differ by more than this, the one halfway between them
-- is timed too. So a larger step cannot hide between them, unless the time also falls there.
local SUSPECT_RATIO = 1.3

---@return bench.Step
local function step_between(definition, a, b)
  if definition.either_way and b.ms < a.ms then
    a, b = b, a
  end
  return { from = a.setting, to = b.setting, ratio = b.ms / a.ms }
end

---@param definition bench.Curve
---@param time fun(setting: integer): number milliseconds
---@return bench.Point[] points in order of their settings
---@return number mean the geometric mean of the times at the settings that are always timed
function curve.trace(definition, time)
  local points, log_sum = {}, 0
  local function reach(point)
    local last = points[#points]
    if last and point.setting - last.setting > 1
      and step_between(definition, last, point).ratio > SUSPECT_RATIO then
      local middle = math.floor((last.setting + point.setting) / 2)
      reach { setting = middle, ms = time(middle) }
      return reach(point)
    end
    points[#points + 1] = point
  end
  for _, setting in ipairs(definition.settings) do
    reach { setting = setting, ms = time(setting) }
    log_sum = log_sum + math.log(points[#points].ms)
  end
  return points, math.exp(log_sum / #definition.settings)
end

---@param definition bench.Curve
---@param points bench.Point[]
---@return bench.Step
function curve.largest_step(definition, points)
  local largest
  for i = 2, #points do
    if points[i - 1].setting >= (definition.judged_from or -math.huge) then
      local step = step_between(definition, points[i - 1], points[i])
      largest = largest and largest.ratio >= step.ratio and largest or step
    end
  end
  return largest
end

---@param definition bench.Curve
---@param setting integer
---@return number
function curve.value(definition, setting)
  return definition.value and definition.value(setting) or setting
end

---What a setting stands for, as text: "12", "0.707" or "1/16".
---@param definition bench.Curve
---@param setting integer
---@return string
function curve.label(definition, setting)
  local value = curve.value(definition, setting)
  if value % 1 == 0 then
    return text.fixed(value, 0)
  end
  return 1 / value % 1 == 0 and "1/" .. text.fixed(1 / value, 0)
    or (text.figure(value):gsub("0+$", ""))
end

return curve
