"""The benchmark's jobs in cuCIM, on the GPU. Results stay on the card."""
import cupy
from cucim.core.operations.morphology import distance_transform_edt
from cucim.skimage import exposure, filters, measure

import peer
from peer import SIDE


def blobs():
    return peer.blobs(cupy)


def noise():
    return cupy.random.randint(256, size=(SIDE, SIDE), dtype=cupy.uint8)


def regions(made):
    return measure.regionprops_table(
        *made, properties=("area", "bbox", "centroid", "intensity_mean")
    )


JOBS = {
    "otsu": (noise, lambda image: int(filters.threshold_otsu(image))),
    "clahe": (noise, lambda image: exposure.equalize_adapthist(image, SIDE // 8, 2 / 256)),
    "label": (blobs, lambda mask: measure.label(mask, return_num=True, connectivity=2)),
    "regions": (lambda: (measure.label(blobs(), connectivity=2), noise()), regions),
    "distance": (blobs, distance_transform_edt),
}

if __name__ == "__main__":
    peer.main(JOBS, cupy.cuda.Device().synchronize)
