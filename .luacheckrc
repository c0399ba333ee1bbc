std = "min"
max_line_length = 100
exclude_files = { "build", "lua/lucida/stubs.lua" }
files["spec"] = { std = "+busted" }
