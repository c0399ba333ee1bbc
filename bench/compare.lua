-- compare.lua TSV BASELINE_TSV [MARKDOWN]: prints two runs of `make bench` side by side, and writes
-- the same table to the file MARKDOWN.
local comparison = require "bench.comparison"
local core = require "lucida.core"
local results = require "bench.results"
local tables = require "bench.tables"

assert(arg[2], "usage: compare.lua TSV BASELINE_TSV [MARKDOWN]")
local list = { comparison.table(results.read(arg[1]), results.read(arg[2])) }
io.write("\n", tables.plain(list))
if arg[3] then
  core.write_file(arg[3], tables.markdown(list))
end
