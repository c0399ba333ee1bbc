"""The rows of accuracy.py for levels and statistics. Numbers come back as a small image."""
import cv2
import numpy as np
from skimage.filters import threshold_otsu

from accuracy import Case, planes

PERCENTS = (0, 0.1, 1, 7, 50, 99, 99.9, 100)
RED = "(img:split_channels())"
MASK = f"{RED}:gt(60)"
# A u16 image that uses the low byte too.
WIDE = '(img * 256 + img:flip("horizontal")):cast("u16")'


def widen(a):
    return (a * 256 + a[:, ::-1]).astype(np.uint16)


def rows(code):
    return f'lc.from_table(({code}), "f32")'


def masked_stats(a):
    mask = a[..., 0] > 60
    ys, xs = np.nonzero(mask)
    return np.float32([
        [v.min(), v.max(), v.mean(), v.std(), xs[v.argmin()], ys[v.argmin()], xs[v.argmax()],
         ys[v.argmax()]] for v in a[mask].T])


def percentiles(a):
    return np.percentile(a, PERCENTS, axis=(0, 1), method="inverted_cdf").T


def clahe(tiles, clip, crop, widened):
    def expected(a):
        a = widen(a) if widened else a.astype(np.uint8)
        return planes(cv2.createCLAHE(clip, tiles).apply)(a[: crop[1], : crop[0]])

    code = (f"{WIDE if widened else 'img'}:crop(0, 0, {crop[0]}, {crop[1]})"
            f":clahe{{tiles = {{{tiles[0]}, {tiles[1]}}}, clip = {clip}}}")
    return Case("clahe of u16" if widened else "clahe", "OpenCV", code, expected, ("u8",), 1)


def cases():
    figures = "s.min, s.max, s.mean, s.stddev, s.min_at[1], s.min_at[2], s.max_at[1], s.max_at[2]"
    code = f"(function(t) for c, s in ipairs(t) do t[c] = {{{figures}}} end return t end)"
    yield Case("stats under a mask", "NumPy", rows(f"{code}(img:stats{{mask = {MASK}}})"),
               masked_stats, limit=1e-4)
    yield Case("histogram in bins", "NumPy",
               rows(f"img:histogram{{bins = 21, range = {{10, 220}}, mask = {MASK}}}"),
               lambda a: np.array([np.histogram(v, 21, (10, 220))[0] for v in a[a[..., 0] > 60].T]),
               limit=1e-9)
    percentile = ":percentile{%s}" % ", ".join(map(str, PERCENTS))
    yield Case("percentile", "NumPy `inverted_cdf`", rows("img" + percentile), percentiles,
               limit=1e-9)
    yield Case("percentile", "NumPy `inverted_cdf`", rows(f"({WIDE} / 256 - 99){percentile}"),
               lambda a: percentiles(widen(a) / 256 - 99), limit=1e-9)
    for code, change in ("img", np.uint8), (WIDE, widen):
        yield Case("otsu", "scikit-image", rows(f"{{{{{code}:split_channels():otsu()}}}}"),
                   lambda a, change=change: [[threshold_otsu(change(a)[..., 0])]] * np.ones(1),
                   ("u8",), 1e-9)
    for axis, name in enumerate("yx"):
        for how in "sum", "mean", "min", "max":
            yield Case("project", "NumPy", f'img:project("{name}", "{how}")',
                       lambda a, axis=axis, how=how: getattr(a, how)(axis, keepdims=True),
                       limit=1e-4)
    for widened in False, True:
        for tiles, clip, crop in (((8, 8), 2, (512, 384)), ((8, 8), 2, (512, 383)),
                                  ((5, 3), 40, (501, 377)), ((1, 7), 0, (30, 5))):
            yield clahe(tiles, clip, crop, widened)
