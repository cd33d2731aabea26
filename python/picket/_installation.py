"""Where the rest of Picket is, and the wheel's commands."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def prefix() -> Path:
    """The folder that holds Picket's `bin`, `lib` and `include`."""
    package = Path(__file__).resolve().parent
    # In a wheel they are inside the package. Elsewhere the package is lib/picket/python/picket.
    return package if (package / "bin").is_dir() else package.parents[3]


def version() -> str:
    metadata = (prefix() / "lib/picket/python/picket.dist-info/METADATA").read_text()
    return metadata.partition("\nVersion: ")[2].split()[0]


def command(name: str = "picket") -> str:
    return str(prefix() / "bin" / name)


def become(name: str) -> NoReturn:
    for number in signal.SIGPIPE, signal.SIGXFSZ:  # Python ignores them, and the command would inherit that.
        signal.signal(number, signal.SIG_DFL)
    os.execv(command(name), [command(name), *sys.argv[1:]])


def become_picket() -> NoReturn:
    become("picket")


def become_nvcc() -> NoReturn:
    become("picket-nvcc")
