-- Files in NumPy's .npy format, made from its specification.
local arrays = {}

-- The bytes that some hexadecimal digits spell.
function arrays.unhex(digits)
  return (digits:gsub(" ", ""):gsub("..", function(pair)
    return string.char(tonumber(pair, 16))
  end))
end

-- A file whose header is this text.
function arrays.with_header(text, items, version)
  version = version or 1
  local start = version == 1 and 10 or 12
  text = text .. (" "):rep(-(start + #text + 1) % 64) .. "\n"
  return "\147NUMPY" .. string.char(version, 0, #text % 256, math.floor(#text / 256))
    .. ("\0"):rep(start - 10) .. text .. items
end

-- `shape` is as Python prints it, without the brackets. The options are `fortran` and `version`.
function arrays.npy(dtype, shape, items, options)
  options = options or {}
  return arrays.with_header(("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }")
    :format(dtype, options.fortran and "True" or "False", shape), items, options.version)
end

arrays.seeds = {
  arrays.npy("|u1", "2, 1, 3", "abcdef"),
  arrays.npy("|b1", "2L, 2L", "\0\1\1\0"),
  arrays.npy(">f2", "2, 1, 2", "abcdefgh", { fortran = true, version = 2 }),
  arrays.npy("<i8", "1, 2", "a\0\0\0\0\0\0\0b\0\0\0\0\0\0\0", { version = 3 }),
  arrays.npy("<f8", "1, 1", "\0\0\0\0\0\0ab"),
}

return arrays
