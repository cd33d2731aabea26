"""A copy that no cache holds, to measure the memory's bandwidth."""

import numpy as np

from speed_case import Case, Expect, Launch, Output, uniform

SIZES = {"small": 2**16, "cpu": 2**25, "gpu": 2**27}


def make(n: int, rng: np.random.Generator) -> Case:
    values, out = uniform(rng, n), Output(np.float32, n)
    return Case([Launch("copy", (n // 4,), (256,), [values, out])], [Expect(out, values)])
