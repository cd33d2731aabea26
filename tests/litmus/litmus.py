#!/usr/bin/python3
"""Runs the correct litmus cases on Picket's first device, or holds the checker to every case's label.

All cases run in one process, each kernel renamed after its file so that a finding tells its case.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import opencl
from litmus_case import Case, Unwritten

SKIPPED = 77

# Tells the process that launches the cases which `picket` command started it.
COMMAND = "LITMUS_PICKET"

# What `--through` cannot carry. Other compilers lack the alive-only barrier and refuse a misplaced local variable,
# and in SPIR-V a relaxed work-group-scope atomic looks like an OpenCL 1.x one.
LOST_THROUGH = {None: set(), "ptx": set(), "bitcode": {"alive-only", "misplaced-local"},
                "spirv": {"alive-only", "misplaced-local", "relaxed-group-scope"}}


def select(options: argparse.Namespace) -> list[Case]:
    cases = [Case(path) for path in sorted(Path(__file__).with_name("cases").glob(options.only))]
    return [case for case in cases
            if LOST_THROUGH[options.through].isdisjoint(case.words("needs"))
            and (not options.through or case.path.suffix == (".cu" if options.through == "ptx" else ".cl"))
            and (options.mode == "check" or not case.kinds)]


def renaming(case: Case) -> str:
    return f"-D{case.kernel}={case.path.stem}"


def as_ptx(case: Case) -> bytes:
    return subprocess.check_output(["nvcc", "-arch=sm_80", "-ptx", "-lineinfo", "-w", renaming(case), case.path,
                                    "-o", "-"], env=os.environ | {"LD_PRELOAD": ""})  # A sanitizer crashes it.


def build(device: opencl.Device, case: Case, through: str | None) -> Any:
    rename = renaming(case)
    if not through:
        return device.build(case.source, f"{'-x cuda' if case.path.suffix == '.cu' else '-cl-std=CL3.0'} {rename}")
    if through == "ptx":
        return device.build(as_ptx(case))
    code = subprocess.check_output(["clang-15", "-target", "spir64", "-cl-std=CL3.0", "-O0", "-gline-tables-only",
                                    rename, "-c", "-emit-llvm", case.path, "-o", "-"])
    if through == "spirv":
        code = subprocess.check_output(["llvm-spirv-15", "-", "-o", "-"], input=code)
    return device.build(code)


def launch_cooperatively(case: Case, through: str | None) -> str:
    """OpenCL has no such launch, so `picket run` makes it. The arguments must be buffers of `int`."""
    before = case.arguments()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, case.path.name).with_suffix(".ptx" if through else ".cu")
        source.write_bytes(as_ptx(case) if through else case.source.encode())
        command = [os.environ[COMMAND], "run", str(source), "--cooperative", *([] if through else [renaming(case)]),
                   "--global", ",".join(case.words("global")), "--local", ",".join(case.words("local"))]
        files = {name: Path(folder, f"{name}.npy") for name in before}
        for index, (name, value) in enumerate(before.items()):
            if isinstance(value, Unwritten):
                given = f"int:unwritten:{value.size}"
            else:
                np.save(given := str(files[name]), value)
            command += ["-a", f"{index}={given}", "--save", f"{index}={files[name]}"]
        run = subprocess.run(command, capture_output=True, text=True)
        if run.returncode != 0:
            return run.stderr
        return case.compare(before, {name: np.load(file) for name, file in files.items()})


def launch(case: Case, through: str | None) -> str:
    """Runs a case, and says what went wrong if anything did."""
    if "cooperative" in case.words("needs"):
        return launch_cooperatively(case, through)
    device, before = opencl.Device(), case.arguments()
    buffers: dict[int, opencl.Buffer] = {}  # by identity, so that one array named twice is one buffer
    for value in before.values():
        if isinstance(value, Unwritten):
            buffers[id(value)] = device.allocate(value.dtype, (value.size,))
        elif isinstance(value, np.ndarray) and id(value) not in buffers:
            buffers[id(value)] = device.upload(value)
    try:
        arguments = [buffers.get(id(value), value) for value in before.values()]
        kernel = device.kernel(build(device, case, through), case.path.stem, arguments)
        device.launch(kernel, [int(n) for n in case.words("global")], [int(n) for n in case.words("local")])
        device.finish()
        after = {name: device.download(buffers[id(value)]) if id(value) in buffers else value
                 for name, value in before.items()}
    except opencl.Error as error:
        return str(error)
    return case.compare(before, after)


def judge(case: Case, result: str, findings: list[dict[str, Any]]) -> str:
    """Why the case fails, if it does."""
    reported = ", ".join(sorted({f"{finding['kind']} ({finding.get('cause')})" for finding in findings}))
    if not case.kinds:
        return f"false alarm: {reported}" if findings else result
    matching = [finding for finding in findings if finding["kind"] in case.kinds]
    if not matching:
        return f"wanted {case.fields['finding']}, but got {reported or result or 'nothing'}"
    if not any(place["line"] in case.marked for finding in matching for place in finding["locations"]):
        return f"wanted a finding on one of the lines {sorted(case.marked)}"
    if case.causes and any(finding["cause"] not in case.causes for finding in matching):
        return f"wanted the cause {case.fields['cause']}, but got {reported}"
    return ""


def supervise(options: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory() as folder:
        record, report = Path(folder, "record"), Path(folder, "report")
        record.touch()
        checking = options.mode == "check"
        wrapper = ["check", "--format", "json", "--output", str(report)] if checking else ["exec"]
        worker = [sys.executable, __file__, *sys.argv[1:], "--record", str(record)]
        status = subprocess.call([options.picket, *wrapper, "--", *worker],
                                 env={**os.environ, COMMAND: str(options.picket)})
        results = dict(map(json.loads, record.read_text().splitlines()))
        findings = json.loads(report.read_text())["findings"] if checking else []

    cases, failures = select(options), 0
    for case in cases:
        name = case.path.stem
        if name not in results:
            print(f"{case.path.name}: the process ended here, with status {status}")
            return 1
        if failure := judge(case, results[name], [finding for finding in findings if finding["kernel"] == name]):
            print(f"{case.path.name}: {failure}")
            failures += 1
    print(f"{len(cases) - failures} of {len(cases)} cases hold")
    return int(failures > 0 or not cases or status != int(bool(findings)))


def lacks_compilers(through: str | None) -> bool:
    needed = {None: [], "bitcode": ["clang-15"], "spirv": ["clang-15", "llvm-spirv-15"], "ptx": ["nvcc"]}
    return not all(map(shutil.which, needed[through]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["run", "check"])
    parser.add_argument("--picket", default=Path(__file__).parents[2] / "build/bin/picket", metavar="PATH")
    parser.add_argument("--only", default="*", metavar="GLOB", help="file names to select, such as '*.cl'")
    parser.add_argument("--through", choices=["spirv", "bitcode", "ptx"],
                        help="hand over the cases as clang-15 compiles them, or the CUDA ones as nvcc does")
    parser.add_argument("--optional", action="store_true", help=f"exit with {SKIPPED} if there is no device")
    parser.add_argument("--record", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.record:
        with options.record.open("w") as record:
            for case in select(options):
                print(json.dumps([case.path.stem, launch(case, options.through)]), file=record, flush=True)
        return 0
    if lacks_compilers(options.through):
        return SKIPPED
    if options.optional and subprocess.call([options.picket, "devices"]) != 0:
        return SKIPPED
    return supervise(options)


if __name__ == "__main__":
    sys.exit(main())
