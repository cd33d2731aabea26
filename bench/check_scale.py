"""Shows how the checker's time and memory grow with the size of a launch.

Each kernel reads one buffer and writes another, with 4 bytes of each for every work-item.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = """
#define KERNEL(name) kernel void name(global int *in, global int *out, global atomic_int *done)
#define ID get_global_id(0)

KERNEL(copy) { out[ID] = in[ID]; }

KERNEL(update_both) {
    int mine = in[ID], other = out[ID ^ 1] + in[ID ^ 1];
    barrier(CLK_GLOBAL_MEM_FENCE);
    in[ID] = other;
    out[ID] = mine;
}

// Every group releases to one counter, and the last one reads what all have written.
KERNEL(last_group) {
    local int is_last;
    out[ID] = in[ID];
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        is_last = atomic_fetch_add_explicit(done, 1, memory_order_acq_rel) == get_num_groups(0) - 1;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    int sum = 0;
    for (size_t i = get_local_id(0); is_last && i < get_global_size(0); i += get_local_size(0))
        sum += out[i];
    if (is_last)
        atomic_fetch_add(done, sum);
}
"""
KERNELS = "copy", "update_both", "last_group"


def measure(picket: str, source: Path, kernel: str, items: int) -> tuple[float, float]:
    """Processor seconds and peak megabytes of the whole process."""
    process = subprocess.Popen([picket, "check", source, "--options=-cl-std=CL3.0", "--kernel", kernel, "--global",
                                str(items), "--local", "256", "-a", f"in=zeros:{items}", "-a", f"out=zeros:{items}",
                                "-a", "done=int:0", "--print", "done"],
                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{kernel} failed or has findings")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picket", default="build/bin/picket", metavar="PATH")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "scale.cl")
        source.write_text(SOURCE)
        print(f"{'kernel':14}{'work-items':>12}{'seconds':>10}{'peak MB':>10}")
        for kernel in KERNELS:
            for items in 6554 * 256, 1 << 24:
                seconds, megabytes = measure(options.picket, source, kernel, items)
                print(f"{kernel:14}{items:12,}{seconds:10.2f}{megabytes:10.0f}", flush=True)


if __name__ == "__main__":
    main()
