"""The tests that run Picket's tools under FileCheck: `lit-22 -v build/tests/lit/FOLDER[/FILE]`.

`picket`, `picket-opt` and LLVM's tools (`FileCheck`, `not`, `split-file`, `clang++`...) are on the path.
Folders named `Inputs` hold no tests.
"""

import os
import shlex
import shutil
from pathlib import Path
from typing import Any

import lit.formats

# lit defines these two.
config: Any
lit_config: Any

build = Path(lit_config.params["build"])
here = Path(__file__).parent

config.name = "Picket"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".cl", ".cu", ".cpp", ".ptx", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(here)
config.test_exec_root = str(build / "tests/lit")

llvm = Path(lit_config.params["llvm"])
# conda-forge keeps the tools for tests apart.
path = os.pathsep.join(map(str, [build / "bin", llvm, llvm.parent / "libexec/llvm", os.environ["PATH"]]))
config.environment.update(
    PATH=path,
    OCL_ICD_VENDORS=str(build / "etc/OpenCL/vendors"),
    PICKET_CACHE="off",
    PICKET_DEBUG="verify",
    PICKET_DRAFTS="never",
)
if foreign_host_settings := lit_config.params["foreign_host_settings"]:
    config.environment.update(setting.split("=", 1) for setting in foreign_host_settings.split(";"))
    config.available_features.add("asan")

# lit's own %p and %s would otherwise take the first letter of these names.
config.substitutions += [
    ("%picket-opt", "picket-opt"),
    ("%picket", "picket"),
    ("%python", shlex.quote(lit_config.params["python"])),
    ("%build", shlex.quote(str(build))),
    ("%root", shlex.quote(str(here.parent.parent))),
]

# For REQUIRES and UNSUPPORTED lines.
for program in "ptxas", "clang-15", "llvm-spirv-15", "clinfo", "mpirun", "gcc", "git", "dpkg-shlibdeps":
    if shutil.which(program, path=path):
        config.available_features.add(program)
if Path("/usr/lib/llvm-19/lib/libomptarget.so").exists() and shutil.which("opt-19"):
    config.available_features.add("llvm-offloading")
if shutil.which("x86_64-linux-gnu-accel-nvptx-none-gcc-12"):
    config.available_features.add("gcc-offloading")
if (llvm.parent / "conda-meta").exists():
    config.available_features.add("conda")  # Its compilers see only glibc 2.28, and none of the system's packages.
if Path("/dev/nvidiactl").exists():
    config.available_features.add("gpu")
config.available_features.update({"avx2", "avx512f"} & set(Path("/proc/cpuinfo").read_text().split()))
