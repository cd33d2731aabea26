"""Shows whether a process's memory grows with the number of its launches and builds.

It runs on the device that OCL_ICD_VENDORS and PICKET_DEVICE select.
"""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

import opencl

ITEMS, GROUP, STEPS = 256, 64, 5
SOURCE = """
kernel void mirror(global int *data) {
    local int tile[64];
    tile[get_local_id(0)] = data[get_global_id(0)] + SALT;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[63 - get_local_id(0)];
}
"""


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def watch(what: str, count: int, action: Callable[[], None]) -> None:
    sizes = []
    for _ in range(STEPS):
        for _ in range(count // STEPS):
            action()
        sizes.append(f"{resident_megabytes():.1f}")
    print(f"MB after each fifth of {count:,} {what}:", *sizes, flush=True)


def main() -> None:
    device = opencl.Device()
    salts = itertools.count(1)

    def launch(program: opencl.Handle) -> None:
        data = device.upload(np.zeros(ITEMS, np.int32))
        kernel = device.kernel(program, "mirror", [data])
        device.launch(kernel, [ITEMS], [GROUP])
        assert device.download(data).all()
        device.release(data)
        device.release_kernel(kernel)

    def build_and_launch() -> None:
        program = device.build(SOURCE, f"-DSALT={next(salts)}")
        launch(program)
        device.release_program(program)

    kept = device.build(SOURCE, "-DSALT=1")
    watch("launches", 100_000, lambda: launch(kept))
    watch("builds", 1_000, build_and_launch)


if __name__ == "__main__":
    main()
