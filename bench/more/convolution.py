"""A 7 by 7 filter over an image, with unsigned indices."""

import numpy as np

from speed_case import Case, Expect, Launch, Output, uniform

SIZES = {"small": (70, 50), "cpu": (1100, 1000), "gpu": (4100, 4000)}
RADIUS = 3


def make(size: tuple[int, int], rng: np.random.Generator) -> Case:
    width, height = size
    image, weights = uniform(rng, (height, width)), uniform(rng, (2 * RADIUS + 1,) * 2)
    out, padded = Output(np.float32, (height, width)), np.pad(image, RADIUS)
    expected = np.zeros((height, width))
    for (dy, dx), weight in np.ndenumerate(weights):
        expected += weight * padded[dy : dy + height, dx : dx + width]
    launch = Launch("convolve", size, (16, 16), [image, weights, out, width, height, RADIUS])
    return Case([launch], [Expect(out, expected, atol=1e-4)])
