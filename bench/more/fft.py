"""A batch of Fourier transforms in local memory."""

import numpy as np

from speed_case import Case, Expect, Launch, Output, uniform

SIZES = {"small": 8, "cpu": 1000, "gpu": 60_000}


def make(count: int, rng: np.random.Generator) -> Case:
    signal, out = uniform(rng, (count, 512, 2)), Output(np.float32, (count, 512, 2))
    spectrum = np.fft.fft(signal[..., 0].astype(np.float64) + 1j * signal[..., 1])
    expect = Expect(out, np.stack([spectrum.real, spectrum.imag], -1), atol=1e-3)
    return Case([Launch("fft", (count * 256,), (256,), [signal, out])], [expect])
