"""The main program of the peers in Python; peer.h has the protocol.

It times by the wall clock, as `in_a_loop` in bench/timer.lua does.
"""
import math
import sys
import time

BATCH_MS, BUDGET_MS = 20.0, 300.0
MIN_BATCHES, MAX_BATCHES = 3, 7
SIDE = int(sys.argv[1])

# The numbers of bench/cases/survey.lua.
SEPIA = [[0.39, 0.77, 0.19], [0.35, 0.69, 0.17], [0.27, 0.53, 0.13]]
MEANS, DEVIATIONS = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def matrix(size):
    return [[math.sin(x * y) / size for x in range(1, size + 1)] for y in range(1, size + 1)]


def blobs(arrays):
    """The mask of `work.blobs` in bench/work.lua, as booleans. `arrays` is NumPy or CuPy."""
    x, sin = arrays.arange(SIDE, dtype=arrays.float32), arrays.sin
    y = x[:, None]
    return sin(0.11 * x + 2 * sin(0.031 * y)) * sin(0.13 * y + 2 * sin(0.023 * x)) > 0.2


def batch_ms(work, wait, calls):
    start = time.perf_counter()
    for _ in range(calls):
        work()
    wait()
    return max(1e3 * (time.perf_counter() - start), 1e-6)


def median_ms(work, wait):
    batch_ms(work, wait, 1)  # the warm-up
    calls, ms = 1, batch_ms(work, wait, 1)
    while ms < BATCH_MS:
        calls = math.ceil(calls * min(1.2 * BATCH_MS / ms, 100))
        ms = batch_ms(work, wait, calls)
    batches = max(MIN_BATCHES, min(int(BUDGET_MS / ms), MAX_BATCHES))
    return sorted(batch_ms(work, wait, calls) for _ in range(batches))[batches // 2] / calls


def main(jobs, wait=lambda: None):
    """`jobs` maps a name to a function that makes the input, and one that works on it.

    `wait` returns once the device has finished all the work that was started.
    """
    for name in filter(jobs.__contains__, sys.argv[2:]):
        make, work = jobs[name]
        try:
            image = make()
            result = f"{median_ms(lambda: work(image), wait):.6f}"
        except Exception as error:
            result = repr(error)
        print(f"{name}\t{result}", flush=True)
