"""Digests that tell whether one log's history is a prefix of another's, without its points.

They are stored with every run, so how they are computed must never change.
"""

from __future__ import annotations

import hashlib
import zlib
from array import array
from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from logbridge.assembly.draft import Column

_MAX_WITNESSES = 40
_MAX_MARKS = 48


def digest(*parts: object, length: int = 16) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, memoryview) else str(part).encode("utf-8", "replace")
        hasher.update(b"%d:" % memoryview(data).nbytes)
        hasher.update(data)
    return hasher.hexdigest()[:length]


class Witness(NamedTuple):
    """One series, as far as it went."""

    name: str
    size: int
    digest: str


class Relation(Enum):
    """A log, seen from a stored run."""

    DIFFERENT = auto()
    LEVEL = auto()
    AHEAD = auto()
    PERHAPS_BEHIND = auto()
    """Shorter, and equal as far as digests can tell. Only the points can confirm it."""
    INCOMPARABLE = auto()


class History:
    """A log's settled values and printed steps, by series, before any option applies."""

    def __init__(
        self, columns: Mapping[str, Column], loose_rows: Collection[int], steps_printed: bool
    ) -> None:
        self.size = 0
        self._traces: dict[str, tuple[array[int], array[int]]] = {}
        for name, column in columns.items():
            if loose_rows:
                column = column.take([i for i, r in enumerate(column.rows) if r not in loose_rows])
            self.size += len(column.values)
            bits = memoryview(column.values).cast("B").cast("q")
            # Which repeats count once depends on the steps, so without them none counts.
            trace = (
                (bits, column.steps)
                if steps_printed
                else (array("q", (value for value, _ in groupby(bits))), array("q"))
            )
            if column.values:
                self._traces[digest(name, length=6)] = trace  # type: ignore[assignment]

    def witnesses(self) -> list[Witness]:
        """The most telling series, the best first."""

        def variety(name: str) -> tuple[int, str]:
            values = self._traces[name][0]
            # Steady climbers such as `epoch` are the same in every run of a sweep.
            opening = list(values[:200])
            return -len(set(opening)) * (1 if opening == sorted(opening) else 2), name

        names = sorted(self._traces, key=variety)[:_MAX_WITNESSES]
        return [self._witness(name, len(self._traces[name][0])) for name in names]

    def marks(self, witness: Witness) -> str:
        """Checksums of the witness at several shorter lengths, for judging shorter logs."""
        values = memoryview(self._traces[witness.name][0])
        marks, checksum, done = [], 0, 0
        for size in _mark_sizes(witness.size):
            checksum, done = zlib.crc32(values[done:size], checksum), size
            marks.append(f"{checksum >> 8:06x}")
        return "".join(marks)

    def relation(self, witnesses: Sequence[Witness], marks: str) -> Relation:
        shared = [witness for witness in witnesses if witness.name in self._traces]
        if not shared:
            return Relation.INCOMPARABLE
        sizes = {witness: len(self._traces[witness.name][0]) for witness in shared}
        for witness, size in sizes.items():
            if size >= witness.size and self._witness(witness.name, witness.size) != witness:
                return Relation.DIFFERENT
        best = witnesses[0]
        if best in sizes and sizes[best] < best.size:
            reached = [size for size in _mark_sizes(best.size) if size <= sizes[best]]
            checksum = zlib.crc32(memoryview(self._traces[best.name][0])[: reached[-1]])
            if marks[6 * len(reached) - 6 :][:6] != f"{checksum >> 8:06x}":
                return Relation.DIFFERENT
        if any(size < witness.size for witness, size in sizes.items()):
            return Relation.PERHAPS_BEHIND
        longer = any(size > witness.size for witness, size in sizes.items())
        return Relation.AHEAD if longer else Relation.LEVEL

    def _witness(self, name: str, size: int) -> Witness:
        values, steps = self._traces[name]
        return Witness(
            name, size, digest(memoryview(values)[:size], memoryview(steps)[:size], length=10)
        )


def _mark_sizes(size: int) -> list[int]:
    stride = 1
    while size > stride * _MAX_MARKS:
        stride *= 2
    return [2**power for power in range(stride.bit_length() - 1)] + [
        *range(stride, size + 1, stride)
    ]
