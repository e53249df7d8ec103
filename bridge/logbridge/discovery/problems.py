"""Inputs that give no run."""

import logging
from dataclasses import dataclass

from logbridge.errors import LogbridgeError, SkippedError


@dataclass(frozen=True)
class Problem:
    """An input that gives no run."""

    source: str
    message: str
    skipped: bool = False
    """It was left out on purpose."""

    def __str__(self) -> str:
        return f"{self.source}: {self.message}"

    @classmethod
    def of(cls, source: object, error: Exception) -> "Problem":
        if isinstance(error, LogbridgeError | OSError):
            return cls(str(source), describe(error), isinstance(error, SkippedError))
        logging.getLogger("logbridge").debug("a fault at %s", source, exc_info=error)
        remedy = "give this log alone, with --debug, to see where"
        return cls(str(source), f"a fault in logbridge itself: {error!r}; {remedy}")


@dataclass(frozen=True)
class Unrecognised(Problem):
    """Something in a walked folder that may be a log, and was not read. That is no failure."""

    skipped: bool = True


def describe(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)
