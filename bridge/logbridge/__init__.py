"""Import ML training logs into experiment trackers, exactly once."""

from importlib import import_module
from typing import TYPE_CHECKING

from logbridge._version import __version__

if TYPE_CHECKING:
    from logbridge.api import import_runs, read, undo, verify
    from logbridge.errors import InputError, LogbridgeError, UsageError
    from logbridge.options import Options
    from logbridge.report import Report, Result
    from logbridge.run import Point, Run, Series
    from logbridge.targets import Target

__all__ = [
    "InputError",
    "LogbridgeError",
    "Options",
    "Point",
    "Report",
    "Result",
    "Run",
    "Series",
    "Target",
    "UsageError",
    "__version__",
    "import_runs",
    "read",
    "undo",
    "verify",
]

if not TYPE_CHECKING:

    def __getattr__(name):
        """Load on first use, so that `logbridge --help` pays for none of it."""
        if name in __all__:
            for module in ("errors", "options", "run", "report", "targets", "api"):
                if name in vars(loaded := import_module(f"logbridge.{module}")):
                    return vars(loaded)[name]
        raise AttributeError(f"module 'logbridge' has no attribute {name!r}")
