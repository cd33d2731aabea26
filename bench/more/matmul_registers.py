"""A matrix product tiled in local memory and again in registers."""

import numpy as np

from speed_case import EPS, Case, Expect, Launch, Output, uniform

SIZES = {"small": 64, "cpu": 576, "gpu": 3072}


def make(n: int, rng: np.random.Generator) -> Case:
    a, b, c = uniform(rng, (n, n)), uniform(rng, (n, n)), Output(np.float32, (n, n))
    expect = Expect(c, a.astype(np.float64) @ b, atol=4 * n * EPS)
    return Case([Launch("matmul", (n // 4, n // 4), (16, 16), [a, b, c, n])], [expect])
