"""Dynamic programming along a wavefront."""

import numpy as np

from speed_case import Case, Expect, Launch, Output, sample

SIZES = {"small": 2, "cpu": 500, "gpu": 50_000}
LENGTH = 128


def make(pairs: int, rng: np.random.Generator) -> Case:
    firsts, seconds = (rng.integers(0, 4, (pairs, LENGTH), np.uint8) for _ in range(2))
    out, at, steps = Output(np.int32, pairs), sample(rng, pairs, 256), np.arange(LENGTH + 1)
    row = np.tile(steps, (len(at), 1))
    for i in range(LENGTH):
        row[:, 1:] = np.minimum(row[:, 1:] + 1, row[:, :-1] + (firsts[at, i, None] != seconds[at]))
        row[:, 0] = i + 1
        row = np.minimum.accumulate(row - steps, 1) + steps
    launch = Launch("edit_distance", (pairs * LENGTH,), (LENGTH,), [firsts, seconds, out])
    return Case([launch], [Expect(out, row[:, -1], at=at)])
