"""`pytest --picket=DEVICE`. Picket must be in a process from its start, so the tests run in a new one."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ._installation import command

_MARK = "PICKET_PYTEST"


def is_needed(device: str | None) -> bool:
    """Not in that process, nor in the workers and the inner runs of pytest that it starts."""
    is_checked = device == "check" and os.environ.get("PICKET_DEVICE") == "check" and "LD_AUDIT" in os.environ
    return device is not None and os.environ.get(_MARK) != device and not is_checked


def run(device: str, options: Sequence[str], arguments: Sequence[str]) -> int:
    """Replaces this process, unless pytest is only a part of its program."""
    picket = [command(), *(["check"] if device == "check" else ["exec", f"--device={device}"]), *options, "--"]
    environment = os.environ | {_MARK: device}
    program = Path(sys.argv[0])
    is_pytest = program.name in ("pytest", "py.test") or program.parts[-2:] == ("pytest", "__main__.py")
    if is_pytest and sys.argv[1:] == list(arguments):
        # Signals then reach the tests, and a wrapper such as `coverage run -m pytest` ends only once.
        sys.stdout.flush()
        os.execve(picket[0], [*picket, sys.executable, *sys.orig_argv[1:]], environment)
    with subprocess.Popen([*picket, sys.executable, "-m", "pytest", *arguments], env=environment) as child:
        while True:
            try:
                status = child.wait()
                return status if status >= 0 else 128 - status
            except KeyboardInterrupt:  # The terminal has told the child too, and its report is still to come.
                signal.signal(signal.SIGINT, signal.SIG_IGN)
