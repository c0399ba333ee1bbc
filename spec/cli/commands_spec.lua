local launches = require "spec.launch.support"
local lc = require "lucida"
local support = require "spec.support"

local folder = support.tmpdir()
local picture = folder .. "/picture.png"
support.using("cpu", function() lc.noise(40, 30, 3):save(picture) end)

-- Gives standard output, the exit status and standard error.
local function lucida(words, environment)
  local output, status = support.shell(("LUCIDA_DEVICE=cpu %s %s lua/lucida/cli/main.lua %s 2>%s")
    :format(environment or "", support.lua, words, folder .. "/errors"))
  return output, status, support.read(folder .. "/errors")
end

local function succeeds(words, environment)
  local output, status, errors = lucida(words, environment)
  assert.same({ 0, "" }, { status, errors })
  return output
end

describe("the lucida command", function()
  it("exits with 2 for wrong usage, and says why on standard error", function()
    for words, reason in pairs {
      [""] = "a command is required",
      ["explian"] = "explain",
      ["explain --grid 1"] = "--block",
      ["explain --block 1"] = "--grid",
      ["explain --grid 1x --block 1"] = '"1x" is not a size',
      ["explain --grid 1x2x3x4 --block 1"] = "is not a size",
      ["explain --grid 1 --block 1 --shared 1.5"] = "not a whole number",
      ["explain --grid 1 --block 1 --gpu h10"] = 'did you mean "h100"',
      ["ops grayscal"] = 'did you mean "greyscale"',
      ["info"] = "file",
      ["sweep 'img:(' " .. picture] = "the expression:1:",
      ["sweep 5 " .. picture] = "must give an image",
      ["sweep 'img:invert()' --block 2000 " .. picture] = "1024",
      ["sweep 'img:invert()' -o x.png " .. picture] = ".svg",
    } do
      local output, status, errors = lucida(words)
      assert.same({ "", 2 }, { output, status }, words)
      assert.truthy(errors:find(reason, 1, true), errors)
      assert.is_nil(errors:find("%.lua:%d"), errors)
    end
  end)

  it("is not needed by the module, nor is argparse", function()
    assert.equal("nil", (support.child [[io.write(tostring(package.loaded.argparse))]]))
  end)
end)

describe("lucida explain", function()
  it("prints the report, as text or as JSON", function()
    local words = "explain --grid 64x2 --block 4,8 --width 999 --height 9 --loops --gpu t4"
    local report = lc.launch.explain {
      grid = { 64, 2 }, block = { 4, 8 }, width = 999, height = 9, loops = true, gpu = "t4",
    }
    assert.equal(tostring(report) .. "\n", succeeds(words))
    local decoded = require("dkjson").decode(succeeds(words .. " --json"))
    assert.same({ 4096, { 4, 8, 1 }, 0.5 }, { decoded.threads, decoded.block, decoded.coalescing })
    assert.same(launches.codes(report), launches.codes(decoded))
    assert.equal(report.findings[1].text, decoded.findings[1].text)
  end)

  it("explains an illegal launch", function()
    assert.matches("1%. invalid", succeeds "explain --grid 1 --block 2048")
  end)

  launches.with_nvrtc("explains a kernel from a file", function()
    support.write(folder .. "/k.cu", "__global__ void f(int *p) { *p = 1; }")
    local words = "explain --grid 9 --block 32 --kernel " .. folder
    assert.matches("1%. ignores_thread_index", succeeds(words .. "/k.cu f"))
    assert.equal(1, (select(2, lucida(words .. "/none.cu f"))))
  end, true)
end)

describe("lucida info", function()
  it("goes on past a file that fails, and then exits with 1", function()
    local output, status, errors = lucida(("info %s/none.png - < %s"):format(folder, picture))
    assert.same({ "-: 40x30, 3 channels, u8, png\n", 1 }, { output, status })
    assert.matches("none.png", errors)
  end)
end)

describe("lucida ops", function()
  it("lists every function of the module", function()
    local listed, aliases = succeeds "ops", {}
    for _, signature in ipairs(require("lucida.core").signatures()) do
      aliases[signature.alias or ""] = true
    end
    for name in pairs(lc) do
      assert.truthy(aliases[name] or listed:find("%s" .. name .. "%s"), name)
    end
  end)

  it("describes one, under its alias too", function()
    assert.matches("^img:greyscale%(%[options%]%).*weights=.*bt709", succeeds "ops grayscale")
    assert.matches("budget", succeeds "ops tune")
  end)
end)

describe("lucida sweep", function()
  support.on_each_device("prints a table and saves it in a new folder", function(device)
    local path = support.tmpdir() .. "/new/table.csv"
    support.write(folder .. "/edit.lua", "return function(img) return img:greyscale() end")
    local output = succeeds(("sweep %s/edit.lua %s --block 32 --block 8x4 --device %s -o %s")
      :format(folder, picture, device, path))
    assert.matches("^greyscale\n.*<<<auto, 32>>>.*<<<auto, 8x4>>>", output)
    assert.equal(3, select(2, support.read(path):gsub("\n", "")))
  end)

  it("exits with 1 if the picture cannot be read", function()
    assert.equal(1, (select(2, lucida("sweep 'img:invert()' " .. folder .. "/none.png"))))
  end)
end)

describe("lucida doctor", function()
  it("shows each part, and runs a kernel on each device", function()
    local cache = support.tmpdir()
    local output = succeeds("doctor", "LUCIDA_CACHE=" .. cache)
    assert.matches("driver.*NVRTC.*codecs +png, jpeg.*ok +cache", output)
    assert.truthy(output:find(cache, 1, true))
    assert.equal(#lc.devices(), select(2, output:gsub("ran%s+a%s+kernel", "")))
  end)

  it("says how to mend what is wrong", function()
    local output, status = lucida("doctor", "LUCIDA_DEVICE=tpu LUCIDA_CACHE=" .. picture)
    assert.equal(1, status)
    assert.matches('FAILED +default +LUCIDA_DEVICE: "tpu" is not a device', output)
    assert.matches("note +cache.*Set%s+LUCIDA_CACHE", output)
  end)
end)
