"""usage: install.py LIST PREFIX. Makes PREFIX hold the conda-forge packages in LIST, and what they need."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

import rattler


async def install(listing: Path, prefix: Path) -> None:
    wanted = [line for line in listing.read_text().splitlines() if line and not line.startswith("#")]
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, prefix, show_progress=sys.stderr.isatty())
    # A package's terms stay in the cache, and an installation of Picket needs some of them.
    for record in map(rattler.PrefixRecord.from_path, prefix.glob("conda-meta/*.json")):
        terms = Path(record.extracted_package_dir or "") / "info/licenses"
        if terms.is_dir():
            shutil.copytree(terms, prefix / "share/terms" / record.name.normalized, dirs_exist_ok=True)


if __name__ == "__main__":
    asyncio.run(install(*map(Path, sys.argv[1:])))
    os._exit(0)  # rattler's threads may still use the interpreter, and crash if it shuts down.
