-- Compares `integral` with its definition, on the CPU and on each card. See ./add.
local lc = require "lucida"

for _, device in ipairs(lc.devices()) do
  lc.use(device.id)
  local picture = lc.noise(150, 40):compute()
  local before = lc.counters().bytes_live
  ---@diagnostic disable-next-line: undefined-field
  local chain = picture:invert():integral():crop(100, 20, 50, 20)
  assert(#chain:explain().passes == 3, "nothing fuses with an opaque pass")

  local samples, sums, above = picture:to_table(), chain:to_table(), {}
  for y, row in ipairs(samples) do
    local along = 0
    for x, sample in ipairs(row) do
      along = along + 255 - sample
      above[x] = (above[x] or 0) + along
      assert(x <= 100 or y <= 20 or sums[y - 20][x - 100] == above[x], "a sum is wrong")
    end
  end
  chain:free()
  assert(lc.counters().bytes_live == before, "the workspace was not given back")
  picture:free()
  print("integral is right on " .. device.id)
end
