"""Runs for the commands that only read."""

import sys
from collections.abc import Iterator, Sequence

from logbridge.cli.terminal import complain, short_path, warn
from logbridge.discovery.problems import Problem, Unrecognised
from logbridge.loading import load_all
from logbridge.options import Options
from logbridge.run import Run


class Runs:
    """Each input that gives no run is reported as it comes, and makes the exit status 1."""

    def __init__(self, paths: Sequence[str], options: Options) -> None:
        self._paths, self._options = paths, options
        self.problems: list[Problem] = []
        self.unrecognised: dict[str, str] = {}

    def __iter__(self) -> Iterator[Run]:
        for loaded in load_all(self._paths, self._options):
            if isinstance(loaded, Unrecognised):
                self.unrecognised[loaded.source] = loaded.message
            elif isinstance(loaded, Problem) and loaded.skipped:
                warn(f"{short_path(loaded.source)}: {loaded.message}")
            elif isinstance(loaded, Problem):
                self.problems.append(loaded)
                complain(f"{short_path(loaded.source)}: {loaded.message}")
            else:
                yield loaded

    def exit(self) -> None:
        sys.exit(1 if self.problems else 0)
