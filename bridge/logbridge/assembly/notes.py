"""Add up what was skipped, merged, renamed or estimated."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from logbridge.events import Note
from logbridge.secrets import redact

_MAX_KINDS = 100


class Notes:
    def __init__(self, notes: Iterable[Note] = ()) -> None:
        self._first: dict[str, Note] = {}
        self._counts: dict[str, int] = {}
        for note in notes:
            self.add(note)

    def add(self, note: Note) -> None:
        if note.text not in self._first and len(self._first) >= _MAX_KINDS:
            note = replace(note, text=f"further {'warnings' if note.warning else 'notes'}")
        self._first.setdefault(note.text, note)
        self._counts[note.text] = self._counts.get(note.text, 0) + note.count

    def __iter__(self) -> Iterator[Note]:
        for text, note in self._first.items():
            yield replace(note, text=redact(text), count=self._counts[text])


def listed(names: Iterable[str], most: int = 5) -> str:
    """`a, b, c and 7 more`."""
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")
