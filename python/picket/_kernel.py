"""Launches and checks one kernel on arrays."""

from __future__ import annotations

import codecs
import contextlib
import operator
import os
import pickle
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from . import PicketError, _arguments, _opencl
from ._findings import Report
from ._installation import command

Language = Literal["cl", "cuda", "ptx", "spirv", "llvm"]
Size = int | Sequence[int]
Options = str | Sequence[str | os.PathLike[str]]

_SUFFIXES: dict[str, Language] = {".cl": "cl", ".ocl": "cl", ".cu": "cuda", ".cuh": "cuda", ".ptx": "ptx"}
_SUFFIXES |= {".spv": "spirv", ".ll": "llvm", ".bc": "llvm"}
# A kernel's arguments belong to the kernel, and a device's errors to the device.
_launching = threading.Lock()
# The other process finds its modules where this one does, and not in the working folder.
_WORKER = f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as worker; worker.serve()"


def _renew_lock() -> None:
    global _launching
    _launching = threading.Lock()


os.register_at_fork(after_in_child=_renew_lock)  # The thread that may hold it is not in the child.


def _words(options: Options) -> list[str]:
    try:
        return shlex.split(options) if isinstance(options, str) else list(map(os.fsdecode, options))
    except (TypeError, ValueError) as error:
        raise PicketError(f"the options are {options!r}, but must be text or a list of words: {error}") from None


def _dimensions(name: str, size: Any) -> list[int]:
    with contextlib.suppress(TypeError):
        numbers = [operator.index(each) for each in (size if np.iterable(size) else [size])]
        if 1 <= len(numbers) <= 3 and all(0 < each < 2**48 for each in numbers):
            return numbers
    raise PicketError(f"{name} is {size!r}, but must be one to three positive integers")


@dataclass(frozen=True)
class _Shape:
    items: list[int]
    group: list[int] | None
    shared: int

    @staticmethod
    def of(size: Size | None, grid: Size | None, block: Size | None, shared: int) -> _Shape:
        if (size is None) == (grid is None) or (grid is not None and block is None):
            raise PicketError("give either size (work-items in all), or grid (groups) and block")
        shared = _arguments.byte_count("shared", shared, least=0)
        outer = _dimensions("size", size) if grid is None else _dimensions("grid", grid)
        if block is None:
            return _Shape(outer, None, shared)
        group = _dimensions("block", block)
        outer += [1] * (len(group) - len(outer))
        group += [1] * (len(outer) - len(group))
        return _Shape(outer if grid is None else list(map(operator.mul, outer, group)), group, shared)


class Kernel:
    """A kernel from text or from a module's bytes. It is built for a device when it first runs there.

    `name` chooses among several kernels. `options` are the compiler's, such as "-DTILE=16".
    """

    def __init__(
        self, code: str | bytes, name: str | None = None, *, language: Language = "cl", options: Options = ()
    ) -> None:
        if language not in get_args(Language):
            raise PicketError(f"the language is {language!r}, but must be one of {', '.join(get_args(Language))}")
        if not isinstance(code, str | bytes):
            raise PicketError(f"the code must be text or bytes, not {type(code).__name__}: see Kernel.from_file")
        if not isinstance(name, str | None):
            raise PicketError(f"the name must be text, not {type(name).__name__}")
        self._code = code.encode(errors="surrogateescape") if isinstance(code, str) else code
        self._name, self._language = name, language
        self._options = _words(options)
        self._built: dict[str | None, _opencl.Function] = {}

    @classmethod
    def from_file(
        cls,
        path: str | os.PathLike[str],
        name: str | None = None,
        *,
        language: Language | None = None,
        options: Options = (),
    ) -> Kernel:
        """The file's suffix tells its language, as for `picket run`. Later changes to the file have no effect."""
        file = Path(path).absolute()
        code, language = file.read_bytes(), language or _SUFFIXES.get(file.suffix.lower())
        if language is None:
            raise PicketError(f"cannot tell the language of '{path}': end its name in {', '.join(_SUFFIXES)}")
        if language in ("cl", "cuda"):  # So messages name the file, and it finds the headers beside it.
            if code.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                raise PicketError(f"'{path}' is in UTF-16: save it as UTF-8")
            literal = re.sub(rb'["\\\n\r]', lambda match: b"\\%03o" % match[0][0], os.fsencode(file))
            code = b'#line 1 "%b"\n%b' % (literal, code.removeprefix(codecs.BOM_UTF8))
            options = [f"-I{file.parent}", *_words(options)]
        return cls(code, name, language=language, options=options)

    def launch(
        self,
        *arguments: object,
        size: Size | None = None,
        grid: Size | None = None,
        block: Size | None = None,
        shared: int = 0,
        device: Literal["cpu", "cuda"] | None = None,
    ) -> None:
        """Runs the kernel on `size` work-items, or on `grid` groups, and waits. Arrays are changed in place.

        `block` is the size of a group, and `shared` that of CUDA's dynamic shared memory in bytes.
        """
        self._run(_arguments.plain(arguments), _Shape.of(size, grid, block, shared), device)

    def check(
        self,
        *arguments: object,
        size: Size | None = None,
        grid: Size | None = None,
        block: Size | None = None,
        shared: int = 0,
        options: Options = (),
    ) -> Report:
        """The same launch under the checker, in another process. `options` are those of `picket check`."""
        parcel, shape = _arguments.Parcel(_arguments.plain(arguments)), _Shape.of(size, grid, block, shared)
        # A subclass may be unknown to the other process.
        kernel = Kernel(self._code, self._name, language=self._language, options=self._options)
        with tempfile.TemporaryDirectory(prefix="picket-") as folder:
            exchange, output = Path(folder, "launch"), Path(folder, "report")
            exchange.write_bytes(pickle.dumps((kernel, parcel, shape), protocol=5))
            complaints = _run_worker(exchange, ["--format=json", f"--output={output}", *_words(options)])
            outcome = pickle.loads(exchange.read_bytes())
            if isinstance(outcome, tuple):
                raise PicketError(f"the check did not finish:\n{complaints.rstrip()}")
            report = Report.from_json(output.read_bytes())
        if not isinstance(outcome, PicketError):
            parcel.take_results(outcome)
        elif all(finding.is_warning or finding.kind == "refused-launch" for finding in report):
            raise outcome  # No fault of the kernel says why the launch failed.
        return report

    def __repr__(self) -> str:
        return f"<picket.Kernel {f'{self._name!r} ' if self._name else ''}in {self._language}>"

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_built": {}}

    def _run(self, values: Sequence[object], shape: _Shape, device: str | None) -> None:
        with _launching:
            if device not in self._built:
                options = {"cl": ["-cl-std=CL3.0"], "cuda": ["-x", "cuda"]}.get(self._language, []) + self._options
                self._built[device] = _opencl.Function(
                    _opencl.device(device), self._code, language=self._language, name=self._name, options=options
                )
            function = self._built[device]
            with _arguments.bound(function, values):
                function.set_shared(shape.shared)
                function.run(shape.items, shape.group)


def _run_worker(exchange: Path, options: list[str]) -> str:
    """Prints what the kernel does, and returns what went to the standard error."""
    folders = [*filter(None, sys.path), Path(np.__file__).parents[1], Path(__file__).parents[1]]
    words = [command(), "check", *options, "--", sys.executable, "-c", _WORKER, str(exchange), *map(str, folders)]
    # These findings are the caller's to judge, so they must not fail a test under `pytest --picket=check`.
    environment = {name: value for name, value in os.environ.items() if name != "PICKET_CHECK_TRANSCRIPT"}
    pipe = subprocess.PIPE
    with subprocess.Popen(words, env=environment, stdout=pipe, stderr=pipe, text=True, errors="replace") as checker:
        try:
            printed, complaints = checker.communicate()
        except BaseException:
            checker.terminate()  # It passes that on to the worker, which a kill would leave running.
            checker.communicate()
            raise
    print(printed, end="")
    return complaints


def serve() -> None:
    """The other process of `Kernel.check`."""
    for number in signal.SIGINT, signal.SIGTERM:  # Python's handler would wait for the launch.
        signal.signal(number, signal.SIG_DFL)
    exchange = Path(sys.argv[1])
    kernel, outcome, shape = pickle.loads(exchange.read_bytes())
    try:
        kernel._run(outcome.open(), shape, None)
    except PicketError as error:
        outcome = error
    exchange.write_bytes(pickle.dumps(outcome, protocol=5))
