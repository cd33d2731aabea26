"""Prints the lines of `picket devices --verbose` about the Python that runs this file."""

import os
import sys


def describe() -> None:
    from importlib import metadata

    from picket._clients import CLIENTS

    for client in CLIENTS:
        try:
            version = metadata.version(client.package)
            print(" " * 9, f"{client.name} {version}: {client.verdict(version)}")
        except metadata.PackageNotFoundError:
            print(" " * 9, f"{client.name} is not installed")
    try:
        version = metadata.version("pyopencl")
    except metadata.PackageNotFoundError:
        print(" " * 9, "PyOpenCL is not installed")
    else:
        way = "finds Picket by itself" if "_picket_pyopencl" in sys.modules else "sees the drivers above"
        chosen = " and ".join(sorted({"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"} & os.environ.keys()))
        print(" " * 9, f"PyOpenCL {version}: {f'follows {chosen}' if chosen else way}")


if __name__ == "__main__":
    sys.path[0] = os.path.dirname(sys.path[0])
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("          its plug-ins need Python 3.10 or later")
    describe()
