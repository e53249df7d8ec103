"""A log's opening, read as a table or as JSON Lines. Many detectors ask, so it is read once."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice

from logbridge.errors import InputError
from logbridge.sources import Line, Log
from logbridge_adapters.sources.structured._tables.csv import csv_records
from logbridge_adapters.sources.structured._tables.json import json_lines
from logbridge_adapters.sources.structured._tables.rows import Item
from logbridge_adapters.sources.structured._tables.sample import SAMPLE_SIZE, Sample

_NOTHING = Sample([])
_PRINTED_COUNT = r"(?<!\S)\d+/\d+|(?i:^(?:epoch|step|iter)[:=]\d+$)"
_COUNTED_PRINT = (
    r"(?i)^(?!#)(?:\[(?=\d++, *+\d++\] [a-z])"
    r"|.*?\b(?:epoch|step|iter|iteration|episode|round)[ :=\[]{1,3})(\d++)"
)
_MOST_COLUMNS_OF_A_LONE_RECORD = 2_000


@lru_cache(maxsize=1)
def as_table(log: Log) -> Sample:
    sample = _sample(csv_records(log.head), log.head)
    # `Epoch 1/100` and `epoch=1` are a console log's, however many words follow.
    is_prose = any(re.search(_PRINTED_COUNT, name) for name in sample.columns)
    return _NOTHING if is_prose else sample


@lru_cache(maxsize=1)
def as_json_lines(log: Log) -> Sample:
    opening = re.search(r'(?m)^[ \t]*+(?:(\{[ \t]*+")|\{$|\[\s*+[\[{])', log.head_text)
    if not (opening and opening[1]):
        return _NOTHING
    sample = _sample(json_lines(log.head), log.head)
    # One object is a summary that `json.dump` wrote, or a vocabulary, which has every word.
    lone = len(log.head) == len(sample.records) == 1
    if lone and (not log.head[0].ending or len(sample.columns) > _MOST_COLUMNS_OF_A_LONE_RECORD):
        return _NOTHING
    return sample


def _sample(items: Iterable[Item], lines: list[Line]) -> Sample:
    try:
        found = [item for item in islice(items, SAMPLE_SIZE) if isinstance(item, tuple)]
        if not found:
            return _NOTHING
        # A few rows in the midst of other text are part of a console log.
        first, last = found[0][1].number, found[-1][1].number
        above = [line.text for line in lines if line.number < first]
        if sums_up(above, [line.text for _, line in found], len(found)):
            return _NOTHING
        end = last if len(found) > SAMPLE_SIZE / 2 else lines[-1].number
        if sum(first <= line.number <= end for line in lines) > 2 * len(found) + 20:
            return _NOTHING
        return Sample.of_log([record for record, _ in found])
    except InputError:
        return _NOTHING


def sums_up(prints: Sequence[str], rows: Sequence[str], count: int) -> bool:
    """Whether a console log counts through as many steps as the data, with as many fractions."""
    found = (re.search(_COUNTED_PRINT, text[:200]) for text in prints)
    if len({one[1] for one in found if one}) < max(3, count):
        return False
    printed, listed = (len(re.findall(r"\d\.\d", "\n".join(texts))) for texts in (prints, rows))
    return printed >= listed
