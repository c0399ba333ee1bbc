local lc = require "lucida"
local standin = require "spec.standin.control"
local support = require "spec.support"

local MEAN, DEVIATION = { 0.485, 0.456, 0.406 }, { 0.229, 0.224, 0.225 }

-- The samples of a string of u8 or of f16 bits, as numbers.
local function unsigned(bytes, type)
  local count = #bytes / (type == "u8" and 1 or 2)
  return lc.from_bytes(bytes, count, 1, 1, type):to_table()[1]
end

local function row(values, type)
  return lc.from_table({ values }, type)
end

-- Asserts that stacking gives the bytes of each image computed alone.
local function check_against_alone(images)
  local got, expected = lc.stack(images, { layout = "nhwc" }):bytes(), {}
  for i, image in ipairs(images) do
    expected[i] = image:compute():to("cpu"):cast("f32"):bytes()
  end
  for i, bytes in ipairs(expected) do
    assert(got:sub((i - 1) * #bytes + 1, i * #bytes) == bytes, "image " .. i .. " differs")
  end
  assert.equal(#images * #expected[1], #got)
end

-- Stored images of different sizes.
local function photos(count, type)
  local all = {}
  for i = 1, count do
    all[i] = lc.noise(70 + 3 * i, 50 + i, 3, type or "u8", i):compute()
  end
  return all
end

local function random_crops(images, seed)
  local random, crops = support.random(seed), {}
  for i, image in ipairs(images) do
    local width, height = random(12, 70), random(12, 50)
    local crop = image:crop(random(0, image.width - width), random(0, image.height - height),
      width, height)
    crops[i] = (crop:resize(24, 20, { filter = "bilinear" }) / (200 + i) - MEAN) / DEVIATION
  end
  return crops
end

describe("stack", function()
  support.on_each_device("lays images of any types out in planes or interleaved", function(device)
    for _, width in ipairs { 1, 8, 7 } do
      local images = { lc.noise(width, 3, 3, "u8", 1), lc.noise(width, 3, 3, "i32", 2) }
      local planes, pixels = {}, {}
      for _, image in ipairs(images) do
        for c = 1, 3 do
          for y = 0, 2 do
            for x = 0, width - 1 do
              planes[#planes + 1] = (select(c, image:pixel(x, y)))
            end
          end
        end
        pixels[#pixels + 1] = image:to("cpu"):cast("f32"):bytes()
      end
      local tensor = lc.stack(images)
      assert.same({ 2, 3, 3, width }, tensor.shape)
      assert.same({ "f32", "nchw", device }, { tensor.type, tensor.layout, tensor.device })
      assert.equal(row(planes, "f32"):bytes(), tensor:bytes())
      tensor = lc.stack(images, { layout = "nhwc" })
      assert.same({ 2, 3, width, 3 }, tensor.shape)
      assert.equal(table.concat(pixels), tensor:bytes())
    end
  end)

  it("packs rows of any length and any number of channels", function()
    support.using("cpu", function()
      for channels = 1, 4 do
        local image = lc.noise(601, 230, channels, "u16", channels)
        for type, cast in pairs { u8 = image:cast("u8"), f32 = image:cast("f32") } do
          local planes = lc.join({ cast:split_channels() }, "vertical")
          assert(lc.stack({ image, cast }, { type = type }):bytes() == planes:bytes():rep(2))
          assert(lc.stack({ image, cast }, { type = type, layout = "nhwc" }):bytes()
            == cast:bytes():rep(2))
        end
      end
    end)
  end)

  support.on_each_device("rounds to u8 as cast does", function()
    local values = row({ -3, 0.5, 1.5, 2.5, 254.6, 300, 0 / 0 }, "f32")
    local tensor = lc.stack({ values }, { type = "u8" })
    assert.same({ 0, 0, 2, 2, 255, 255, 0 }, unsigned(tensor:bytes(), "u8"))
  end)

  support.on_each_device("rounds to the nearest f16, and ties to even", function()
    local function value_of(bits)
      local exponent, fraction = math.floor(bits / 1024), bits % 1024
      return exponent == 0 and fraction * 2 ^ -24 or (1024 + fraction) * 2 ^ (exponent - 25)
    end
    local values = { 1 / 0, -1 / 0, 0 / 0, 1e30, 1e-40 }
    local expected = { 0x7c00, 0xfc00, 0x7e00, 0x7c00, 0 }
    local function add(value, bits)
      local sign = value ~= 0 and #values % 3 == 0 and -1 or 1
      values[#values + 1], expected[#expected + 1] = sign * value, bits + (1 - sign) * 0x4000
    end
    for bits = 0, 0x7bff, 3 do -- the last is the largest finite half
      for _, low in ipairs { bits, math.min(bits + 2, 0x7bff) } do
        local middle = (value_of(low) + value_of(low + 1)) / 2
        add(value_of(low), low)
        add(middle * (1 - 2 ^ -23), low)
        add(middle, low + low % 2)
        add(middle * (1 + 2 ^ -22), low + 1)
      end
    end
    local got = unsigned(lc.stack({ row(values, "f32") }, { type = "f16" }):bytes(), "u16")
    for i, bits in ipairs(expected) do
      if got[i] ~= bits then
        error(("%.9g gives 0x%x, and not 0x%x"):format(values[i], got[i], bits))
      end
    end
  end)

  support.on_each_device("gives random crops the bytes that each has alone", function()
    check_against_alone(random_crops(photos(12), 1))
  end)

  support.on_each_device("takes chains of several passes, of mixed structure", function()
    local images, list = photos(4), {}
    local shared = images[1]:median(1)
    for i, image in ipairs(images) do
      list[#list + 1] = image:median(1):resize(24, 20, { filter = "nearest" })
      list[#list + 1] = shared:crop(i, 2 * i, 24, 20)
    end
    list[#list + 1] = list[1]
    list[#list + 1] = lc.noise(24, 20, 3):compute()
    list[#list + 1] = images[2]:crop(0, 0, 24, 20):equalize()
    check_against_alone(list)
  end)

  for name, chain in pairs {
    curves = function(grey, i)
      return grey:gamma(0.5 + i / 3)
    end,
    ["curves, under a resize of a large image"] = function(_, i)
      local large = lc.noise(1100, 1000, 1, "u8", i):compute()
      return large:gamma(0.5 + i / 3):resize(24, 20, { filter = "box" })
    end,
    ["the tables of windows"] = function(grey, i)
      return grey:bilateral(1, 10 * i)
    end,
    workspaces = function(grey, i)
      return grey:clahe { tiles = { i, 2 } }:threshold(40 * i):distance()
    end,
  } do
    support.on_each_device("gives each image its own " .. name, function()
      local list = {}
      for i = 1, 3 do
        list[i] = chain(lc.noise(30 + i, 20 + i, 1, "u8", i):compute(), i):crop(0, 0, 24, 20)
      end
      check_against_alone(list)
    end)
  end

  it("gives the same bytes on the CPU for every kind of table, and for large images", function()
    support.using("cpu", function()
      local list = {}
      for i, image in ipairs(photos(3, "f32")) do
        list[#list + 1] = image:resize(24, 20)
        list[#list + 1] = image:convert("u8"):blur(2 + i):resize(24, 20):gamma(i / 2)
      end
      list[#list + 1] = lc.noise(1100, 1000, 3):blur(2):resize(24, 20)
      check_against_alone(list)
    end)
  end)

  it("gives random pipelines the bytes that they have alone, on the CPU", function()
    local pipeline = require "spec.trust.random.pipeline"
    support.using("cpu", function()
      for seed = 1, 60 do
        local steps = pipeline.draw(seed, {})
        check_against_alone { pipeline.build(steps), (pipeline.build(steps)) }
      end
    end)
  end)

  support.on_each_device("takes more images than run at once", function()
    local strip, list = lc.noise(1100, 1, 3):compute(), {}
    local expected = strip:to("cpu"):cast("f32"):bytes()
    for x = 0, 1099 do
      list[x + 1] = strip:crop(x, 0, 1, 1)
    end
    assert(lc.stack(list, { layout = "nhwc" }):bytes() == expected)
  end)

  if standin then
    support.on_gpu("launches once for tables, once for the chains and once to pack", function()
      local crops = random_crops(photos(12), 1)
      local before = standin.counts().launches
      lc.stack(crops)
      assert.equal(3, standin.counts().launches - before)
    end)
  end

  support.on_each_device("needs little memory besides the tensor, and frees it all", function()
    local crops = random_crops(photos(12), 1)
    local expected = lc.stack(crops, { layout = "nhwc" }):bytes()
    lc.trim()
    local before = support.live_bytes()
    finally(function()
      lc.configure { memory_limit = math.huge }
    end)
    lc.configure { memory_limit = before + #expected - 1 }
    support.fails(function()
      lc.stack(crops)
    end, "stack: out of memory", "memory_limit")
    lc.configure { memory_limit = before + #expected + 30000 }
    local tensor = lc.stack(crops, { layout = "nhwc" })
    lc.configure { memory_limit = math.huge }
    assert.equal(before + #expected, lc.counters().bytes_live)
    assert(tensor:bytes() == expected)
    tensor:free()
    assert.equal(before, lc.counters().bytes_live)
  end)

  it("refuses what cannot be a tensor", function()
    local image, huge = lc.noise(4, 3, 3), lc.noise(2 ^ 24, 2 ^ 24, 4)
    for message, arguments in pairs {
      ["images must be"] = { {} },
      ["images[2] must be an image"] = { { image, 1 } },
      ["images[2] is 5x3, and images[1] is 4x3"] = { { image, lc.noise(5, 3, 3) } },
      ["images[3] has 1 channel, and images[1] has 3"] = { { image, image, lc.new(4, 3, 1) } },
      ["type must be"] = { { image }, { type = "u16" } },
      ["layout must be"] = { { image }, { layout = "chw" } },
      ["out of memory"] = { { lc.new(2 ^ 24, 2 ^ 24, 1) } },
      ["more than 2^52 bytes"] = { { huge, huge } },
    } do
      support.fails(function()
        lc.stack(arguments[1], arguments[2])
      end, message)
    end
  end)

  support.on_gpu("refuses images on two devices", function()
    support.fails(function()
      lc.stack { lc.new(1, 1, 1), lc.from_bytes("a", 1, 1, 1):to("cpu") }
    end, "images[2] is on cpu")
  end)
end)

describe("a tensor", function()
  it("describes itself, cannot change, and is of no use once freed", function()
    local tensor = lc.stack({ lc.from_bytes("abcdef", 3, 2, 1):to("cpu") }, { type = "u8" })
    assert.equal("tensor 1x1x2x3 u8 on cpu", tostring(tensor))
    support.fails(function()
      tensor.type = "f32"
    end, "cannot be changed")
    support.fails(function()
      tensor.bytes(lc.new(1, 1, 1))
    end, "tensor must be a tensor")
    tensor:free()
    tensor:free()
    assert.equal("tensor (freed)", tostring(tensor))
    for _, name in ipairs { "bytes", "pointer", "dlpack", "shape" } do
      support.fails(function()
        tensor[name](tensor)
      end, name .. ": the tensor has been freed")
    end
  end)

  support.on_each_device("is saved as NumPy saves it", function()
    local folder = support.tmpdir()
    local tensor = lc.stack({ row({ 1, 2, 3 }, "f32"), row({ 4, 5, -2 }, "f32") }, { type = "f16" })
    tensor:save(folder .. "/t.npy")
    local header = "{'descr': '<f2', 'fortran_order': False, 'shape': (2, 1, 1, 3), }"
    assert.equal("\147NUMPY\1\0v\0" .. header .. (" "):rep(117 - #header) .. "\n"
      .. "\0\60\0\64\0\66\0\68\0\69\0\192", support.read(folder .. "/t.npy"))
    support.fails(function()
      tensor:save(folder .. "/t.png")
    end, "saved as .npy")
    support.fails(function()
      tensor:save(folder .. "/missing/t.npy")
    end, "missing/t.npy")
  end)

  support.on_each_device("gives its address, and takes borrowed images", function(device)
    local tensor = lc.stack({ row({ 1, 2, 3 }, "f32"), row({ 4, 5, 6 }, "f32") })
    local address, size = tensor:pointer()
    assert.equal(24, size)
    local view = lc.from_pointer(address + 4, 5, 1, 1, "f32", { device = device, borrow = tensor })
    assert.same({ 2, 3, 4, 5, 6 }, unsigned(lc.stack({ view }, { type = "u8" }):bytes(), "u8"))
  end)

  it("obeys restrict", function()
    local output = support.child([[
      local tensor = lc.stack { lc.new(1, 1, 1) }
      lc.restrict { files = false, pointers = false }
      for _, name in ipairs { "save", "pointer", "dlpack" } do
        print((select(2, pcall(tensor[name], tensor, name == "save" and "t.npy" or nil))))
      end
      print(#tensor:bytes())
    ]], { LUCIDA_DEVICE = "cpu" })
    assert.equal("save: this Lua state is restricted, with files = false\n"
      .. "pointer: this Lua state is restricted, with pointers = false\n"
      .. "dlpack: this Lua state is restricted, with pointers = false\n4\n", output)
  end)
end)
