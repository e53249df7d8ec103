"""A framework whose log is a table or JSON Lines, declared as data."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from logbridge.events import Event, Start
from logbridge.reading.clocks import time_in_name
from logbridge.reading.settings import sibling_params
from logbridge.sources import Confidence, Location, Log, NativeName, Source
from logbridge_adapters.sources.structured._tables.csv import csv_records
from logbridge_adapters.sources.structured._tables.json import json_lines
from logbridge_adapters.sources.structured._tables.layout import Known
from logbridge_adapters.sources.structured._tables.opening import as_json_lines, as_table
from logbridge_adapters.sources.structured._tables.rows import Item, decode_records
from logbridge_adapters.sources.structured._tables.sample import Sample


@dataclass(frozen=True, kw_only=True)
class Framework:
    name: str
    summary: str
    times: str = "nowhere"
    syntax: Literal["csv", "jsonl"]
    file_name: str
    """What the framework calls the log. Under this name, its folder is the run's."""
    columns: Known
    marks: Sequence[str] = ()
    """Besides its step, it has one of these columns."""
    looks_right: Callable[[Sample, Location], bool] | None = None
    """For a format that has no column of its own; it also gets the folder."""
    settings: Sequence[str] = ()
    dated_folder: bool = False
    prepare: Callable[[Iterable[Item]], Iterable[Item]] = iter
    native: Callable[[str, str], NativeName] | None = None

    def source(self) -> Source:
        return Source(
            name=self.name,
            summary=self.summary,
            steps=f"`{self.columns.step[0]}`",
            times=self.times,
            detect=self._detect,
            decode=self._decode,
            folder=self._folder,
            native=self.native,
        )

    def _detect(self, log: Log) -> Confidence:
        sample = as_table(log) if self.syntax == "csv" else as_json_lines(log)
        if not any(map(sample.find, self.columns.step)):
            return Confidence.NONE
        if any(map(sample.find, self.marks)):
            return Confidence.CERTAIN
        likely = self.looks_right and self.looks_right(sample, log.location.parent)
        return Confidence.LIKELY if likely else Confidence.NONE

    def _decode(self, log: Log) -> Iterator[Event]:
        folder = log.location.parent
        if self.dated_folder:
            yield Start(time=time_in_name(folder.name))
        yield from sibling_params(folder, *self.settings)
        records = csv_records if self.syntax == "csv" else json_lines
        yield from decode_records(self.prepare(records(log.lines())), log, self.columns)

    def _folder(self, location: Location) -> Location | None:
        return location.parent if location.name.startswith(self.file_name) else None
