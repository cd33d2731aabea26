"""Short-range forces from a neighbour list."""

import numpy as np

from speed_case import Case, Expect, Launch, Output, sample

SIZES = {"small": 503, "cpu": 50_003, "gpu": 2_000_003}
NEIGHBOURS, CUTOFF2 = 48, 64.5


def make(n: int, rng: np.random.Generator) -> Case:
    # Whole coordinates keep every distance clear of the cut-off.
    atoms = rng.integers(0, 8, (n, 4)).astype(np.float32)
    atoms[:, 0] = np.arange(n) // 4
    atoms[:, 1] = np.arange(n) % 4
    neighbours = ((np.arange(n) + rng.integers(1, 48, (NEIGHBOURS, n))) % n).astype(np.int32)
    out, at = Output(np.float32, (n, 4)), sample(rng, n, 1024)
    d = atoms[at, :3].astype(np.float64) - atoms[neighbours[:, at], :3]
    r2 = (d * d).sum(2, keepdims=True)
    expected = np.where(r2 < CUTOFF2, d * (48 * r2**-7 - 24 * r2**-4), 0).sum(0)
    launch = Launch("forces", (n,), (256,), [atoms, neighbours, out, n, NEIGHBOURS, CUTOFF2])
    return Case([launch], [Expect(out, expected, atol=1e-3, at=np.s_[at, :3])])
