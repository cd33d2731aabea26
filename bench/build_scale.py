"""Shows how the time of a build and its first launch grows with a kernel's barriers and with its lines.

It runs on the device that OCL_ICD_VENDORS and PICKET_DEVICE select. Set PICKET_CACHE=off.
"""

from __future__ import annotations

import time

import numpy as np

import opencl

GROUP = 64


def barriers(count: int) -> str:
    wait = "barrier(CLK_LOCAL_MEM_FENCE);"
    return "".join(f"tile[i] = x; {wait} x = x * 3 + tile[(i + {n}) % {GROUP}]; {wait}\n" for n in range(count // 2))


def lines(count: int) -> str:
    """Each is a divergent branch with a load."""
    return "".join(f"if (x & {1 << n % 7}) x = x * {n} + data[{GROUP} + (i + {n}) % {GROUP}]; else x ^= x >> 3;\n"
                   for n in range(count))


def seconds(device: opencl.Device, body: str) -> float:
    data = device.upload(np.zeros(2 * GROUP, np.uint32))
    start = time.process_time()
    program = device.build(f"kernel void k(global uint *data) {{ local uint tile[{GROUP}];\n"
                           f"uint i = get_local_id(0), x = data[i];\n{body}data[i] = x; }}", "")
    device.launch(device.kernel(program, "k", [data]), [GROUP], [GROUP])
    device.finish()
    return time.process_time() - start


def main() -> None:
    device = opencl.Device()
    seconds(device, barriers(2))  # The first build also starts the compiler.
    for make, count in (barriers, 20), (barriers, 200), (lines, 500), (lines, 5000):
        print(f"{count:,} {make.__name__}: {seconds(device, make(count)):.2f} processor seconds", flush=True)


if __name__ == "__main__":
    main()
