local arrays = require "spec.codec.arrays"
local command = require "spec.cli.support"
local lc = require "lucida"
local support = require "spec.support"

local npy, unhex, fails = arrays.npy, arrays.unhex, support.fails_to_decode

describe("NPY", function()
  it("reads every dtype exactly, in both byte orders", function()
    for dtype, case in pairs { -- the items are big-endian here
      b1 = { "00 01 07", "u8", { 0, 1, 1 } },
      u1 = { "00 80 ff", "u8", { 0, 128, 255 } },
      i1 = { "7f 80 ff", "i32", { 127, -128, -1 } },
      u2 = { "0102 ffff", "u16", { 258, 65535 } },
      i2 = { "0102 8000", "i32", { 258, -32768 } },
      u4 = { "01020304 7fffffff", "i32", { 16909060, 2147483647 } },
      i4 = { "01020304 80000000", "i32", { 16909060, -2147483648 } },
      u8 = { "0000000001020304", "i32", { 16909060 } },
      i8 = { "000000007fffffff ffffffff80000000", "i32", { 2147483647, -2147483648 } },
      f2 = { "3c01 8001 7bff fc00", "f32", { 1 + 2 ^ -10, -2 ^ -24, 65504, -math.huge } },
      f4 = { "3f800001 c2f60000", "f32", { 1 + 2 ^ -23, -123 } },
      f8 = { "c05ec00000000000 7ff0000000000000", "f32", { -123, math.huge } },
    } do
      for order, digits in pairs { [">"] = case[1], ["<"] = case[1]:gsub("%x+", function(item)
        return (item:reverse():gsub("(.)(.)", "%2%1"))
      end) .. "" } do
        local image = lc.decode(npy(order .. dtype, "1, " .. #case[3], unhex(digits)))
        assert.same({ case[2], { case[3] } }, { image.type, image:to_table() }, order .. dtype)
      end
    end
    for dtype, digits in pairs { [">f2"] = "7e00", [">f8"] = "7ff8000000000000" } do
      local value = lc.decode(npy(dtype, "1, 1", unhex(digits))):pixel(0, 0)
      assert.is_true(value ~= value)
    end
  end)

  it("reads each version, Fortran order, and other writers' headers", function()
    for version = 1, 3 do
      local file = npy("|u1", "1, 2, 3", "abcdef", { version = version })
      assert.equal("abcdef", lc.decode(file):bytes())
    end
    local image, columns = lc.noise(70, 5, 3, "u16"), {}
    for c, plane in ipairs { image:split_channels() } do
      columns[c] = plane:transpose():bytes()
    end
    assert.equal(image:bytes(),
      lc.decode(npy("=u2", "5, 70, 3", table.concat(columns), { fortran = true })):bytes())
    assert.same({ { 97 }, { 98 } }, lc.decode(arrays.with_header(
      '{"shape":(2L,1L,),"fortran_order":False,"descr":"u1"}', "ab and more")):to_table())
  end)

  it("names the value that it cannot hold", function()
    fails(npy(">i8", "2, 1", unhex "0000000000000001 ffffffff7fffffff"),
      "int64 array holds -2147483649 in row 1, column 0")
    fails(npy("<u4", "1, 1", unhex "00000080"), "uint32 array holds 2147483648")
    fails(npy("<u8", "1, 1", ("\255"):rep(8)), "holds 18446744073709551615")
    local tenth = npy(">f8", "1, 1", unhex "3fb999999999999a")
    fails(tenth, "float64 array holds 0.1", 'type="f32"')
    assert.equal(13421773 * 2 ^ -27, lc.decode(tenth, { type = "f32" }):pixel(0, 0))
  end)

  it("says why an array is not an image", function()
    for dtype, what in pairs {
      ["<c8"] = "complex", ["<f16"] = "long doubles", ["|O"] = "Python objects",
      ["<U3"] = "strings", ["<M8[ns]"] = "dates", ["|V4"] = "unknown",
    } do
      fails(npy(dtype, "1, 1", ("a"):rep(16)), what, dtype)
    end
    fails(arrays.with_header("{'descr': [('a', '<i4')], 'fortran_order': False}", ""), "records")
    for _, shape in ipairs { "", "6,", "1, 1, 2, 3", "9, 9, 5", "1, 1, 0" } do
      fails(npy("|u1", shape, "abcdef"), "shape is (" .. shape .. ")")
    end
    fails(npy("|u1", "3, 8, 8", ""), "transpose(1, 2, 0)")
    fails(npy("|u1", ("123456789012345678, "):rep(60), ""), ", ...)")
    fails(npy("|u1", "0, 4", ""), "a side must be")
    fails(npy("|u1", "99999, 99999", ""), "max_pixels")
    fails(npy("|u1", "-1, 4", ""), "damaged")
    fails(arrays.with_header("{'descr': '|u1', 'shape': (1, 1)}", "a"), "damaged")
    fails(npy("|u1", "1, 1", "a", { version = 4 }), "version 4.0")
  end)

  it("refuses a cut file, unless tolerant", function()
    local file = npy("<u2", "2, 2", "a\0b\0c\0d\0")
    for length = 6, #file - 1 do
      fails(file:sub(1, length), "cut short")
    end
    local rest = lc.decode(file:sub(1, -2), { tolerant = true })
    assert.same({ { 97, 98 }, { 99, 0 } }, rest:to_table())
  end)

  support.on_each_device("writes what NumPy does, whatever the white and profile", function()
    for type, dtype in pairs { u8 = "|u1", u16 = "<u2", i32 = "<i4", f32 = "<f4" } do
      for channels, shape in ipairs { "3, 5", "3, 5, 2", "3, 5, 3", "3, 5, 4" } do
        local bytes = lc.noise(5, 3, channels, type):to("cpu"):bytes()
        local file = lc.from_bytes(bytes, 5, 3, channels, type):with { white = 100 }:encode("npy")
        assert.equal(npy(dtype, shape, bytes), file)
        assert.equal(bytes, lc.decode(file):bytes())
      end
    end
    local wide = lc.noise(5, 3, 3):to_profile("p3")
    assert.equal(npy("|u1", "3, 5, 3", wide:bytes()), wide:encode("npy"))
  end)

  it("works in info, batch and run", function()
    local folder = support.tmpdir()
    local path = folder .. "/a.npy"
    support.write(path, npy(">i2", "1500, 1501", ("\255\254"):rep(1500 * 1501)))
    local info = lc.info(path)
    assert.same({ "npy", 1501, 1500, 1, "i32" },
      { info.format, info.width, info.height, info.channels, info.type })
    lc.batch({ path }, function(image)
      return image:crop(0, 0, 2, 1) * 1000
    end, { output = folder .. "/arrays/{name}.{ext}" })
    assert.same({ { -2000, -2000 } }, lc.load(folder .. "/arrays/a.npy"):to_table())

    local function run(edit, output)
      local _, status, errors = command.run(("run '%s' %s/arrays -o %s/%s/")
        :format(edit, folder, folder, output))
      assert.equal(0, status, errors)
    end
    run("img + 1", "out")
    assert.same({ { -1999, -1999 } }, lc.load(folder .. "/out/a.npy"):to_table())
    lc.new(1, 1, 7):save(folder .. "/arrays/a.png")
    run("img", "pictures")
    assert.equal("a.png\n", (support.shell("ls " .. folder .. "/pictures")))
  end)
end)
