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


def job(chain):
    """The result goes to memory that is reused, as lucida's does."""

    def make():
        image = noise()
        shape = chain(image)
        size = (shape.width, shape.height, shape.bands)
        return image, bytearray(math.prod(size)), size

    def work(made):
        image, memory, size = made
        chain(image).write(pyvips.Image.new_from_memory(memory, *size, "uchar"))

    return make, work


def blur(sigma, radius):
    cut_off = math.exp(-(((radius + 0.5) / sigma) ** 2) / 2)
    return job(lambda image: image.gaussblur(sigma, min_ampl=cut_off))


def resize(scale):
    """gap=0 stops libvips from shrinking with a box filter first, so both use only Lanczos."""
    return job(lambda image: image.resize(scale, gap=0))


peer.main({
    "grey_darken": job(lambda image: image.recomb(LUMA).linear(0.6, 0.5, uchar=True)),
    "blur5": blur(1, 2),
    "blur13": blur(2, 6),
    "blur61": blur(10, 30),
    "quarter_lanczos": resize(0.25),
    "shrink": resize(0.37),
    "enlarge": resize(2),
})
