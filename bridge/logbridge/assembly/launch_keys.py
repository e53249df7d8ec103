"""Which launch of which file a run was read from. A rerun with the same seed opens alike."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from logbridge.assembly.history import digest


def launch_key(format: str, opening: str, part: str, clock: str | float | None) -> str:
    began = digest(clock, length=6) if clock else ""
    return f"{digest(format, opening, length=8)}.{digest(part, length=4)}.{began}"


def file_keys(launches: Iterable[str]) -> set[str]:
    return {launch.partition(".")[0] for launch in launches}


def are_the_same_launches(ours: Iterable[str], theirs: Iterable[str]) -> bool | None:
    """Of each file that both have. None if they have none."""
    verdicts: defaultdict[str, bool] = defaultdict(bool)
    for one, other in product(ours, theirs):
        file = one.partition(".")[0]
        if other.startswith(file):
            # A growing log may get its clock late.
            verdicts[file] |= one.startswith(other) or other.startswith(one)
    return all(verdicts.values()) if verdicts else None
