"""accuracy.py FOLDER [ONLY...]: lucida's largest differences from other libraries, on photographs.

Prints a Markdown table in levels of 255, and fails if a case passes its limit. A peer's floats are
not rounded, so a u8 result that is rounded correctly differs by up to 0.5.

Each accuracy_NAME.py beside this file adds the rows of its `cases()`. Words after the folder keep
only the rows whose names hold one of them.
"""
import colorsys
import importlib
import os
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

import numpy as np
import pywt
from PIL import Image, ImageChops, ImageOps
from scipy import ndimage

TYPES = {"u8": np.uint8, "u16": np.uint16, "i32": np.int32, "f32": np.float32}
MODES = {"replicate": "nearest", "mirror": "mirror", "wrap": "wrap"}
FILTERS = {"nearest": Image.NEAREST, "box": Image.BOX, "bilinear": Image.BILINEAR,
           "bicubic": Image.BICUBIC, "lanczos": Image.LANCZOS}
LIMITS = {"u8": 0.51, "f32": 0.01}
# From u8 to u8 these round their weights too, and promise to be within 1.
IN_INTEGERS = ("blur", "box_blur", "sharpen", "resize", "thumbnail")
BOTH = ("u8", "f32")

# `expected` maps a float64 array [y, x, channel] to another. Cases of one name share a row.
Case = namedtuple("Case", "name peer code expected types limit", defaults=(BOTH, None))


def lucida(code, pixels, sample_type):
    height, width, channels = pixels.shape
    command = [os.environ["LUA"], str(Path(__file__).with_suffix(".lua")), code,
               str(width), str(height), str(channels), sample_type]
    output = subprocess.run(command, input=pixels.astype(TYPES[sample_type]).tobytes(),
                            stdout=subprocess.PIPE, check=True).stdout
    header, samples = output.split(b"\n", 1)
    *shape, result_type = header.decode().split()
    return np.frombuffer(samples, TYPES[result_type]).reshape([int(side) for side in shape])


def planes(function, *arguments, **options):
    return lambda a: np.dstack([function(plane, *arguments, **options)
                                for plane in np.moveaxis(a, 2, 0)])


def in_floats(function):
    """Runs a function of a Pillow image on each channel, in mode F."""
    return planes(lambda plane: np.asarray(function(Image.fromarray(plane.astype(np.float32)))))


def in_bytes(function):
    return lambda a: np.asarray(function(Image.fromarray(a.astype(np.uint8))))


def table(matrix):
    return str(np.asarray(matrix).tolist()).replace("[", "{").replace("]", "}")


def filter_cases():
    def gaussian(sigma, mode):
        return planes(ndimage.gaussian_filter, sigma, mode=mode, radius=int(np.ceil(3 * sigma)))

    mask = np.random.default_rng(1).integers(-2, 9, (5, 7))
    for (border, mode), sigma, radius in zip(MODES.items(), (1, 2.5, 20), (1, 3, 40)):
        option = f"{{border = '{border}'}}"
        yield Case("blur", "SciPy", f"img:blur({sigma}, {option})", gaussian(sigma, mode))
        yield Case("box_blur", "SciPy", f"img:box_blur({radius}, {option})",
                   planes(ndimage.uniform_filter, 2 * radius + 1, mode=mode))
        for name, peer in ("erode", ndimage.minimum_filter), ("dilate", ndimage.maximum_filter):
            yield Case("erode, dilate", "SciPy", f"img:{name}({radius}, {option})",
                       planes(peer, 2 * radius + 1, mode=mode))
    for radius in 1, 2:
        yield Case("median", "SciPy", f"img:median({radius})",
                   planes(ndimage.median_filter, 2 * radius + 1, mode="nearest"))
    yield Case("sharpen", "SciPy", "img:sharpen(2, 1.5)",
               lambda a: a + 1.5 * (a - gaussian(2, "nearest")(a)))
    yield Case("convolve", "SciPy", f"img:convolve({table(mask)}, {{scale = {mask.sum()}}})",
               planes(ndimage.correlate, mask / mask.sum(), mode="nearest"))
    yield Case("sobel", "SciPy", "img:sobel()",
               planes(ndimage.generic_gradient_magnitude, ndimage.sobel, mode="nearest"))


def resize_cases():
    for name, kernel in FILTERS.items():
        # Where a centre lies exactly between two pixels, Pillow's rounding errors pick the side.
        # It makes none at powers of two.
        steps = name in ("nearest", "box")
        sizes = [(512, 256), (1024, 1024)] if steps else [(379, 283), (1201, 907)]
        for size in (128, 128), *sizes:
            yield Case(f"resize, {name}", "Pillow, floats",
                       f"img:resize({size[0]}, {size[1]}, {{filter = '{name}'}})",
                       in_floats(lambda image, s=size, k=kernel: image.resize(s, k)))
    yield Case("thumbnail, cropped", "Pillow, floats", "img:thumbnail(200, 90, {crop = true})",
               in_floats(lambda image: ImageOps.fit(image, (200, 90), Image.LANCZOS)))


def warped(plane, matrix, order):
    y, x = np.indices(plane.shape)
    u, v, w = np.tensordot(np.linalg.inv(matrix), [x, y, np.ones_like(x)], 1)
    places = np.array([v / w, u / w])
    values = ndimage.map_coordinates(plane, places, order=order, mode="grid-constant")
    # Within a millionth of halfway between two pixels, either is the nearest. NaN is not compared.
    is_tie = (order == 0) & (abs(places % 1 - 0.5) < 1e-6).any(axis=0)
    return np.where(is_tie, np.nan, values)


def rippled(plane):
    y, x = np.indices(plane.shape)
    return ndimage.map_coordinates(plane, [y + x % 16 / 8, x - y % 32 / 4], order=1, mode="mirror")


def warp_cases():
    affine = [[0.91317, -0.37139, 80.3171], [0.28313, 1.17171, -60.2137], [0, 0, 1]]
    perspective = affine[:2] + [[2.1e-4, 1.3e-4, 1]]
    for matrix in affine, perspective:
        for order, name in enumerate(("nearest", "bilinear")):
            code = f"img:warp({table(matrix)}, {{filter = '{name}'}})"
            yield Case(f"warp, {name}", "SciPy", code, planes(warped, matrix, order))
    yield Case("rotate", "SciPy", "img:rotate(17, {expand = false})",
               planes(ndimage.rotate, -17, reshape=False, order=1, mode="grid-constant"))
    yield Case("remap", "SciPy", """(function(x, y)
                 return img:remap(x - y % 32 / 4, y + x % 16 / 8, {border = 'mirror'})
               end)(lc.coords(img.width, img.height))""", planes(rippled))


def with_alpha(image):
    return Image.merge("RGBA", (*image.split(), image.getchannel("G")))


def composite_cases():
    """Pillow composites in 8 bits only, and its blends round down."""
    over = "img:swizzle('rgbg'):composite(img:flip('vertical'):swizzle('rgbg'))"
    yield Case("composite, over", "Pillow, 8 bits", over, in_bytes(
        lambda image: Image.alpha_composite(with_alpha(image), with_alpha(ImageOps.flip(image)))),
        ("u8",), 1)
    for mode in "multiply", "screen", "add":
        blend = getattr(ImageChops, mode)
        yield Case("composite, other modes", "Pillow, 8 bits",
                   f"img:composite(img:flip('vertical'), {{mode = '{mode}'}})",
                   in_bytes(lambda image, b=blend: b(image, ImageOps.flip(image))), ("u8",), 1)
    yield Case("stretch", "Pillow, 8 bits", "img:stretch()", in_bytes(ImageOps.autocontrast),
               ("u8",), 1)


def linear(a):
    return np.where(a <= 0.04045 * 255, a / 255 / 12.92, ((a / 255 + 0.055) / 1.055) ** 2.4)


def lab(a):
    """CIE's formula, with the matrix that sRGB's primaries and white give."""
    x, y = np.array([[0.64, 0.30, 0.15, 0.3127], [0.33, 0.60, 0.06, 0.3290]])
    xyz = np.array([x / y, y / y, (1 - x - y) / y])
    matrix = xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3])
    t = linear(a) @ matrix.T / xyz[:, 3]
    fx, fy, fz = np.moveaxis(np.where(t > (6 / 29) ** 3, np.cbrt(t), t * 841 / 108 + 4 / 29), 2, 0)
    return np.dstack([116 * fy - 16, 500 * (fx - fy), 200 * (fy - fz)])


def hsv(a):
    return np.dstack(np.vectorize(colorsys.rgb_to_hsv)(*np.moveaxis(a / 255, 2, 0))) * 255


def colour_cases():
    def space(name, scale):
        return f"img:cast('u8'):colourspace('srgb', '{name}') * {scale}"

    yield Case("colourspace, linear", "NumPy", space("linear", 255), lambda a: linear(a) * 255,
               ("f32",))
    yield Case("colourspace, hsv", "colorsys", space("hsv", "{255 / 360, 255, 255}"), hsv, ("f32",))
    yield Case("colourspace, ycbcr", "Pillow, 8 bits", space("ycbcr", 255),
               in_bytes(lambda image: image.convert("YCbCr")), ("f32",), 1.1)
    yield Case("colourspace, lab (its own units)", "NumPy", space("lab", 1), lab, ("f32",), 0.02)


def coefficients(plane, wavelet, skip, levels):
    """PyWavelets' transform in lucida's layout and scale; docs/wavelets.md has the mapping."""
    if levels == 0:
        return plane
    mode = "symmetric" if wavelet == "haar" else "reflect"
    c_a, (c_h, c_v, c_d) = pywt.dwt2(plane, wavelet, mode)
    low_y, low_x = (slice(skip, skip + (side + 1) // 2) for side in plane.shape)
    high_y, high_x = (slice(skip, skip + side // 2) for side in plane.shape)
    coarser = coefficients(c_a[low_y, low_x] / 2, wavelet, skip, levels - 1)
    return np.block([[coarser, -c_v[low_y, high_x]],
                     [-c_h[high_y, low_x], 2 * c_d[high_y, high_x]]])


def wavelet_cases():
    for name, wavelet, skip in ("9/7", "bior4.4", 2), ("haar", "haar", 0):
        yield Case(f"dwt {name}, 5 levels", "PyWavelets", f"img:dwt('{name}', 5)",
                   planes(coefficients, wavelet, skip, 5), ("f32",))
        yield Case(f"dwt {name} and back, 5 levels", "the input",
                   f"img:dwt('{name}', 5):idwt('{name}', 5)", lambda a: a, ("f32",))
    # 5/3 rounds at each lifting step. On samples 4096 times larger, that counts for little.
    yield Case("dwt 5/3, 1 level", "PyWavelets", "img:dwt('5/3', 1)",
               planes(coefficients, "bior2.2", 1, 1), ("u8",), 2)
    yield Case("dwt 5/3 of 4096 times the samples, 5 levels", "PyWavelets",
               "(img * 4096):cast('i32'):dwt('5/3', 5) / 4096",
               planes(coefficients, "bior2.2", 1, 5), ("f32",))


def photographs(folder):
    """The middle of each, at most 1023x767, as RGB."""
    for path in sorted(Path(folder).iterdir()):
        pixels = np.asarray(Image.open(path).convert("RGB"), np.float64)
        top, left = max((pixels.shape[0] - 767) // 2, 0), max((pixels.shape[1] - 1023) // 2, 0)
        yield pixels[top:top + 767, left:left + 1023]


def differences(case, photo):
    expected = np.atleast_3d(case.expected(photo)).astype(np.float64)
    for sample_type in case.types:
        got = lucida(case.code, photo, sample_type)
        assert got.shape == expected.shape, (case.code, got.shape, expected.shape)
        wanted = expected.clip(0, 255) if got.dtype == np.uint8 else expected
        yield sample_type, np.nan_to_num(np.abs(got - wanted)[~np.isnan(wanted)].max(), nan=np.inf)


def limit_of(case, sample_type):
    if sample_type == "u8" and case.name.startswith(IN_INTEGERS):
        return 1
    return case.limit or LIMITS[sample_type]


def main(folder, *only):
    photos, rows, failures = list(photographs(folder)), {}, set()
    if not photos:
        sys.exit(f"{folder} has no photographs")
    groups = filter_cases, resize_cases, warp_cases, composite_cases, colour_cases, wavelet_cases
    others = sorted(Path(__file__).parent.glob("accuracy_*.py"))
    for group in *groups, *(importlib.import_module(path.stem).cases for path in others):
        for case in group():
            if only and not any(word in case.name for word in only):
                continue
            row = rows.setdefault((case.name, case.peer), {})
            for photo in photos:
                for sample_type, difference in differences(case, photo):
                    row[sample_type] = max(row.get(sample_type, 0), difference)
                    if difference > limit_of(case, sample_type):
                        failures.add(case.code)
    print("| Operation | Against | u8 | f32 |\n| --- | --- | --- | --- |")
    for (name, peer), row in rows.items():
        cells = [f"{row[t]:.5f}".rstrip("0").rstrip(".") if t in row else "" for t in BOTH]
        print("|", " | ".join([name, peer, *cells]), "|")
    if failures:
        sys.exit("Past the limit:\n" + "\n".join(sorted(failures)))


if __name__ == "__main__":
    main(*sys.argv[1:])
