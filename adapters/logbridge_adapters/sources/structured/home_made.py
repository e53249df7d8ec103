"""CSV, TSV, JSON Lines and JSON that follow no framework's layout."""

import re
from collections.abc import Iterator
from functools import lru_cache

from logbridge.errors import InputError
from logbridge.events import Event, Params
from logbridge.reading.settings import sibling_params
from logbridge.sources import Confidence, Line, Log, Source
from logbridge_adapters.sources.structured._tables.csv import csv_records
from logbridge_adapters.sources.structured._tables.documents import History
from logbridge_adapters.sources.structured._tables.evidence import is_training_log
from logbridge_adapters.sources.structured._tables.json import (
    head_document,
    json_document,
    json_lines,
)
from logbridge_adapters.sources.structured._tables.layout import Known
from logbridge_adapters.sources.structured._tables.opening import as_json_lines, as_table, sums_up
from logbridge_adapters.sources.structured._tables.rows import Item, decode_records
from logbridge_adapters.sources.structured._tables.sample import SAMPLE_SIZE, Sample
from logbridge_adapters.sources.structured._tables.words import counter_rank, is_sure_counter

_THE_FOLDERS_OWN = r"(?i)(?:train(?:ing)?_)?(?:logs?|metrics|history|progress|results|stats)\."
_SETTINGS = [
    f"{stem}.{suffix}"
    for stem in ("config", "args", "params", "hparams")
    for suffix in ("json", "yaml")
]
_HINTS = 'loss|reward|step|epoc|it(?:er|r|")|episode|round|generation|batch|update'
_DOCUMENT_HEAD = 2**20
_NO_LINE = Line("", 0, "\n")


def _generic(sample: Sample, log: Log) -> Confidence:
    if is_training_log(sample, log.options):
        return Confidence.GENERIC
    all_rows = len(sample.records) >= min(SAMPLE_SIZE, len(log.head)) - 2
    counted = len(sample.records) > 1 and any(map(is_sure_counter, sample.columns))
    return Confidence.DATA if all_rows and counted else Confidence.NONE


def _detect_json_lines(log: Log) -> Confidence:
    sample = as_json_lines(log)
    # A script's closing summary can look like a log's first line; only its name tells.
    if len(log.head) == 1 and log.location.name.endswith(".json") and not sample.records[1:]:
        return Confidence.NONE
    return _generic(sample, log)


@lru_cache(maxsize=1)
def _as_document(log: Log) -> tuple[Sample, bool]:
    """Its opening records, and whether they are lists by name as in Keras's `History`."""
    try:
        text = log.head_text[:_DOCUMENT_HEAD]
        hinted = '"' in text and (log.options.step_key or re.search(_HINTS, text.lower()))
        if hinted and len(as_json_lines(log).records) < 2:
            history = History(head_document(_as_one(text)))
            if not _is_amid_prints(text, len(history.records)):
                return Sample.of_log(history.records), history.is_lists
    except InputError:
        pass
    return Sample([]), False


def _is_amid_prints(text: str, records: int) -> bool:
    """A console log that also dumps some JSON. In JSON, a line with words has quotes."""
    lines = text.split("\n")
    prints = [line for line in lines if '"' not in line and re.search("[a-df-z]", line)]
    return len(prints) >= 2 * records and sums_up(prints, [*{*lines}.difference(prints)], records)


def _as_one(text: str) -> str:
    """Indented objects that were appended to one file, as a list."""
    joined, joins = re.subn(r"(?m)^\},?\n?\{$", "},{", text)
    if not (joins and text.startswith("{")):
        return text
    return f"[{joined}]" if text.endswith("\n}") else f"[{joined}"


def _detect_keras_history(log: Log) -> Confidence:
    sample, is_lists = _as_document(log)
    has_loss = "loss" in sample.columns or "val_loss" in sample.columns
    foreign = any(name.startswith("train") or counter_rank(name) for name in sample.columns)
    return Confidence.LIKELY if is_lists and has_loss and not foreign else Confidence.NONE


def _document_items(log: Log) -> Iterator[Item]:
    document = json_document(_as_one(log.text()))
    history = History(document.value)
    yield Params(history.settings)
    yield from filter(None, [document.damage, *history.notes])
    for record in history.records:
        yield record, _NO_LINE


def _decode(items: Iterator[Item], log: Log) -> Iterator[Event]:
    # `run3.csv` may be one of many in its folder, but `metrics.csv` is the folder's own log.
    if re.match(_THE_FOLDERS_OWN, log.location.name):
        yield from sibling_params(log.location.parent, *_SETTINGS)
    yield from decode_records(items, log, Known())


_STEPS = "a counter found by name and behaviour, or `--step-key`; else each row's position"
_TIMES = "a timestamp or the elapsed time, found by name and behaviour, or `--time-key`"

SOURCES = (
    Source(
        name="csv",
        summary="Any table, wide or long, separated by commas, semicolons, tabs, bars or spaces",
        steps=_STEPS,
        times=_TIMES,
        detect=lambda log: _generic(as_table(log), log),
        decode=lambda log: _decode(csv_records(log.lines()), log),
    ),
    Source(
        name="jsonl",
        summary="Any JSON Lines, wide or long (DeiT, DETR, timm forks and home-made loops)",
        steps=_STEPS,
        times=_TIMES,
        detect=_detect_json_lines,
        decode=lambda log: _decode(json_lines(log.lines()), log),
    ),
    Source(
        name="json",
        summary="Any JSON document with a list of records, lists by name, or records by step",
        steps=_STEPS,
        times=_TIMES,
        detect=lambda log: _generic(_as_document(log)[0], log),
        decode=lambda log: _decode(_document_items(log), log),
    ),
    Source(
        name="keras-history",
        summary="Keras's `History.history`, saved as JSON",
        steps="each value's position, which is the epoch from 0",
        times="nowhere",
        detect=_detect_keras_history,
        decode=lambda log: _decode(_document_items(log), log),
    ),
)
