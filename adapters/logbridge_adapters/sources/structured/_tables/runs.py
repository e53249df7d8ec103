"""The runs of a table that holds several, told apart by their labels."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from logbridge.events import Event, Params, Start, Switch
from logbridge_adapters.sources.structured._tables.cells import number
from logbridge_adapters.sources.structured._tables.layout import Layout
from logbridge_adapters.sources.structured._tables.numbering import Numbering
from logbridge_adapters.sources.structured._tables.words import is_named


@dataclass
class Progress:
    """How far one run has got. Each split (validation, test) is followed by itself."""

    key: str = ""
    name: str | None = None
    identity: list[str] | None = None
    step: int | None = None
    stated: int | None = None
    """The latest step as the table has it, before epochs are added up."""
    numberings: defaultdict[str, Numbering] = field(default_factory=lambda: defaultdict(Numbering))
    stepped: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The names that have come with a step of their own."""


class Runs:
    """The first run has no key, so that it stays the same run when a second one appears."""

    def __init__(self, layout: Layout, file_name: str) -> None:
        self.current = Progress()
        self.all = [self.current]
        self._layout = layout
        self._stem = file_name.rpartition(".")[0] or file_name
        self._by_labels: dict[tuple[str, ...], Progress] = {}

    def enter(self, cells: Mapping[str, Any], step: int | None) -> Iterator[Event]:
        """Make the row's run the current one. A row with no labels stays in the run before it."""
        layout, before = self._layout, self.current
        labels = {name: cells[name] for name in (*layout.runs, *layout.variants) if name in cells}
        key = tuple(map(str, labels.values()))
        if key in self._by_labels:
            self.current = self._by_labels[key]
            if self.current is not before:
                yield Switch(self.current.key)
        elif key:
            # An id outranks a name, which can be edited; a setting may change within a run.
            deciding = [name for name in layout.runs if is_named(name, ".*id")] or layout.runs
            identity = [str(labels.get(name)) for name in deciding]
            goes_on = step is None or before.stated is None or step > before.stated
            if not (goes_on and identity == before.identity):
                yield from self._open(labels, " ".join(key))
                self.current.identity = identity
            self._by_labels[key] = self.current
        if step is not None:
            self.current.stated = step

    def _open(self, labels: dict[str, Any], key: str) -> Iterator[Event]:
        if self._by_labels:
            yield Start(name=self.current.name)
            self.current = Progress(key)
            self.all.append(self.current)
            yield Switch(key)
        titles = [name for name in self._layout.runs if number(labels.get(name, 0)) is None]
        titles.sort(key=lambda name: is_named(name, ".*id"))
        title = str(labels.pop(titles[0])) if titles else None
        details = [f"{name}={value}" for name, value in labels.items() if name not in titles]
        self.current.name = " ".join([title or self._stem, *details])
        yield Start(name=self.current.name if self.current.key else title)
        yield Params(labels)
