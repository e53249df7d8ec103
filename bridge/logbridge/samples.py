"""Series back to rows, in the order in which they were logged."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, repeat
from operator import itemgetter
from typing import NamedTuple

from logbridge.run import Series


class Sample(NamedTuple):
    """A row as a sink gets it: legal names, and a time in seconds since 1970."""

    time: float
    step: int
    values: Mapping[str, float]


def samples(series: Mapping[str, Series]) -> Iterator[Sample]:
    """Points with the same time and step share a row. Each series keeps its own order."""
    alike: dict[tuple[bytes, bytes], list[str]] = {}
    for name, one in series.items():
        alike.setdefault((one.times.tobytes(), one.steps.tobytes()), []).append(name)
    streams = [_rows(names, [series[name] for name in names]) for names in alike.values()]
    if len(streams) == 1:
        return streams[0]
    return _coalesced(heapq.merge(*streams, key=itemgetter(0, 1)))


def batches(rows: Iterable[Sample], most_points: int) -> Iterator[list[Sample]]:
    """Rows stay whole unless one alone exceeds the limit."""
    batch: list[Sample] = []
    size = 0
    for row in rows:
        width = len(row.values)
        if batch and size + width > most_points:
            yield batch
            batch, size = [], 0
        if width > most_points:
            values = iter(row.values.items())
            while piece := dict(islice(values, most_points)):
                yield [row._replace(values=piece)]
        else:
            batch.append(row)
            size += width
    if batch:
        yield batch


def _rows(names: list[str], series: list[Series]) -> Iterator[Sample]:
    values = map(dict, map(zip, repeat(names), zip(*(one.values for one in series), strict=True)))
    return map(Sample, series[0].times, series[0].steps, values)


def _coalesced(rows: Iterator[Sample]) -> Iterator[Sample]:
    held = next(rows, None)
    if held is None:
        return
    for row in rows:
        if row[:2] == held[:2] and held.values.keys().isdisjoint(row.values):
            held.values.update(row.values)  # type: ignore[attr-defined]  # `_rows` made it
        else:
            yield held
            held = row
    yield held
