"""usage: tidy.py [FOLDER-OR-FILE...]

Runs clang-tidy on what the build compiles. Each run spends seconds on LLVM's headers whatever it checks, so the files
of a folder are checked as one unit. Where their private names clash, the unit is split.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
Flags = tuple[str, ...]


def find_units(wanted: list[Path]) -> list[tuple[Flags, list[Path]]]:
    units: dict[tuple[Flags, Path], list[Path]] = defaultdict(list)
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        path, words = Path(entry["file"]).resolve(), shlex.split(entry["command"])
        if not path.is_relative_to(BUILD) and any(map(path.is_relative_to, wanted)):
            units[tuple(words[1 : words.index("-o")]), path.parent].append(path)
    return sorted(((flags, paths) for (flags, _), paths in units.items()), key=lambda unit: -len(unit[1]))


def check(flags: Flags, paths: list[Path]) -> str:
    """What clang-tidy says, if it objects."""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=BUILD) as unit:
        print(*(f'#include "{path}"' for path in paths), sep="\n", file=unit, flush=True)
        if len(paths) > 1:
            parse = ["clang++-22", *flags, "-fsyntax-only", "-ferror-limit=1", "-w", unit.name]
            if subprocess.run(parse, cwd=BUILD, capture_output=True).returncode:
                return check(flags, paths[::2]) + check(flags, paths[1::2])
        tidy = ["clang-tidy-22", "--quiet", unit.name, "--", *flags, "-w"]
        process = subprocess.run(tidy, cwd=BUILD, capture_output=True, text=True)
    return process.stdout + process.stderr if process.returncode else ""


def main() -> int:
    units = find_units([Path(word).resolve() for word in sys.argv[1:]] or [ROOT])
    failed = not units
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for complaints in pool.map(lambda unit: check(*unit), units):
            print(complaints, end="", flush=True)
            failed |= bool(complaints)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
