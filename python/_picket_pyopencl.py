"""Names the wheel's driver to PyOpenCL's loader, when a program imports PyOpenCL. Python runs this at its start.

pytest warns of a plug-in's module that was imported before it, unless it says: PYTEST_DONT_REWRITE
"""

import os
import sys


class _Watcher:
    @staticmethod
    def find_spec(fullname: str, path: object = None, target: object = None) -> None:
        # A user who sets one of these has chosen the drivers, and so has `picket exec`.
        if fullname == "pyopencl" and not {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"} & os.environ.keys():
            os.environ["OCL_ICD_FILENAMES"] = os.path.join(os.path.dirname(__file__), "picket/lib/libpicket.so.0")


sys.meta_path.insert(0, _Watcher)
