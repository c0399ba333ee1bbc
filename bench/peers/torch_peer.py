"""The benchmark's jobs in eager PyTorch: planar u8 in and out, f32 between."""
import functools

import torch
import torch.nn.functional as F

import peer
from peer import SIDE

DEVICE = "cuda"
LIFTS_97 = (-1.586134342, -0.052980118, 0.882911075, 0.443506852)
SCALE_97 = 1.230174105


def noise(channels, dtype=torch.uint8):
    return lambda: torch.randint(256, (1, channels, SIDE, SIDE), device=DEVICE).to(dtype)


def to_u8(x):
    return x.round().clamp(0, 255).to(torch.uint8)


def luma(x):
    return (0.299 * x[:, 0] + 0.587 * x[:, 1] + 0.114 * x[:, 2]).unsqueeze(1)


def replicate(x, radius):
    return F.pad(x.float(), (radius,) * 4, mode="replicate")


@functools.lru_cache
def gaussian(sigma, radius, channels):
    taps = torch.arange(-radius, radius + 1, device=DEVICE) / sigma
    return torch.softmax(-taps * taps / 2, 0).repeat(channels, 1, 1, 1)


def blur(x, sigma, radius):
    channels = x.shape[1]
    row = gaussian(sigma, radius, channels)
    x = F.conv2d(replicate(x, radius), row, groups=channels)
    return F.conv2d(x, row.transpose(2, 3), groups=channels)


@functools.lru_cache
def sobel_masks():
    mask = torch.tensor([[-1.0, 0, 1], [-2, 0, 2], [-1, 0, 1]], device=DEVICE)
    return torch.stack([mask, mask.T]).unsqueeze(1)


def edges(x):
    slopes = F.conv2d(replicate(blur(luma(x), 1, 2), 1), sobel_masks())
    return (torch.hypot(slopes[:, 0], slopes[:, 1]) > 40).to(torch.uint8) * 255


def median3(x):
    windows = replicate(x, 1).unfold(2, 3, 1).unfold(3, 3, 1)
    return windows.flatten(-2).median(-1).values.to(torch.uint8)


def resize(scale, **options):
    return lambda x: to_u8(F.interpolate(x.float(), int(SIDE * scale), **options))


@functools.lru_cache
def turn_grid():
    turn = torch.tensor([[[0.985, 0.174, 0], [-0.174, 0.985, 0]]], device=DEVICE)
    return F.affine_grid(turn, (1, 3, SIDE, SIDE), align_corners=False)


def plus_next(x, dim):
    n = x.shape[dim]
    return x + torch.cat([x.narrow(dim, 1, n - 1), x.narrow(dim, n - 1, 1)], dim)


def plus_previous(x, dim):
    return x + torch.cat([x.narrow(dim, 0, 1), x.narrow(dim, 0, x.shape[dim] - 1)], dim)


def forward_53(low, high, dim):
    high = high - (plus_next(low, dim) >> 1)
    return low + ((plus_previous(high, dim) + 2) >> 2), high


def inverse_53(low, high, dim):
    low = low - ((plus_previous(high, dim) + 2) >> 2)
    return low, high + (plus_next(low, dim) >> 1)


def forward_97(low, high, dim):
    for predict, update in (LIFTS_97[:2], LIFTS_97[2:]):
        high = high + predict * plus_next(low, dim)
        low = low + update * plus_previous(high, dim)
    return low / SCALE_97, high * SCALE_97


def inverse_97(low, high, dim):
    low, high = low * SCALE_97, high / SCALE_97
    for predict, update in (LIFTS_97[2:], LIFTS_97[:2]):
        low = low - update * plus_previous(high, dim)
        high = high - predict * plus_next(low, dim)
    return low, high


def dwt(x, lift, levels):
    for dim in (2, 3):
        even, odd = x.unflatten(dim, (-1, 2)).unbind(dim + 1)
        x = torch.cat(lift(even, odd, dim), dim)
    if levels > 1:
        low = x[..., : x.shape[2] // 2, : x.shape[3] // 2]
        low.copy_(dwt(low, lift, levels - 1))
    return x


def idwt(x, lift, levels):
    if levels > 1:
        x = x.clone()
        low = x[..., : x.shape[2] // 2, : x.shape[3] // 2]
        low.copy_(idwt(low, lift, levels - 1))
    for dim in (3, 2):
        x = torch.stack(lift(*x.chunk(2, dim), dim), dim + 1).flatten(dim, dim + 1)
    return x


def percentile(x):
    wanted = torch.tensor([0.01, 0.5, 0.99], device=DEVICE) * x.numel()
    return torch.searchsorted(torch.bincount(x.flatten()).cumsum(0), wanted).tolist()


JOBS = {
    "grey_rgba": (noise(4), lambda x: to_u8(luma(x))),
    "grey": (noise(3), lambda x: to_u8(luma(x))),
    "grey_darken": (noise(3), lambda x: to_u8(luma(x) * 0.6)),
    "split_rows": (noise(1, torch.int32), lambda x: torch.cat([x[:, :, ::2], x[:, :, 1::2]], 2)),
    "blur5_grey": (noise(1), lambda x: to_u8(blur(x, 1, 2))),
    "blur5": (noise(3), lambda x: to_u8(blur(x, 1, 2))),
    "blur13": (noise(3), lambda x: to_u8(blur(x, 2, 6))),
    "blur61": (noise(3), lambda x: to_u8(blur(x, 10, 30))),
    "median3": (noise(1), median3),
    "quarter_box": (noise(3), resize(0.25, mode="area")),
    # PyTorch has no Lanczos filter, and bicubic has fewer taps.
    "quarter_lanczos": (noise(3), resize(0.25, mode="bicubic", antialias=True)),
    "shrink": (noise(3), resize(0.37, mode="bicubic", antialias=True)),
    "enlarge": (noise(3), resize(2, mode="bicubic")),
    "transpose": (noise(3), lambda x: x.transpose(2, 3).contiguous()),
    "edges": (noise(3), edges),
    "percentile": (noise(1), percentile),
    "project_x": (noise(1), lambda x: x.sum(3, dtype=torch.int32)),
    "project_y": (noise(1), lambda x: x.sum(2, dtype=torch.int32)),
    "bins": (lambda: torch.rand(SIDE, SIDE, device=DEVICE), lambda x: x.histc(100, 0, 1).tolist()),
    "warp": (noise(3), lambda x: to_u8(F.grid_sample(x.float(), turn_grid(), align_corners=False))),
}
for name, transform, lift, dtype in (
    ("dwt_53", dwt, forward_53, torch.int32),
    ("idwt_53", idwt, inverse_53, torch.int32),
    ("dwt_97", dwt, forward_97, torch.float32),
    ("idwt_97", idwt, inverse_97, torch.float32),
):
    for levels in (1, 5):
        work = functools.partial(transform, lift=lift, levels=levels)
        JOBS[f"{name}_{levels}"] = (noise(1, dtype), work)

if __name__ == "__main__":
    peer.main(JOBS, torch.cuda.synchronize)
