"""The benchmark's jobs in libvips, memory to memory, with a thread for each core."""
import math
import os

os.environ["VIPS_CONCURRENCY"] = str(len(os.sched_getaffinity(0)))
import pyvips

import peer
from peer import SIDE

pyvips.cache_set_max(0)
LUMA = pyvips.Image.new_from_list([[0.299, 0.587, 0.114]])


def noise():
    return pyvips.Image.new_from_memory(os.urandom(SIDE * SIDE * 3), SIDE, SIDE, 3, "uchar")


def blur(sigma, radius):
    cut_off = math.exp(-(((radius + 0.5) / sigma) ** 2) / 2)
    return lambda image: image.gaussblur(sigma, min_ampl=cut_off).copy_memory()


def resize(scale):
    return lambda image: image.resize(scale).copy_memory()


def grey_darken(image):
    return image.recomb(LUMA).linear(0.6, 0.5, uchar=True).copy_memory()


peer.main({
    "grey_darken": (noise, grey_darken),
    "blur5": (noise, blur(1, 2)),
    "blur13": (noise, blur(2, 6)),
    "blur61": (noise, blur(10, 30)),
    "quarter_lanczos": (noise, resize(0.25)),
    "shrink": (noise, resize(0.37)),
    "enlarge": (noise, resize(2)),
})
