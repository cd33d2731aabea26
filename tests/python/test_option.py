"""`pytest --picket=DEVICE`, without the command."""

import subprocess
import sys
from pathlib import Path

import pytest

CONFTEST = """import ctypes
ctypes.CDLL("libcuda.so.1").picketCudaReason
def pytest_addoption(parser):
    parser.addoption("--own")
"""
TESTS = """import numpy, picket
racy = picket.Kernel("kernel void k(global int *x) { *x = get_global_id(0); }")
def test_race():
    racy.launch(numpy.zeros(1, "i4"), size=4)
def test_other(request):
    assert racy.check(numpy.zeros(1, "i4"), size=4)
    assert request.config.option.own == "1"
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "conftest.py").write_text(CONFTEST)
    (tmp_path / "test_it.py").write_text(TESTS)
    return lambda *words: subprocess.run([*words, "--own=1"], cwd=tmp_path, capture_output=True, text=True)


def test_a_finding_fails_its_test(run, tmp_path):
    program = Path(sys.executable).with_name("pytest")
    result = run(sys.executable, program, "--picket=check", "--picket-options=--format sarif --output 'a b.sarif'")
    assert result.returncode == 1 and "1 failed, 1 passed" in result.stdout and "data race" in result.stdout
    assert "data-race" in (tmp_path / "a b.sarif").read_text()


def test_the_option_may_stand_in_a_file(run, tmp_path):
    (tmp_path / "pytest.ini").write_text("[pytest]\naddopts = --picket cpu\n")
    result = run(sys.executable, "-m", "pytest")
    assert result.returncode == 0 and "2 passed" in result.stdout


def test_a_signal_reaches_the_tests(tmp_path):
    (tmp_path / "test_it.py").write_text("import time\ndef test_slow(): print('begun', flush=True); time.sleep(60)")
    words = [sys.executable, "-m", "pytest", "-s", "--picket=check"]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as tests:
        assert any("begun" in line for line in tests.stdout)
        tests.terminate()
        assert "ended by a signal" in tests.stdout.read()


def test_a_program_that_calls_pytest_runs_once(run):
    result = run(sys.executable, "-c", "import pytest; print('got', pytest.main(['--picket=cpu', '--own=1']))")
    assert result.stdout.count("got") == 1 and "2 passed" in result.stdout and result.stdout.endswith("got 0\n")
