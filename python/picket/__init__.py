"""Runs and checks GPU kernels. docs/python-api.md and docs/python.md are the manual.

PYTEST_DONT_REWRITE
"""

__all__ = ["Finding", "Kernel", "Local", "Location", "PicketError", "Report", "prefix"]

# Every Python under the command imports this package, so it imports nothing before that is needed.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._arguments import Local
    from ._findings import Finding, Location, Report
    from ._installation import prefix
    from ._kernel import Kernel

    __version__: str
else:
    _HOMES = {"Kernel": "._kernel", "Local": "._arguments", "prefix": "._installation"}
    _HOMES.update(dict.fromkeys(["Finding", "Location", "Report"], "._findings"))

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name == "__version__":
            return import_module("._installation", __name__).version()
        if name not in _HOMES:
            raise AttributeError(f"module 'picket' has no attribute '{name}'")
        return getattr(import_module(_HOMES[name], __name__), name)

    def __dir__() -> list[str]:
        return __all__


class PicketError(RuntimeError):
    """Picket cannot do what the program asked for. The message says why."""


def activate() -> None:
    """Makes each client use Picket from the moment that it is imported. The command calls this for its children."""
    from . import _clients

    _clients.watch()
