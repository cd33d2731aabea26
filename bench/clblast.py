"""Times four of CLBlast's routines, with its default kernels, on the CPU driver that OCL_ICD_VENDORS selects."""

from __future__ import annotations

import ctypes as c
import statistics
import time
from typing import Any

import numpy as np

import opencl

ROW_MAJOR, AS_IS, CALLS = 101, 111, 8
Size, ONE, ZERO = c.c_size_t, c.c_float(1), c.c_float(0)


def operand(buffer: opencl.Buffer, stride: int) -> tuple[opencl.Handle, c.c_size_t, c.c_size_t]:
    return buffer.handle, Size(0), Size(stride)


def main() -> None:
    device, library, random = opencl.Device("cpu"), c.CDLL("libclblast.so.1"), np.random.default_rng(0)

    def measure(name: str, result: opencl.Buffer, expected: Any, *arguments: Any) -> None:
        times = []
        for _ in range(CALLS):
            start = time.perf_counter()
            assert getattr(library, f"CLBlastS{name}")(*arguments, c.byref(device.queue), None) == 0
            device.finish()
            times.append(time.perf_counter() - start)
        assert np.allclose(device.download(result).ravel(), np.ravel(expected), rtol=2e-3), name
        print(f"{name}: {1000 * statistics.median(times[1:]):.2f} ms", flush=True)

    n = 512
    a, b = random.random((2, n, n), np.float32)
    out = device.upload(np.zeros_like(a))
    measure("gemm", out, a @ b, ROW_MAJOR, AS_IS, AS_IS, Size(n), Size(n), Size(n), ONE,
            *operand(device.upload(a), n), *operand(device.upload(b), n), ZERO, *operand(out, n))
    n = 2048
    a, b = random.random((n, n), np.float32), random.random(n, np.float32)
    out = device.upload(np.zeros_like(b))
    measure("gemv", out, a @ b, ROW_MAJOR, AS_IS, Size(n), Size(n), ONE,
            *operand(device.upload(a), n), *operand(device.upload(b), 1), ZERO, *operand(out, 1))
    n = 1 << 22
    a, b = random.random((2, n), np.float32)
    x, y, out = map(device.upload, (a, b, np.zeros(1, np.float32)))
    measure("dot", out, a.astype(float) @ b, Size(n), out.handle, Size(0), *operand(x, 1), *operand(y, 1))
    measure("axpy", y, b + CALLS * a, Size(n), ONE, *operand(x, 1), *operand(y, 1))


if __name__ == "__main__":
    main()
