local support = require "spec.support"

describe("without NVRTC", function()
  local root, output
  local FOLDERS = {
    "toolkit [13]/lib64",
    "conda/lib",
    "venv/lib/python3.12/site-packages/nvidia/cu13/lib",
    "home/.local/lib/python3.9/site-packages/nvidia/cuda_nvrtc/lib",
  }

  setup(function()
    root = support.tmpdir()
    local hider = root .. "/no_nvrtc.so"
    local build = "cc -D_GNU_SOURCE -shared -fPIC spec/cuda/no_nvrtc.c -ldl -o " .. hider
    assert.same({ "", 0 }, { support.shell(build) })
    for _, folder in ipairs(FOLDERS) do
      support.shell("mkdir -p " .. support.quote(root .. "/" .. folder))
      support.write(root .. "/" .. folder .. "/libnvrtc.so.13", "")
    end
    local script = [[
      print(pcall(require("lucida.core").resources, "", "kernel", 90))
      print("cpu gives", lc.new(1, 1, 5):invert():pixel(0, 0))
    ]]
    output = support.child(script, {
      LD_PRELOAD = (os.getenv("LD_PRELOAD") or "") .. " " .. hider,
      LUCIDA_DEVICE = "cpu",
      CUDA_HOME = root .. "/toolkit [13]",
      CONDA_PREFIX = root .. "/conda",
      VIRTUAL_ENV = root .. "/venv",
      HOME = root .. "/home",
    })
  end)

  it("the toolkit's, conda's and pip's places are tried", function()
    for _, folder in ipairs(FOLDERS) do
      assert.matches(("tried %s/%s/libnvrtc.so.13\n"):format(root, folder), output, 1, true)
    end
  end)

  it("the error says how to install it, and lists the places", function()
    for _, part in ipairs {
      "NVRTC, which compiles the kernels, was not found",
      "pip install nvidia-cuda-nvrtc",
      "LUCIDA_DEVICE=cpu",
      "libnvrtc.so.13 and libnvrtc.so.12",
      "LD_LIBRARY_PATH",
      "$CUDA_HOME/lib",
      "$CONDA_PREFIX/lib",
      "$VIRTUAL_ENV/lib/python3",
      "/usr/lib/python3*/*-packages/nvidia/*/lib\n",
    } do
      assert.matches(part, output, 1, true)
    end
  end)

  it("the CPU still works", function()
    assert.matches("cpu gives\t250\n$", output)
  end)
end)
