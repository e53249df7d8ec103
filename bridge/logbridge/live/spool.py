"""A working copy of a growing log, which decoders can read again and again at little cost."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import IO

from logbridge.locations import Location
from logbridge.reading.encoding import is_binary, sniff_encoding

_BAR = re.compile(
    rb"(?P<label>[^|\n.=]{0,200}?) *\d{1,3}%\|[^|\n]{0,999}\| *\d+(?P<total>/\d+) "
    rb"\[[\d:]+<[\d:]+, *[\d.]+ ?(?:\w+/s|s/\w+)\] *"
)
_FIRST_STATES_KEPT = 3


@dataclass(frozen=True)
class Copied(Location):
    """It stands in the original's place, and reads as the copy."""

    original: Location
    copy: Path | None
    """None for a file that has to be read whole each time."""
    is_growing: bool
    stand_in_address: str | None = None

    def __str__(self) -> str:
        return str(self.original)

    @property
    def growing(self) -> bool:
        return self.is_growing

    @property
    def name(self) -> str:
        return self.original.name

    @property
    def parent(self) -> Location:
        return self.original.parent

    def __truediv__(self, relative: str) -> Location:
        return self.original / relative

    def is_file(self) -> bool:
        return True

    def is_dir(self) -> bool:
        return False

    def iterdir(self) -> Iterator[Location]:
        return iter(())

    def open(self) -> IO[bytes]:
        return self.copy.open("rb") if self.copy else self.original.open()

    def modified(self) -> float:
        gone = self.copy and not self.original.is_file()
        return self.copy.stat().st_mtime if self.copy and gone else self.original.modified()

    def address(self) -> str | None:
        return self.original.address() or self.stand_in_address


class Spool:
    """Settled text, followed by an end that each write may replace."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._settled = 0
        path.write_bytes(b"")

    def write(self, settled: bytes, end: bytes = b"") -> None:
        with self.path.open("r+b") as stream:
            stream.seek(self._settled)
            self._settled += stream.write(settled)
            stream.write(end)
            stream.truncate()


def is_plain_text(opening: bytes) -> bool:
    """Only then do the bytes for "\\n" and "\\r" end lines."""
    return sniff_encoding(opening) == "utf-8" and not is_binary(opening, "utf-8")


def split_at_line_end(text: bytes) -> tuple[bytes, bytes]:
    """Whole lines and drawn-over states, and the half-written rest."""
    cut = max(text.rfind(b"\n"), text.rfind(b"\r")) + 1
    return text[:cut], text[cut:]


def thinned(text: bytes) -> bytes:
    """Without the redraws that show no values, which can be nearly all of a log."""
    kept: list[bytes] = []
    for same_bar, group in groupby(text.split(b"\r"), _bar_of):
        states = list(group)
        many = same_bar and len(states) > _FIRST_STATES_KEPT + 2
        kept += states[:_FIRST_STATES_KEPT] + states[-2:] if many else states
    return b"\r".join(kept)


def _bar_of(state: bytes) -> tuple[bytes, ...] | None:
    found = _BAR.fullmatch(state)
    return found.groups() if found else None
