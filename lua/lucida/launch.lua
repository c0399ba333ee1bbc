-- `lc.launch`: suggests and explains launch configurations, with or without a GPU.
local cards = require "lucida.launch.cards"
local model = require "lucida.launch.model"

local launch = {}

---A good launch for one element a thread, with thread (x, y) taking element (x, y).
---@param options lucida.Work
---@return lucida.Launch launch `grid` and `block` are lists of three
---@nodiscard
function launch.suggest(options)
  return model.suggest("suggest", options)
end

---What a launch does to a card, and what to change. An illegal launch is a finding, not an error.
---@param options lucida.ExplainOptions
---@return lucida.Report report `tostring` prints it
---@nodiscard
function launch.explain(options)
  return model.explain("explain", options)
end

---The names that `gpu=` takes.
---@return string[]
---@nodiscard
function launch.gpus()
  return cards.names()
end

return launch
