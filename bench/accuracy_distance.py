"""The rows of accuracy.py for `distance`."""
import numpy as np
from scipy import ndimage

from accuracy import Case


def cases():
    for level in (40, 128):
        def expected(a, level=level):
            mask = a[..., :1] > a[..., 0].min() + level
            return ndimage.distance_transform_edt(mask).astype(np.float32)
        code = f"(function(r) return r:gt(r:stats()[1].min + {level}):distance() end)((img:split_channels()))"
        yield Case("distance", "SciPy `distance_transform_edt`", code, expected, ("u8",), 0)
