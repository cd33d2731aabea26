"""Integer mixing of records that each work-item reads for itself."""

import numpy as np

from speed_case import Case, Expect, Launch, Output, sample

SIZES = {"small": 1003, "cpu": 300_003, "gpu": 10_000_003}


def make(n: int, rng: np.random.Generator) -> Case:
    blocks, out = rng.integers(0, 2**32, (n, 16), np.uint32), Output(np.uint32, n)
    at = sample(rng, n, 4096)
    s = blocks[at].T.copy()
    for turn in range(20):
        for k in range(4):
            a, b, c, d = (4 * row + (k + row * (turn % 2)) % 4 for row in range(4))
            for total, term, mixed, bits in (a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7):
                s[total] += s[term]
                s[mixed] ^= s[total]
                s[mixed] = s[mixed] << bits | s[mixed] >> (32 - bits)
    return Case([Launch("hash", (n,), (256,), [blocks, out, n])], [Expect(out, np.bitwise_xor.reduce(s), at=at)])
