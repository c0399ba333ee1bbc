"""from_python.py LIBLUA torch|numpy: Python embeds Lua, and takes lucida's tensors through DLPack.

PyTorch takes them on the card, and NumPy on the CPU. Prints "ok" if all is well.
"""
import ctypes
import sys
import threading
from ctypes import c_char_p, c_double, c_int, c_void_p

import numpy

lua = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)  # of Lua 5.3 or later
lua.luaL_newstate.restype = c_void_p
lua.lua_tonumberx.restype = c_double
lua.lua_tolstring.restype = c_char_p
state = c_void_p(lua.luaL_newstate())
if hasattr(lua, "luaL_openlibs"):
    lua.luaL_openlibs(state)
else:
    lua.luaL_openselectedlibs(state, ~0, 0)

new_capsule = ctypes.pythonapi.PyCapsule_New
new_capsule.restype, new_capsule.argtypes = ctypes.py_object, (c_void_p, c_char_p, c_void_p)
CAPSULE_NAME = b"dltensor"


def run(source):
    """Runs Lua, and returns its result as a whole number."""
    if lua.luaL_loadstring(state, source.encode()) or lua.lua_pcallk(state, 0, 1, 0, None, None):
        raise RuntimeError(lua.lua_tolstring(state, c_int(-1), None))
    result = int(lua.lua_tonumberx(state, c_int(-1), None))
    lua.lua_settop(state, 0)
    return result


class Exported:
    """What `from_dlpack` wants."""

    def __init__(self, address):
        self.capsule = new_capsule(address, CAPSULE_NAME, None)

    def __dlpack__(self, **_):
        return self.capsule


if sys.argv[2] == "torch":
    import torch

    run('lc = require "lucida"; lc.use("cuda")')

    def take(address):
        tensor = torch.from_dlpack(Exported(address).capsule)
        assert tensor.is_cuda and tensor.is_contiguous()
        return tensor

    def address_of(tensor):
        return tensor.data_ptr()

    def to_numpy(tensor):
        return tensor.cpu().numpy()

else:
    run('lc = require "lucida"; lc.use("cpu")')
    to_numpy = numpy.asarray

    def take(address):
        return numpy.from_dlpack(Exported(address))

    def address_of(array):
        return array.ctypes.data


# Channel 1 of image n is x * n, and channel 2 is y * n.
run("""function make(options)
         local list, x, y = {}, lc.coords(30, 20)
         for n = 1, 5 do list[n] = lc.merge_channels { x * n, y * n } end
         return lc.stack(list, options)
       end
       function overwrite_free_memory()
         for _ = 1, 3 do lc.stack { lc.noise(30, 100, 2, "f32") } end
         collectgarbage()
       end""")
y, x = numpy.mgrid[:20, :30]
EXPECTED = numpy.stack([numpy.stack([x, y]) * n for n in range(1, 6)])

for layout, axes in (("nchw", (0, 1, 2, 3)), ("nhwc", (0, 2, 3, 1))):
    for name, dtype in (("f32", "float32"), ("f16", "float16"), ("u8", "uint8")):
        run(f'tensor = make {{ layout = "{layout}", type = "{name}" }}')
        taken = take(run("return tensor:dlpack()"))
        assert address_of(taken) == run("return (tensor:pointer())"), "it was copied"
        run("tensor:free(); overwrite_free_memory()")
        assert to_numpy(taken).dtype == dtype
        assert numpy.array_equal(to_numpy(taken), EXPECTED.transpose(axes))

held = [taken]
del taken
thread = threading.Thread(target=held.clear)
thread.start()
thread.join()
assert run("collectgarbage(); lc.trim(); return lc.counters().bytes_live") == 0

if sys.argv[2] == "torch":
    # PyTorch gives a tensor back while its own work on it is still queued.
    stream = torch.cuda.Stream()
    for options in ("", f"{{ stream = {stream.cuda_stream} }}"):
        with torch.cuda.stream(stream):
            torch.zeros(EXPECTED.shape, device="cuda").clone()  # so that nothing below allocates
            taken = take(run(f"tensor = make(); return tensor:dlpack({options})"))
            torch.cuda._sleep(200_000_000)
            copy = taken.clone()
            del taken
            run("tensor:free(); overwrite_free_memory()")
            assert numpy.array_equal(to_numpy(copy), EXPECTED)

taken = take(run("return make():dlpack()"))
lua.lua_close(state)
assert numpy.array_equal(to_numpy(taken), EXPECTED)
del taken
print("ok")
