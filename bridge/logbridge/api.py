"""The library's front door: whatever the command line does is one call here."""

from logbridge.discovery.walk import PathLike, Problem
from logbridge.errors import InputError
from logbridge.loading import load_all
from logbridge.options import Options
from logbridge.run import Run


def read(*paths: PathLike, options: Options | None = None) -> list[Run]:
    """The runs in files, folders or URLs. An input that gives none raises `InputError`."""
    runs = []
    for loaded in load_all(paths, options or Options()):
        if isinstance(loaded, Problem):
            raise InputError(str(loaded))
        runs.append(loaded)
    return runs
