"""usage: assemble.py TARGET FILE...  Passes the PTX of each kernel through ptxas."""

import os
import subprocess
import sys
import tempfile

target, *files = sys.argv[1:]
for file in files:
    command = ["picket", "compile", file, "--emit", "ptx", "--target", target, "--options=-cl-std=CL3.0"]
    _, *modules = subprocess.check_output(command, text=True).split(".version")
    assert modules, f"{file} has no kernel"
    for module in modules:
        with tempfile.NamedTemporaryFile("w", suffix=".ptx") as ptx:
            print(".version" + module, file=ptx, flush=True)
            subprocess.run(["ptxas", "-O0", "-arch=sm_90", "-o", os.devnull, ptx.name], check=True)
