"""Prints a kernel that calls every overload that Clang's `opencl-c.h` declares for Picket's extensions.

usage: call_every_builtin.py EXTENSIONS_HEADER VERSION PATTERN_OF_DECLARATIONS
"""

import re
import subprocess
import sys
from pathlib import Path

ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)")
PROTOTYPE = re.compile(r"\s*(.*?)(\w+)\s*\((.*)\)\s*", re.DOTALL)
PARAMETER_TYPE = re.compile(r"\s*(.*\*|(?:const |unsigned )*\w+)")
# What Picket lacks, printf, and to save time the conversions at two of the six widths.
LEFT_OUT = re.compile(r"image|sampler|queue_t|clk_event_t|ndrange_t|reserve_id_t|printf|convert_[a-z]+(8|16)")


def prototypes(extensions: Path, version: str, wanted: str) -> list[tuple[str, str, list[str]]]:
    names = re.findall(r'\{"((?:cl_|__opencl_c_)\w+)"', extensions.read_text())
    enabled = ",".join(["-all"] + ["+" + name for name in names])
    command = ["clang", "-target", "spir64", "-x", "cl", "-cl-no-stdinc", f"-cl-std={version}", "-E", "-P"]
    command += ["-Xclang", f"-cl-ext={enabled}", "-include", "opencl-c.h", "-"]
    text = ATTRIBUTE.sub("", re.sub(r"(?m)^#.*", "", subprocess.check_output(command, input="", text=True)))
    found = []
    for declaration in text.split(";"):
        match = PROTOTYPE.fullmatch(declaration)
        if match and re.search(wanted, declaration) and not LEFT_OUT.search(declaration):
            types = [kind[1] for kind in map(PARAMETER_TYPE.match, match[3].split(",")) if kind]
            found.append((match[1].strip(), match[2], [kind for kind in types if kind != "void"]))
    return found


def main() -> None:
    every = prototypes(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
    assert len(every) > 1000, f"only {len(every)} prototypes were understood"
    print("#pragma OPENCL EXTENSION cl_khr_fp16 : enable")
    for number, (result, name, types) in enumerate(every):
        variables = "".join(f"{kind} a{index}; " for index, kind in enumerate(types))
        call = f"{name}({', '.join(f'a{index}' for index in range(len(types)))})"
        print(f"{result} f{number}(void) {{ {variables}return {call}; }}")
    print("kernel void all_builtins() {", *(f"f{number}();" for number in range(len(every))), "}")


main()
