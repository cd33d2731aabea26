#!/usr/bin/python3
"""Measures the tables of docs/performance.md and prints them as Markdown."""

from __future__ import annotations

import argparse
import json
import os
import runpy
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # `plain_loop_gain` brings its own threads

import numpy as np

from chart import bars, two_digits
from speed_case import Output

HERE = Path(__file__).resolve().parent
COMPUTE_BOUND = ["mandelbrot", "matmul", "nbody"]
MEMORY_BOUND = {"histogram", "histogram_one_bin", "reduce_last_group", "reduce_shuffle", "reduce_tree", "saxpy", "scan",
                "softmax", "spmv", "stencil", "transpose"}
FIRST_LAUNCH = """
import sys, time, pathlib, opencl, speed_worker
device = opencl.Device(sys.argv[1])
passes = speed_worker.Passes(device, *speed_worker.read_case(device, pathlib.Path("speed/softmax.py"), "small"))
passes.poison()
start = time.perf_counter()
passes.build(passes.source)
passes.run()
print(1000 * (time.perf_counter() - start))
passes.verify()
"""


def table(head: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    names = list(head)
    for cells in names, ["---", *["--:"] * (len(names) - 1)], *rows:
        print("| " + " | ".join(cells) + " |")
    print(flush=True)


def speed(*arguments: str) -> dict[str, Any]:
    with tempfile.NamedTemporaryFile("r") as report:
        subprocess.run([sys.executable, HERE / "speed.py", "--json", report.name, *arguments], stdout=sys.stderr,
                       check=True)
        result: dict[str, Any] = json.load(report)
        return result


def show(report: dict[str, Any], extra: dict[str, dict[str, str]] | None = None) -> None:
    def cells(name: str, case: dict[str, Any]) -> list[str]:
        times = [two_digits(result["ms"]) if result["ms"] else result["status"] for result in case["drivers"].values()]
        ratio = two_digits(case["ratio"]) if case["ratio"] else ""
        return [f"`{name}`", *times, ratio, *(column.get(name, "") for column in (extra or {}).values())]

    table(["median ms", *report["drivers"], "ratio", *(extra or {})],
          (cells(*item) for item in report["cases"].items()))
    print(f"Geometric mean {two_digits(report['geomean'])}, lowest {two_digits(report['worst'])}.\n")


def bytes_touched(path: Path, size: str) -> int:
    """Each buffer counts once, which is the least that a pass must move."""
    module = runpy.run_path(str(path))
    case = module["make"](module["SIZES"][size], np.random.default_rng(0))
    buffers = {id(arg): arg for launch in case.launches for arg in launch.args if isinstance(arg, np.ndarray | Output)}
    return sum(int(np.prod(buffer.shape)) * np.dtype(buffer.dtype).itemsize for buffer in buffers.values())


def plain_loop_gain() -> float:
    """What threads on all cores gain over one, on small matrix products that stay in the cache."""
    def work(_: int) -> None:
        block = np.ones((256, 256), np.float32)
        for _ in range(300):
            np.matmul(block, block)

    def seconds(threads: int) -> float:
        start = time.perf_counter()
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, range(threads)))
        return time.perf_counter() - start

    cores = len(os.sched_getaffinity(0))
    return cores * min(seconds(1) for _ in range(3)) / min(seconds(cores) for _ in range(3))


class Report:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.picket = options, str(options.build / "bin/picket")
        self.drivers = ["--type", options.type, "--driver", f"picket={options.vendors}",
                        *(word for peer in options.peer for word in ("--driver", peer))]
        self.device = {"PICKET_DEVICE": "cuda" if options.type == "gpu" else "cpu"}

    def kernels(self) -> None:
        kind = self.options.type
        copy = speed(*self.drivers, "--cases", str(HERE / "bandwidth"))["cases"]["copy"]["drivers"]
        bandwidth = bytes_touched(HERE / "bandwidth/copy.py", kind) / min(result["ms"] for result in copy.values())
        report = speed(*self.drivers)
        shares = {name: bytes_touched(HERE / f"speed/{name}.py", kind) / case["drivers"]["picket"]["ms"] / bandwidth
                  for name, case in report["cases"].items() if name in MEMORY_BOUND}
        show(report, {f"of {bandwidth / 1e6:.0f} GB/s": {name: f"{share:.0%}" for name, share in shares.items()}})
        if self.options.chart:
            ratios = {name: case["ratio"] for name, case in report["cases"].items() if case["ratio"]}
            self.options.chart.write_text(bars(f"{kind.upper()}: the faster peer's time over Picket's", ratios))

    def more(self) -> None:
        show(speed(*self.drivers, "--cases", str(HERE / "more")))

    def hard(self) -> None:
        show(speed(*self.drivers, "--cases", str(HERE / "speed-more")))

    def images(self) -> None:
        show(speed(*self.drivers, "--cases", str(HERE / "images")))

    def latency(self) -> None:
        show(speed(*self.drivers, "--latency"))

    def cache(self) -> None:
        def first_launch(folder: str) -> float:
            settings = {"PICKET_CACHE": folder, "OCL_ICD_VENDORS": f"{self.options.vendors.resolve()}/",
                        "CUDA_CACHE_PATH": f"{folder}/nvidia"}
            command = [sys.executable, "-B", "-c", FIRST_LAUNCH, self.options.type]
            return float(subprocess.check_output(command, cwd=HERE, env=os.environ | self.device | settings))

        pairs = []
        for _ in range(5):
            with tempfile.TemporaryDirectory() as folder:
                pairs.append((first_launch(folder), first_launch(folder)))
        cold, warm = map(statistics.median, zip(*pairs))
        table(["median ms", "first process", "second", "ratio"],
              [["build and first launch of `softmax`", *map(two_digits, (cold, warm, cold / warm))]])

    def scaling(self) -> None:
        under = f"{shlex.quote(self.picket)} exec --"
        show(speed("--wrapped", f"all cores={under}", "--wrapped", f"one=env PICKET_THREADS=1 {under}",
                   "--size", "gpu", "--only", ",".join(COMPUTE_BOUND)))
        print(f"A plain threaded loop gains {plain_loop_gain():.1f}.\n")

    def algorithms(self) -> None:
        subprocess.run([self.options.build / "bin/bench-algorithms"], env=os.environ | self.device, check=True)

    def checker(self) -> None:
        show(speed("--size", "small", "--wrapped", f"picket={shlex.quote(self.picket)} check --",
                   "--wrapped", "oclgrind=oclgrind --data-races"))

    def growth(self) -> None:
        subprocess.run([sys.executable, "-B", HERE / "check_scale.py", "--picket", self.picket], check=True)
        for device in "cpu", "check":
            print(f"\nOn {device}:", flush=True)
            for script in "build_scale.py", "growth.py":
                # They fail if growth misses its goal, and the other tables are wanted even so.
                subprocess.run([self.picket, "exec", "--device", device, "--", sys.executable, "-B", HERE / script],
                               env=os.environ | {"PICKET_CACHE": "off"}, check=False)


SECTIONS: dict[str, Callable[[Report], None]] = {
    section.__name__: section for section in (Report.kernels, Report.more, Report.hard, Report.images, Report.latency,
                                              Report.cache, Report.algorithms, Report.scaling, Report.checker,
                                              Report.growth)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)} (default: all for the device type)")
    add("--type", choices=["cpu", "gpu"], default="cpu")
    add("--peer", action="append", default=[], metavar="NAME=VENDORS_DIR", help="another OpenCL driver")
    add("--build", type=Path, default=HERE.parent / "build", metavar="DIR")
    add("--vendors", type=Path, metavar="DIR", help="the folder of picket.icd (default: the build's)")
    add("--chart", type=Path, metavar="FILE", help="draw the kernels' ratios as SVG")
    options = parser.parse_args()
    options.vendors = options.vendors or options.build / "etc/OpenCL/vendors"
    only_cpu = ("scaling", "checker", "growth")
    sections = options.sections or [name for name in SECTIONS if options.type == "cpu" or name not in only_cpu]
    if unknown := set(sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(sorted(unknown))}")
    if not options.peer and {"kernels", "more", "hard", "images", "latency"} & set(sections):
        parser.error("name at least one --peer to compare with")
    for name in sections:
        print(f"## {name}\n", flush=True)
        SECTIONS[name](Report(options))


if __name__ == "__main__":
    main()
