"""The main program of the peers in Python; peer.h has the protocol.

It times as csrc/engine/timer.c does.
"""
import sys
import time

SAMPLE_MS, BUDGET_MS = 1.0, 300.0
MAX_REPEATS, MIN_SAMPLES, MAX_SAMPLES = 50, 3, 15
SIDE = int(sys.argv[1])


class WallClock:
    mark = staticmethod(time.perf_counter)

    @staticmethod
    def between(start, end):
        return 1e3 * (end - start)


def sample(work, clock, samples, repeats):
    work()
    marks = [clock.mark()]
    for _ in range(samples):
        for _ in range(repeats):
            work()
        marks.append(clock.mark())
    times = sorted(map(clock.between, marks, marks[1:]))
    return max(times[samples // 2] / repeats, 1e-6)


def median_ms(work, clock):
    ms = sample(work, clock, 1, 1)
    if ms > BUDGET_MS:
        return ms
    repeats = int(min(SAMPLE_MS / ms + 1, MAX_REPEATS))
    samples = int(max(MIN_SAMPLES, min(BUDGET_MS / (ms * repeats), MAX_SAMPLES)))
    return sample(work, clock, samples, repeats)


def main(jobs, clock=WallClock):
    """`jobs` maps a name to a function that makes the input, and one that works on it."""
    for name in filter(jobs.__contains__, sys.argv[2:]):
        make, work = jobs[name]
        try:
            image = make()
            result = f"{median_ms(lambda: work(image), clock):.6f}"
        except Exception as error:
            result = repr(error)
        print(f"{name}\t{result}", flush=True)
