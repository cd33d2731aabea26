"""Checks that each folder of src/ includes only from the folders that it may use."""

import re
import sys
from pathlib import Path

BASE = {"support", "ir"}
DEVICE = BASE | {"runtime", "builtins", "devices/jit", "devices/Listing.h"}
INTERFACE = BASE | {"runtime", "frontend"}
MAY_USE = {
    "support": set(),
    "ir": {"support"},
    "builtins": BASE,
    "frontend": BASE | {"builtins"},
    "runtime": BASE | {"frontend"},
    "devices/jit": DEVICE,
    "devices/cpu": DEVICE,
    "devices/cuda": DEVICE,
    "devices/check": DEVICE,
    "api/opencl": INTERFACE,
    "api/cuda": INTERFACE,
    "api/cpp": INTERFACE,
}


def main() -> int:
    root = Path(__file__).parent.parent / "src"
    faults = 0
    for folder, allowed in MAY_USE.items():
        for path in sorted((root / folder).rglob("*")):
            if path.suffix not in {".cpp", ".h"}:
                continue
            for header in re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE):
                if (root / header).exists() and not any(map(Path(header).is_relative_to, allowed | {folder})):
                    print(f"src/{path.relative_to(root)}: {folder} may not include {header}")
                    faults += 1
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
