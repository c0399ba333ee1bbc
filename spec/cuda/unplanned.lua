-- Prints the source of the kernels that no plan shows, each ended by a zero byte. Run it over the
-- stand-in: it makes the calls that use them, and reads their sources from the kernel cache's keys.
local lc = require "lucida"
local support = require "spec.support"

for _, type in ipairs { "u8", "u16" } do
  lc.noise(9, 9, 3, type):equalize()
end
lc.noise(9, 9, 3):compute():stats()
lc.noise(9, 9, 4, "f32"):stats { mask = lc.noise(9, 9) }
lc.noise(9, 9, 1, "i32"):histogram { bins = 3 }
lc.noise(9, 9, 1, "f32"):percentile(50)
lc.noise(9, 9, 1, "f32"):resize(5):compute()
lc.noise(9, 9):label():regions(lc.noise(9, 9, 4, "f32"))
local photo = lc.noise(40, 30, 3):compute()
lc.stack { photo:resize(9, 9) / 255, photo:resize(9, 9, { filter = "nearest" }) }
lc.stack({ photo:blur(1), photo:cast("f32"):resize(40, 30) }, { type = "f16", layout = "nhwc" })
lc.sync()

for path in support.shell('find "$LUCIDA_CACHE" -type f'):gmatch("[^\n]+") do
  io.write(support.read(path):match("kernel %-arch=[^\n]*\n(%Z*)") or "", "\0")
end
