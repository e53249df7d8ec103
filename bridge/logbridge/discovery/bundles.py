"""Which files have to be read together, because they may tell of the same run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from logbridge import registry
from logbridge.locations import Location

# More files than this side by side, with no layout to bind them, are a collection of runs.
_MAX_LOOSE_TWINS = 12


@dataclass(frozen=True)
class Found:
    """A recognised log."""

    location: Location
    format: str
    folder: Location | None = None
    """Its run folder, where the framework's layout gives one."""
    part: str | None = None


@dataclass(frozen=True)
class Bundle:
    """The unit of work: it is read and imported by itself, in any process."""

    logs: tuple[Found, ...]

    def __str__(self) -> str:
        first = self.logs[0]
        return str(first.location if len(self.logs) == 1 else first.folder or first.location.parent)


def bundle(found: Iterable[Found]) -> Iterator[Bundle]:
    logs = list(found)
    folders = {log.folder for log in logs if log.folder}
    owned = {log.folder for log in logs if registry.source(log.format).owns_folder} - {None}
    # An event file's folder is just where it lies, so it gathers nothing from further down.
    roots = {log.folder for log in logs if log.folder and not registry.source(log.format).joins}
    groups: defaultdict[Location, list[Found]] = defaultdict(list)
    for log in logs:
        around = list(_ancestors(log.location))
        if log.part is not None or registry.source(log.format).owns_folder:
            yield Bundle((log,))
        elif owned.isdisjoint(around):
            home = log.folder or log.location.parent
            groups[next((f for f in around[:4] if f in roots), home)].append(log)
    for home, group in groups.items():
        loose = [log for log in group if log.folder is None]
        mixed = home in folders or len({log.format for log in group}) > 1
        if not mixed or len(loose) > _MAX_LOOSE_TWINS:
            yield from (Bundle((log,)) for log in loose)
            group = [log for log in group if log.folder is not None]
        if group:
            yield Bundle(tuple(group))


def _ancestors(location: Location) -> Iterator[Location]:
    while location.parent != location:
        location = location.parent
        yield location
