"""A table that holds one series, and is named by its path."""

from collections.abc import Iterator

from logbridge.events import Event, Row
from logbridge.sources import Log
from logbridge_adapters.sources.structured._tables.csv import csv_records
from logbridge_adapters.sources.structured._tables.layout import Known
from logbridge_adapters.sources.structured._tables.rows import decode_records


def decode_series(
    log: Log, name: str, known: Known, *, validation: bool = False
) -> Iterator[Event]:
    for event in decode_records(csv_records(log.lines()), log, known):
        if isinstance(event, Row):
            values = dict(zip([name], event.values.values(), strict=False))
            event = event._replace(values=values, validation=validation)
        yield event
