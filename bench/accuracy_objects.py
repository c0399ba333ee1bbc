"""The rows of accuracy.py for objects and edges. Each works on a photograph's red channel."""
import cv2
import numpy as np
from scipy import ndimage
from skimage import filters, measure

from accuracy import Case

RED = "(img:split_channels())"
MASK = f"(function(red) return red:gt(math.floor(red:stats()[1].mean)) end)({RED})"
ALL_NEIGHBOURS = np.ones((3, 3))

# An image with a row for each object. The sums and means go through f32 on both sides.
REGIONS = f"""(function(rows)
  for i, r in ipairs({MASK}:label():regions(img)) do
    rows[i] = {{ r.area, r.x, r.y, r.width, r.height, r.centroid[1], r.centroid[2],
      r.sum[1], r.mean[2], r.min[3], r.max[3] }}
  end
  return lc.from_table(rows, "f32")
end)({{}})"""


def mask(a):
    return a[..., 0] > np.floor(a[..., 0].mean())


def labels(a):
    return ndimage.label(mask(a), ALL_NEIGHBOURS)[0]


def regions(a):
    rows = []
    for r in measure.regionprops(labels(a), a):
        top, left, bottom, right = r.bbox
        rows.append([r.area, left, top, right - left, bottom - top, *r.centroid[::-1],
                     r.image_intensity[..., 0].sum(), r.intensity_mean[1], r.intensity_min[2],
                     r.intensity_max[2]])
    return np.float32(rows)


def without_small(a, area):
    numbers = labels(a)
    return 255 * (mask(a) & (np.bincount(numbers.ravel()) >= area)[numbers])


def cases():
    def exact(name, peer, code, expected, types=("u8",)):
        return Case(name, peer, code, expected, types, 0)

    yield exact("label", "SciPy", f"{MASK}:label()", labels)
    yield exact("label", "SciPy", f"{MASK}:label{{connectivity = 4}}",
                lambda a: ndimage.label(mask(a))[0])
    yield exact("regions", "scikit-image `regionprops`", REGIONS, regions, ("u8", "f32"))
    yield exact("fill_holes", "SciPy `binary_fill_holes`", f"{MASK}:fill_holes()",
                lambda a: 255 * ndimage.binary_fill_holes(mask(a)))
    yield exact("remove_small", "SciPy's labels, counted", f"{MASK}:remove_small(30)",
                lambda a: without_small(a, 30))
    yield exact("hysteresis", "scikit-image", f"{RED}:hysteresis(100, 180, {{connectivity = 4}})",
                lambda a: 255 * filters.apply_hysteresis_threshold(a[..., 0], 100, 180),
                ("u8", "f32"))
    for levels in (50, 150), (0, 20.5), (300, 10):
        yield exact("canny", "OpenCV, `L2gradient`", f"{RED}:canny{levels}",
                    lambda a, t=levels: cv2.Canny(np.uint8(a[..., 0]), *t, L2gradient=True))
