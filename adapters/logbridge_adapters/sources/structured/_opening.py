"""A log's opening, read as a table or as JSON Lines. Many detectors ask, so it is read once."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import Any

from logbridge.errors import InputError
from logbridge.sources import Line, Log
from logbridge_adapters.sources.structured._csv import csv_records
from logbridge_adapters.sources.structured._json import json_lines
from logbridge_adapters.sources.structured._layout import Sample
from logbridge_adapters.sources.structured._rows import SAMPLE_SIZE, Item, is_settings

_NOTHING = Sample([])


@lru_cache(maxsize=1)
def as_table(log: Log) -> Sample:
    return _sample(csv_records(log.head), log.head)


@lru_cache(maxsize=1)
def as_json_lines(log: Log) -> Sample:
    opening = re.search(r'(?m)^[ \t]*+(?:(\{[ \t]*+")|\{$|\[\s*+[\[{])', log.head_text)
    return _sample(json_lines(log.head), log.head) if opening and opening[1] else _NOTHING


def _sample(items: Iterable[Item], lines: list[Line]) -> Sample:
    try:
        found = [item for item in islice(items, SAMPLE_SIZE) if type(item) is tuple]
        if not found:
            return _NOTHING
        # A few rows in the midst of other text are part of a console log.
        first, last = found[0][1].number, found[-1][1].number
        end = last if len(found) > SAMPLE_SIZE / 2 else lines[-1].number
        if sum(first <= line.number <= end for line in lines) > 2 * len(found) + 20:
            return _NOTHING
        records: list[dict[str, Any]] = [record for record, _ in found]
        return Sample(records[1:] if is_settings(records[:2]) else records)
    except InputError:
        return _NOTHING
