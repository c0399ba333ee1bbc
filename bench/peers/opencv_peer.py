"""The benchmark's jobs in OpenCV on the CPU, with a thread for each core."""
import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy

import peer
from peer import SIDE

CORES = len(os.sched_getaffinity(0))
cv2.setNumThreads(CORES)
cv2.ocl.setUseOpenCL(False)
REPLICATE = {"borderType": cv2.BORDER_REPLICATE}
LEVELS = numpy.arange(256) / 255
SEPIA = numpy.float32(peer.SEPIA)


class Reusing:
    """Stands for cv2. The nth call of a chain writes into the array that it gave the time before,
    so results go to memory that is reused, as lucida's do."""

    def __init__(self):
        self.results, self.calls = {}, 0

    def array(self, shape, dtype):
        """For a result that is not a function's `dst`."""
        self.calls += 1
        if self.calls not in self.results:
            self.results[self.calls] = numpy.zeros(shape, dtype)
        return self.results[self.calls]

    def __getattr__(self, name):
        def call(*arguments, **options):
            self.calls += 1
            result = getattr(cv2, name)(*arguments, dst=self.results.get(self.calls), **options)
            self.results[self.calls] = result
            return result

        return call


def noise(channels, dtype=numpy.uint8, side=SIDE):
    shape = (side, side, channels) if channels > 1 else (side, side)
    random = numpy.random.default_rng(0)
    if dtype == numpy.float32:
        return random.random(shape, dtype)
    return random.integers(numpy.iinfo(dtype).max + 1, size=shape, dtype=dtype)


def job(channels, chain, dtype=numpy.uint8):
    def work(made):
        cv, image = made
        cv.calls = 0
        return chain(cv, image)

    return lambda: (Reusing(), noise(channels, dtype)), work


def job_in_bands(chain, reach, dtype=numpy.uint8):
    """For a filter of grey images that OpenCV runs on one thread, or through whole images between
    its steps. Each core takes a share of the rows, in bands. Thinner bands would suit the
    caches better, but then the threads queue for Python's lock.

    `chain(cv, band, kept, out)` is given `reach` more rows on each side than `kept` selects.
    """
    pool, rows = ThreadPoolExecutor(CORES), 128

    def make():
        image = noise(1, dtype)
        return image, numpy.zeros_like(image), [defaultdict(Reusing) for _ in range(CORES)]

    def work(made):
        image, result, by_height = made

        def share(core):
            first, end = SIDE * core // CORES, SIDE * (core + 1) // CORES
            for y in range(first, end, rows):
                top, bottom = max(y - reach, 0), min(y + rows, end)
                band = image[top : bottom + reach]
                cv = by_height[core][len(band)]
                cv.calls = 0
                chain(cv, band, slice(y - top, bottom - top), result[y:bottom])

        list(pool.map(share, range(CORES)))
        return result

    return make, work


def grey_darken(cv, image):
    return cv.convertScaleAbs(cv.cvtColor(image, cv2.COLOR_RGB2GRAY), alpha=0.6)


def table(values):
    levels = numpy.rint(255 * values).astype(numpy.uint8)
    return lambda cv, image: cv.LUT(image, levels)


def to_f32(cv, image, scale):
    return cv.addWeighted(image, scale, image, 0, 0, dtype=cv2.CV_32F)


def saturate(cv, image):
    hsv = cv.multiply(cv.cvtColor(image, cv2.COLOR_RGB2HSV_FULL), (1, 1.2, 1, 0))
    return cv.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL)


def normalise():
    values = (LEVELS[:, None] - peer.MEANS) / peer.DEVIATIONS
    floats = values.astype(numpy.float32).reshape(1, 256, 3)
    return lambda cv, image: cv.LUT(image, floats)


def watermark():
    """The weights of the blend are made once, which lucida's chain does in every call."""
    side = SIDE // 8
    logo, (x, y) = noise(4, side=side), (min(101, side), min(77, side))
    colours, weights = logo[..., :3].copy(), logo[..., 3].astype(numpy.float32) / 510
    rest, place = 1 - weights, numpy.s_[y : y + side, x : x + side]

    def chain(cv, image):
        result = cv.copyTo(image, None)
        result[place] = cv.blendLinear(colours, image[place], weights, rest)
        return result

    return chain


def flatten(cv, image):
    """Onto white, which is the negative of the negative on black."""
    on_black = cv.cvtColor(cv.bitwise_xor(image, (255, 255, 255, 0)), cv2.COLOR_RGBA2mRGBA)
    return cv.bitwise_not(cv.cvtColor(on_black, cv2.COLOR_RGBA2RGB))


def rotate(flags):
    turn = cv2.getRotationMatrix2D(((SIDE - 1) / 2, (SIDE - 1) / 2), -7, 1)
    return lambda cv, image: cv.warpAffine(image, turn, (SIDE, SIDE), flags=flags)


def resize(scale, interpolation=cv2.INTER_AREA):
    """OpenCV does not widen its Lanczos filter to shrink. Its way not to alias is a box, which is
    less work."""
    side = max(1, int(SIDE * scale))
    return lambda cv, image: cv.resize(image, (side, side), interpolation=interpolation)


def blur(sigma, radius=None):
    """For a wide blur of bytes, sepFilter2D is over twice as fast as GaussianBlur."""
    side = 2 * (radius or int(numpy.ceil(3 * sigma))) + 1
    if side > 100:
        weights = cv2.getGaussianKernel(side, sigma)
        return lambda cv, image: cv.sepFilter2D(image, -1, weights, weights, **REPLICATE)
    return lambda cv, image: cv.GaussianBlur(image, (side, side), sigma, **REPLICATE)


def sharpen(sigma):
    return lambda cv, image: cv.addWeighted(image, 2, blur(sigma)(cv, image), -1, 0)


def by_alpha(chain):
    return lambda cv, image: cv.cvtColor(
        chain(cv, cv.cvtColor(image, cv2.COLOR_RGBA2mRGBA)), cv2.COLOR_mRGBA2RGBA
    )


def box(radius):
    return lambda cv, image: cv.blur(image, (2 * radius + 1,) * 2, **REPLICATE)


def convolve(size):
    matrix = numpy.float32(peer.matrix(size))
    return lambda cv, image: cv.filter2D(image, -1, matrix, **REPLICATE)


def sobel_of_band(cv, band, kept, out):
    slopes = cv.array((2, *band.shape), numpy.int16)
    floats = cv.array(slopes.shape, numpy.float32)
    cv2.spatialGradient(band, *slopes, **REPLICATE)
    numpy.copyto(floats, slopes)
    x, y = floats[:, kept]
    cv2.convertScaleAbs(cv2.magnitude(x, y, x), out)


def harris_of_band(cv, band, kept, out):
    out[:] = cv.cornerHarris(band, 3, 3, 0.04, **REPLICATE)[kept]


def morph(operation, radius):
    square = numpy.ones((2 * radius + 1,) * 2, numpy.uint8)
    return lambda cv, image: cv.morphologyEx(image, operation, square, **REPLICATE)


def morph_by_disk(operation, radius):
    y, x = numpy.ogrid[-radius : radius + 1, -radius : radius + 1]
    disk = numpy.uint8(x * x + y * y <= radius * radius)
    return lambda cv, image: cv.morphologyEx(image, operation, disk, **REPLICATE)


def blur_by_axis(sx, sy):
    size = 6 * sx + 1, 6 * sy + 1
    return lambda cv, image: cv.GaussianBlur(image, size, sx, sigmaY=sy, **REPLICATE)


def bilateral(radius):
    """Its window is round, and so has only 50 to 60% of the taps of lucida's."""
    return lambda cv, image: cv.bilateralFilter(image, 2 * radius + 1, 25, radius / 2, **REPLICATE)


def demosaic(cv, image):
    return cv.cvtColor(image, cv2.COLOR_BayerRGGB2RGB)


def ssim(cv, image):
    """As OpenCV's tutorial works it out, for the image and itself."""
    a, b, smooth = to_f32(cv, image, 1), to_f32(cv, image, 1), blur(1.5, 5)
    p, q = smooth(cv, a), smooth(cv, b)
    products = cv.multiply(p, q), cv.add(cv.multiply(p, p), cv.multiply(q, q))
    cross = cv.subtract(smooth(cv, cv.multiply(a, b)), products[0])
    own = cv.subtract(smooth(cv, cv.add(cv.multiply(a, a), cv.multiply(b, b))), products[1])
    above = cv.multiply(cv.add(products[0], 3.25), cv.add(cross, 29.26), scale=4)
    below = cv.multiply(cv.add(products[1], 6.5), cv.add(own, 58.52))
    return cv2.mean(cv.divide(above, below))


def median(radius):
    return lambda cv, image: cv.medianBlur(image, 2 * radius + 1)


def equalize(cv, image):
    return cv.merge([cv.equalizeHist(cv.extractChannel(image, c)) for c in range(3)])


def blobs():
    return peer.blobs(numpy).astype(numpy.uint8) * 255


def with_result(make, dtype):
    return lambda: (make(), numpy.zeros((SIDE, SIDE), dtype))


def canny(low, high):
    return lambda made: cv2.Canny(made[0], low, high, made[1], L2gradient=True)


def histogram(image, bins=256, top=256):
    return cv2.calcHist([image], [0], None, [bins], [0, top])


def percentile(image):
    return numpy.searchsorted(histogram(image).cumsum(), numpy.array([0.01, 0.5, 0.99]) * image.size)


def masked_stats(made):
    return cv2.meanStdDev(made[0], mask=made[1]), cv2.minMaxLoc(*made)


def project(axis):
    return lambda cv, image: cv.reduce(image, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S)


def clahe():
    return cv2.createCLAHE(2, (8, 8)), noise(1), noise(1)


JOBS = {
    "grey_darken": job(3, grey_darken),
    "blur5": job(3, blur(1, 2)),
    "blur13": job(3, blur(2)),
    "blur61": job(3, blur(10)),
    "enlarge": job(3, resize(2, cv2.INTER_LANCZOS4)),
    "gamma": job(3, table(LEVELS ** (1 / 2.2))),
    "lut": job(3, table(LEVELS**0.7)),
    "recomb": job(3, lambda cv, x: cv.transform(x, SEPIA)),
    "srgb_to_lab": job(3, lambda cv, x: cv.cvtColor(to_f32(cv, x, 1 / 255), cv2.COLOR_RGB2Lab)),
    "saturate_in_hsv": job(3, saturate),
    "normalise_to_f32": job(3, normalise()),
    "watermark": job(3, watermark()),
    "flatten": job(4, flatten),
    "flip_horizontal": job(3, lambda cv, x: cv.flip(x, 1)),
    "rotate_90": job(3, lambda cv, x: cv.rotate(x, cv2.ROTATE_90_CLOCKWISE)),
    "rotate_7": job(3, rotate(cv2.INTER_LINEAR)),
    "rotate_7_bicubic": job(3, rotate(cv2.INTER_CUBIC)),
    "pad": job(3, lambda cv, x: cv.copyMakeBorder(x, 33, 33, 33, 33, cv2.BORDER_REFLECT_101)),
    "resize_1_2": job(3, resize(1 / 2)),
    "resize_0_8": job(3, resize(0.8)),
    "resize_0_8_bilinear": job(3, resize(0.8, cv2.INTER_LINEAR)),
    "resize_1_16": job(3, resize(1 / 16)),
    "resize_1_40": job(3, resize(1 / 40)),
    "resize_1_4_rgba": job(4, by_alpha(resize(1 / 4))),
    "resize_1_4_sharpen": job(3, lambda cv, x: sharpen(0.8)(cv, resize(1 / 4)(cv, x))),
    "sharpen": job(3, sharpen(1)),
    "blur_1": job(3, blur(1)),
    "blur_3": job(3, blur(3)),
    "blur_3_grey": job(1, blur(3)),
    "blur_3_rgba": job(4, by_alpha(blur(3))),
    "blur_10": job(3, blur(10)),
    "blur_50": job(3, blur(50)),
    "box_2": job(3, box(2)),
    "box_15": job(3, box(15)),
    "box_100": job(1, box(100)),
    "convolve_3": job(3, convolve(3)),
    "convolve_7": job(3, convolve(7)),
    "convolve_31": job(1, convolve(31)),
    "sobel": job_in_bands(sobel_of_band, 1),
    "erode_1": job(1, morph(cv2.MORPH_ERODE, 1)),
    "erode_5": job(1, morph(cv2.MORPH_ERODE, 5)),
    "erode_50": job(1, morph(cv2.MORPH_ERODE, 50)),
    "open_2": job(1, morph(cv2.MORPH_OPEN, 2)),
    **{f"erode_disk_{r}": job(1, morph_by_disk(cv2.MORPH_ERODE, r)) for r in (2, 7, 15, 16, 50)},
    "erode_disk_3_f32": job(1, morph_by_disk(cv2.MORPH_ERODE, 3), numpy.float32),
    "open_disk_3": job(1, morph_by_disk(cv2.MORPH_OPEN, 3)),
    "erode_41x3": job(1, lambda cv, x: cv.erode(x, numpy.ones((3, 41), numpy.uint8), **REPLICATE)),
    "blur_4_by_1": job(3, blur_by_axis(4, 1)),
    "blur_0_by_4": job(3, blur_by_axis(0, 4)),
    "bilateral5": job(1, bilateral(2)),
    "bilateral7": job(1, bilateral(3)),
    "bilateral9": job(1, bilateral(4)),
    "bilateral9_rgb": job(3, bilateral(4)),
    "demosaic": job(1, demosaic),
    "demosaic_u16": job(1, demosaic, numpy.uint16),
    "ssim": job(1, ssim),
    "median_1_rgb": job(3, median(1)),
    "median_2": job(1, median(2)),
    "median_3": job(1, median(3)),
    "median_7": job(1, median(7)),
    "median_15": job(1, median(15)),
    "median_2_u16": job(1, median(2), numpy.uint16),
    "difference_of_gaussians": job(1, lambda cv, x: cv.absdiff(blur(1)(cv, x), blur(2)(cv, x))),
    "harris": job_in_bands(harris_of_band, 2, numpy.float32),
    "equalize": job(3, equalize),
    # OpenCV gives Otsu's level only with a thresholded image, so this is just the histogram.
    "otsu": (lambda: noise(1), histogram),
    "percentile": (lambda: noise(1), percentile),
    "masked_stats": (lambda: (noise(1), blobs()), masked_stats),
    "project_x": job(1, project(1)),
    "project_y": job(1, project(0)),
    "clahe": (clahe, lambda made: made[0].apply(*made[1:])),
    "bins": (lambda: noise(1, numpy.float32), lambda image: histogram(image, 100, 1)),
    "label": (with_result(blobs, numpy.int32), lambda made: cv2.connectedComponents(*made)),
    "label_and_regions": (
        with_result(blobs, numpy.int32),
        lambda made: cv2.connectedComponentsWithStats(*made),
    ),
    "distance": (
        with_result(blobs, numpy.float32),
        lambda made: cv2.distanceTransform(made[0], cv2.DIST_L2, cv2.DIST_MASK_PRECISE, made[1]),
    ),
    "canny": (with_result(blobs, numpy.uint8), canny(50, 150)),
    "canny_noise": (with_result(lambda: noise(1), numpy.uint8), canny(200, 600)),
}

if __name__ == "__main__":
    peer.main(JOBS)
