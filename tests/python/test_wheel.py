"""The module that the wheel has every Python import at its start."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

HOOK = Path(__file__).parents[2] / "python/_picket_pyopencl.py"


def test_pytest_does_not_warn_of_it(tmp_path):
    shutil.copy(HOOK, tmp_path)
    info = tmp_path / "hooked-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: hooked\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[pytest11]\npicket = picket.pytest_plugin\n")
    (info / "RECORD").write_text(f"{HOOK.name},,\n")
    (tmp_path / "test_it.py").write_text("def test_it(): assert True")
    program = f"import {HOOK.stem}, pytest; raise SystemExit(pytest.main(['-Werror']))"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_pyopencl_gets_picket_unless_the_user_has_chosen(monkeypatch):
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    monkeypatch.setattr(os, "environ", {})
    find_spec = runpy.run_path(str(HOOK))["_Watcher"].find_spec
    find_spec("numpy", None, target=None)
    assert not os.environ
    find_spec("pyopencl", None)
    assert os.environ.pop("OCL_ICD_FILENAMES") == f"{HOOK.parent}/picket/lib/libpicket.so.0"
    os.environ["OCL_ICD_VENDORS"] = "mine"
    find_spec("pyopencl", None)
    assert "OCL_ICD_FILENAMES" not in os.environ
