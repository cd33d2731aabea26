#!/usr/bin/env python3
"""Runs random race-free kernels on several devices, which must agree. `check` must also stay silent.

A failure prints its seed and a reduced kernel. OCL_ICD_VENDORS must lead to Picket.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from expressions import INPUTS
from generator import OUTPUTS, SUMS, generate
from program import Program, reduce


class Device:
    """A process that runs kernels, so that a crash or a hang is one more result."""

    def __init__(self, name: str, timeout: float) -> None:
        self.name, self.timeout = name, timeout
        kind, *settings = name.split(":")
        self.journal = tempfile.NamedTemporaryFile("w+")
        self.environment = {**os.environ, "PICKET_DEVICE": kind, "PICKET_CACHE": "off", "CUDA_CACHE_DISABLE": "1",
                            "PICKET_DEBUG": "verify", "PICKET_LOG": "api", "PICKET_CHECK_JOURNAL": self.journal.name,
                            "OPENBLAS_NUM_THREADS": "1"}  # fmt: skip
        for setting in settings:
            self.environment["PICKET_WIDTH" if setting.isdigit() else "PICKET_CPU"] = setting
        self.errors = tempfile.TemporaryFile("a+", errors="replace")
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, str(Path(__file__).with_name("worker.py"))],
            env=self.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.errors, text=True,
        )  # fmt: skip
        self.is_spent = False
        if not (greeting := self.read_line().strip()):
            self.errors.seek(0)
            sys.exit(f"cannot start {self.name}:\n{self.errors.read()}")
        self.exists = greeting == "ready"

    def stop(self) -> int:
        self.process.kill()
        self.process.communicate()
        return self.process.returncode

    def read_line(self) -> str:
        assert self.process.stdout
        watchdog = threading.Timer(self.timeout, self.process.kill)
        watchdog.start()
        line = self.process.stdout.readline()
        watchdog.cancel()
        return line

    def run(self, program: Program) -> list[int] | Failure:
        if self.is_spent:
            self.stop()
            self.start()
        volume = math.prod(program.group_size)
        job = {"seed": program.seed, "source": program.source(), "inputs": INPUTS, "local_bytes": 4 * volume,
               "outputs": [SUMS + OUTPUTS * math.prod(program.global_size), program.groups * volume],
               "global_size": program.global_size, "group_size": program.group_size}  # fmt: skip
        self.errors.truncate(0)
        self.journal.truncate(0)
        print(json.dumps(job), file=self.process.stdin, flush=True)
        line = self.read_line()
        self.errors.seek(0)
        if not line:
            status, self.is_spent = self.process.wait(), True
            return Failure(self, "hangs" if status == -9 else "crashes", f"status {status}\n{self.errors.read()}")
        reply: list[int] | str = json.loads(line)
        if isinstance(reply, str):
            # A fault on a GPU ruins its context.
            self.is_spent = not reply.startswith("clBuild")
            return Failure(self, "rejects" if "file:" in reply or "<source>" in reply else "fails",
                           f"{reply}\n{self.errors.read()}")  # fmt: skip
        if '"findings":[{' in (findings := Path(self.journal.name).read_text()):
            return Failure(self, "reports", findings)
        return reply


@dataclass
class Failure:
    device: Device
    kind: str
    detail: str


def compare(program: Program, devices: list[Device]) -> Failure | None:
    """The first failure. The first device gives the expected result."""
    expected: list[int] | None = None
    for device in devices:
        result = device.run(program)
        if isinstance(result, Failure):
            return result
        expected = expected or result
        if wrong := [index for index, (got, right) in enumerate(zip(result, expected)) if got != right]:
            first = wrong[0]
            detail = f"{len(wrong)} words differ; word {first} is {result[first]}, not {expected[first]}"
            return Failure(device, "disagrees", f"{detail} as on {devices[0].name}")
    return None


def shrink(program: Program, failure: Failure, reference: Device) -> Failure:
    devices = list(dict.fromkeys([reference, failure.device]))

    def still_fails() -> bool:
        again = compare(program, devices)
        return again is not None and (again.device, again.kind) == (failure.device, failure.kind)

    if failure.kind not in ("hangs", "rejects"):
        reduce(program, still_fails)
    return compare(program, devices) or failure


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--devices", default="check,cpu,cpu:1,cpu:4,cpu:haswell,cpu:64,cuda", metavar="A,B",
                        help="the reference first; cpu may have :WIDTH and :CPU (default: %(default)s)")  # fmt: skip
    parser.add_argument("--seed", type=int, default=0, help="of the first kernel (default: 0)")
    parser.add_argument("--count", type=int, default=100, help="how many kernels (default: 100)")
    parser.add_argument("--seconds", type=float, default=math.inf, help="start no kernel after this time")
    parser.add_argument("--reduce", type=int, default=1, metavar="N", help="reduce the first N failures (default: 1)")
    parser.add_argument("--timeout", type=float, default=60, metavar="SECONDS", help="for one kernel (default: 60)")
    parser.add_argument("--print", action="store_true", help="only print the kernels")
    options = parser.parse_args()
    programs = map(generate, range(options.seed, options.seed + options.count))
    if options.print:
        print(*(program.source() for program in programs), sep="\n")
        return 0

    everyone = [Device(name, options.timeout) for name in options.devices.split(",")]
    devices = [device for device in everyone if device.exists]
    for device in everyone:
        if not device.exists:
            print(f"skipped: this machine has no {device.name} device")
    if len(devices) < 2:
        return 77
    sizes: list[int] = []
    failures = 0
    deadline = time.monotonic() + options.seconds
    for program in programs:
        if sizes and time.monotonic() > deadline:
            break
        sizes.append(program.statements)
        if failure := compare(program, devices):
            failures += 1
            print(f"seed {program.seed}: {failure.device.name} {failure.kind}: {failure.detail[:600]}", flush=True)
            if failures <= options.reduce:
                failure = shrink(program, failure, devices[0])
                print(f"{program.source()}// {failure.detail}\n", flush=True)
    for device in everyone:
        device.stop()
    print(f"{failures} of {len(sizes)} kernels failed on {', '.join(device.name for device in devices)}; "
          f"the median has {statistics.median(sizes):g} statements")  # fmt: skip
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
