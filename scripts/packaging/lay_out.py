"""usage: lay_out.py PREFIX TREE. Arranges an installation as the contents of a wheel.

The Python package holds the whole installation, so it can find the rest wherever pip puts it.
"""

import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMANDS = """
[console_scripts]
picket = picket._installation:become_picket
picket-nvcc = picket._installation:become_nvcc
[cmake.prefix]
picket = picket
"""


def keep_one_library(package: Path) -> None:
    """A wheel has no links. So the file has its soname, and a script for the linker stands for its other name."""
    (library,) = package.glob("lib/libpicket.so.0.*")
    for targets in package.glob("lib/cmake/Picket/PicketTargets-*.cmake"):
        targets.write_text(targets.read_text().replace(library.name, "libpicket.so.0"))
    library.replace(package / "lib/libpicket.so.0")
    (package / "lib/libpicket.so").write_text("INPUT(libpicket.so.0)\n")


def lay_out(prefix: Path, tree: Path) -> None:
    package, python = tree / "picket", prefix / "lib/picket/python"
    shutil.copytree(prefix, package, ignore=shutil.ignore_patterns("libsleef.so*"))  # auditwheel adds a renamed one.
    shutil.rmtree(package / "etc")  # The ICD file holds the prefix's full path.
    keep_one_library(package)
    shutil.copytree(python / "picket", package, dirs_exist_ok=True)
    shutil.copy(ROOT / "python/_picket_pyopencl.py", tree)
    (tree / "picket.pth").write_text("import _picket_pyopencl\n")

    metadata = (python / "picket.dist-info/METADATA").read_text()
    version = dict(line.split(": ", 1) for line in metadata.splitlines())["Version"]
    info = tree / f"picket-{version}.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(
        metadata
        + "Summary: Runs and checks GPU kernels, with or without a GPU\nRequires-Python: >=3.10\n"
        + "Requires-Dist: numpy>=1.24\nDescription-Content-Type: text/markdown\n\n"
        + (ROOT / "README.md").read_text()
    )
    (info / "entry_points.txt").write_text((python / "picket.dist-info/entry_points.txt").read_text() + COMMANDS)
    (info / "WHEEL").write_text("Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-linux_x86_64\n")
    shutil.copy(ROOT / "NOTICES.md", info)


if __name__ == "__main__":
    lay_out(*map(Path, sys.argv[1:]))
