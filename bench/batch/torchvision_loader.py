"""torchvision_loader.py FOLDER COUNT: the work of loader.lua in torchvision, in two ways.

Both leave the batch as bytes until it is on the card, and normalise it there in one kernel.
"""
import os
import random
import sys
import time

import torch
from torch.utils.data import DataLoader
from torchvision.io import decode_jpeg, read_file
from torchvision.transforms.v2.functional import resized_crop

BATCH, SIDE = 256, 224
MEAN, DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
PATHS = [f"{sys.argv[1]}/{number}.jpg" for number in range(1, int(sys.argv[2]) + 1)]
WORKERS = len(os.sched_getaffinity(0))


def sample(picture):
    width, height = random.randint(150, 400), random.randint(150, 300)
    left = random.randint(0, picture.shape[2] - width)
    top = random.randint(0, picture.shape[1] - height)
    return resized_crop(picture, top, left, height, width, [SIDE, SIDE], antialias=True)


def samples_on_cpu(paths):
    return torch.stack([sample(decode_jpeg(read_file(path))) for path in paths])


def files_in_one(paths):
    """Each tensor that a worker sends costs a file of shared memory, so it sends only one."""
    files = [read_file(path) for path in paths]
    return torch.cat(files), [len(file) for file in files]


def with_workers():
    """A process for each core decodes, crops and resizes."""
    for batch in DataLoader(PATHS, BATCH, collate_fn=samples_on_cpu, num_workers=WORKERS,
                            pin_memory=True, drop_last=True):
        yield batch.to("cuda", non_blocking=True)


def with_nvjpeg():
    """Workers read the files, and the card does the rest."""
    for data, sizes in DataLoader(PATHS[: len(PATHS) // 2], BATCH, collate_fn=files_in_one,
                                  num_workers=4, drop_last=True):
        pictures = decode_jpeg(list(data.split(sizes)), device="cuda")
        yield torch.stack([sample(picture) for picture in pictures])


def rate(batches, untimed):
    scale = (1 / 255 / DEVIATION).view(1, 3, 1, 1).cuda()
    offset = (-MEAN / DEVIATION).view(1, 3, 1, 1).cuda()
    for count, batch in enumerate(batches, 1):
        torch.addcmul(offset, batch, scale)
        if count == untimed:
            torch.cuda.synchronize()
            start = time.perf_counter()
        end = time.perf_counter()  # before the workers are stopped
    return (count - untimed) * BATCH / (end - start)


# The workers' first batches all arrive together.
print(f"torchvision, {WORKERS} workers\t{rate(with_workers(), WORKERS):.0f}", flush=True)
print(f"torchvision, nvJPEG\t{rate(with_nvjpeg(), 2):.0f}")
