"""Rows of accuracy.py for morphology, two-axis blurs, bilateral, demosaic, SSIM and homography."""
import cv2
import numpy as np
from scipy import ndimage
from skimage import metrics, morphology

from accuracy import Case, planes, table, warped


def morphology_cases():
    cross = np.zeros((9, 9), bool)
    cross[4], cross[:, 4] = True, True
    windows = [("3", "disk", morphology.disk(3)), ("17", "disk", morphology.disk(17)),
               ("4", "cross", cross), ("{20, 2}", "square", np.ones((5, 41)))]
    peers = {"erode": ndimage.grey_erosion, "dilate": ndimage.grey_dilation,
             "open": ndimage.grey_opening, "close": ndimage.grey_closing}
    for (radius, shape, footprint), (name, peer) in zip(windows, peers.items()):
        yield Case("erode, dilate, open, close, with shapes", "SciPy",
                   f"img:{name}({radius}, {{shape = '{shape}'}})",
                   planes(peer, footprint=footprint, mode="nearest"))


def two_axis_cases():
    for sx, sy in (1, 3), (8, 0):
        yield Case("blur, two sigmas", "SciPy", f"img:blur {{{sx}, {sy}}}",
                   planes(ndimage.gaussian_filter, (sy, sx), mode="nearest", truncate=3))
    yield Case("box_blur, two radii", "SciPy", "img:box_blur {30, 2}",
               planes(ndimage.uniform_filter, (5, 61), mode="nearest"))


def bilateral(a, sigma_space, sigma_value, radius):
    """No library has this one: OpenCV's window is round, and it adds the channels' differences."""
    padded = np.pad(a, ((radius,) * 2, (radius,) * 2, (0, 0)), "edge")
    total = weights = 0
    for dy, dx in np.ndindex(2 * radius + 1, 2 * radius + 1):
        other = padded[dy:dy + a.shape[0], dx:dx + a.shape[1]]
        weight = np.exp(-((dx - radius) ** 2 + (dy - radius) ** 2) / (2 * sigma_space ** 2)
                        - ((other - a) ** 2).sum(2, keepdims=True) / (2 * sigma_value ** 2))
        total, weights = total + weight * other, weights + weight
    return total / weights


def demosaiced(a, code):
    """OpenCV copies its outermost pixels from their neighbours, so those are not compared."""
    result = cv2.cvtColor(a[..., 1].astype(np.uint8), code)[1:-1, 1:-1].astype(float)
    return np.pad(result, ((1, 1), (1, 1), (0, 0)), constant_values=np.nan)


def similarity(a):
    return np.array(255 * metrics.structural_similarity(
        a, a[::-1] / 8 // 1 + a * 0.75 // 1, data_range=255, channel_axis=2, gaussian_weights=True,
        use_sample_covariance=False))


def cases():
    yield from morphology_cases()
    yield from two_axis_cases()
    yield Case("bilateral", "NumPy", "img:bilateral(1, 20)", lambda a: bilateral(a, 1, 20, 2))
    for pattern in "rggb", "bggr", "grbg", "gbrg":
        code = getattr(cv2, f"COLOR_Bayer{pattern.upper()}2RGB")
        yield Case("demosaic, bilinear", "OpenCV, 8 bits",
                   f"img:swizzle('g'):demosaic('{pattern}', {{method = 'bilinear'}})",
                   lambda a, code=code: demosaiced(a, code), ("u8",), 1)
    other = "(img:flip('vertical') / 8):floor() + (img * 0.75):floor()"
    yield Case("255 times the SSIM", "scikit-image",
               f"lc.new(1, 1, 255 * lc.compare(img, {other}, {{ssim = true}}).ssim, 'f32')",
               similarity, ("u8",), 0.01)
    corners = [[30, 20], [400, 50], [380, 410], [10, 300]]
    square = [[0, 0], [499, 0], [499, 499], [0, 499]]
    matrix = cv2.getPerspectiveTransform(np.float32(corners), np.float32(square))
    yield Case("warp by a homography", "OpenCV's matrix, SciPy",
               f"img:warp(lc.homography({table(corners)}, {table(square)}))",
               planes(warped, matrix, 1))
