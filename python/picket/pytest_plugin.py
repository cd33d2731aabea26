"""Under `picket check` or `--picket=check`, a finding fails the test that caused it, with the report in its output.

Any pytest that has the wheel or runs under the command loads this, so it must not need a recent one.
"""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import shlex
import tempfile
from collections.abc import Generator
from typing import Any

import pytest

from . import _pytest_restart

_TRANSCRIPT = "PICKET_CHECK_TRANSCRIPT"


class Findings:
    """The checker appends its findings to a file, also in the processes that a test starts."""

    def __init__(self) -> None:
        self.transcript = tempfile.NamedTemporaryFile(prefix="picket-findings-")
        self.outer = os.environ.get(_TRANSCRIPT)
        self.unread = b""
        os.environ[_TRANSCRIPT] = self.transcript.name

    def take(self) -> tuple[str, str]:
        """What fails a test and what does not, since the last call."""
        *lines, self.unread = (self.unread + self.transcript.read()).split(b"\n")
        is_strict = os.environ.get("PICKET_CHECK_STRICT") == "1"
        # A test may launch a faulty kernel many times.
        entries = {entry["text"].partition("\n")[0]: entry for entry in map(json.loads, lines)}.values()
        errors = "".join(entry["text"] for entry in entries if is_strict or not entry["warning"])
        return errors, "".join(entry["text"] for entry in entries if entry["warning"] and not is_strict)

    # The innermost wrapper, so that `xfail` sees the failure.
    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        _finish_launches()
        errors, warnings = self.take()
        has_failed = call.excinfo is not None and not call.excinfo.errisinstance(pytest.skip.Exception)
        if errors and not has_failed:
            failure = pytest.fail.Exception("Picket found a fault in a kernel\n\n" + errors, pytrace=False)
            call.excinfo = type(call).from_call(lambda: _throw(failure), call.when).excinfo
        report = (yield).get_result()
        if rest := (errors if has_failed else "") + warnings:
            report.sections.append((f"Picket's findings in the {call.when}", rest))

    def pytest_collection_finish(self) -> None:
        """What importing the tests has caused is no one test's fault. The command still reports it."""
        _finish_launches()
        self.take()

    def pytest_unconfigure(self) -> None:
        os.environ.pop(_TRANSCRIPT, None)
        if self.outer:
            os.environ[_TRANSCRIPT] = self.outer
        self.transcript.close()


def _finish_launches() -> None:
    """A test need not wait for its own, and one that fails must not spoil the context for the next test."""
    with contextlib.suppress(OSError):  # No CUDA client is in the process.
        ctypes.CDLL("libcuda.so.1", os.RTLD_NOLOAD).picketCudaRecover()


def _throw(failure: BaseException) -> None:
    raise failure


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("picket", "GPU kernels on Picket")
    group.addoption("--picket", choices=["check", "cpu", "cuda"], help="run the tests' kernels on this device")
    group.addoption("--picket-options", default="", metavar="TEXT", help="options for `picket check`")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    """A conftest.py may already need a GPU, so the process that only starts another reads none."""
    known = early_config.known_args_namespace
    if _pytest_restart.is_needed(known.picket):
        known.noconftest = True
        args[:] = [f"--picket={known.picket}", f"--picket-options={known.picket_options}"]


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if not _pytest_restart.is_needed(config.option.picket):
        return None
    if capture := config.pluginmanager.getplugin("capturemanager"):
        capture.stop_global_capturing()
    try:
        options = shlex.split(config.option.picket_options)
    except ValueError as error:
        raise pytest.UsageError(f"--picket-options: {error}") from None
    return _pytest_restart.run(config.option.picket, options, config.invocation_params.args)


def pytest_configure(config: pytest.Config) -> None:
    if os.environ.get("PICKET_DEVICE") == "check":
        config.pluginmanager.register(Findings(), "picket-findings")
