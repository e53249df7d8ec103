"""Which of a table's columns is the step, the clock, the run and so on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from logbridge.errors import InputError
from logbridge.options import Options
from logbridge_adapters.sources.structured._tables import words
from logbridge_adapters.sources.structured._tables.cells import Mark, decimal_mark
from logbridge_adapters.sources.structured._tables.clashes import names_parts, telling_column
from logbridge_adapters.sources.structured._tables.counters import Counters
from logbridge_adapters.sources.structured._tables.sample import Sample
from logbridge_adapters.sources.structured._tables.times import Timing, find_clock, find_elapsed

_RUN = r"(?:run|experiment|trial)(?:_?(?:name|id|uuid))?|exp_?(?:name|id)"
_VARIANT = (
    r"(?:k_?)?fold(?:_id|_idx)?|seed|(?:model|config|dataset|env|agent|client)(?:_(?:name|id|type))?"
    r"|method|algo(?:rithm)?|arch(?:itecture)?|optimi[sz]er|variant"
)
_SPLIT = r"(?:d|data_?)?(?:split|set)|subset|phase|mode|stage|type|kind|event|prefix|context"
_A_SPLIT = rf"(?i)train|test|{words.VALIDATION}"
_SERIES_NAME = r"(?:metric|series|scalar)(?:_(?:name|key))?|name|key|tag|variable"
_SERIES_VALUE = r"(?:metric_|scalar_)?value"


@dataclass(frozen=True, kw_only=True)
class Known:
    """What a format fixes about its columns. The rest is found as in a home-made table."""

    step: Sequence[str] = ()
    """The first of these that is there."""
    elapsed: str = ""
    pace: str | None = None
    """Seconds per step, from which the run's duration is estimated."""
    bookkeeping: Sequence[str] = ()
    """Columns that are neither metrics nor settings."""
    closing: str | None = None
    """Only the final summary has this column."""
    one_run: bool = False
    """It is a wide table of one run, whose step runs through the epochs."""


@dataclass(frozen=True, kw_only=True)
class Layout:
    known: Known
    decimal: Mark
    step: str | None = None
    """None where rows are simply counted."""
    cycle: str | None = None
    """The epoch, with which the step may start again."""
    clock: Timing | None = None
    elapsed: Timing | None = None
    runs: Sequence[str] = ()
    """Each value is a run."""
    variants: Sequence[str] = ()
    """A new value is a new run if the steps start again with it."""
    split: str | None = None
    part: str | None = None
    """The class, the layer or the like that a row is about."""
    long: tuple[str, str] | None = None
    """The columns that hold each row's series name and its value."""
    ignored: Sequence[str] = ()

    def labels(self) -> list[str]:
        """The columns that say which series a row's values belong to."""
        names = (*self.runs, *self.variants, self.split, self.part, *(self.long or ())[:1])
        return list(filter(None, names))

    def roles(self) -> list[str]:
        """The columns that are not series."""
        timings = [timing for timing in (self.clock, self.elapsed) if timing and not timing.stays]
        times = [name for timing in timings for name in timing.columns]
        names = (self.step, *times, *self.labels(), *(self.long or ())[1:], *self.ignored)
        return list(dict.fromkeys(filter(None, names)))

    def likely_decimal(self) -> Mark:
        """For judging columns. Only a value that is imported has to be certain."""
        return "comma" if self.decimal in ("comma", "both") else "point"

    def counters(self, sample: Sample) -> Counters:
        return Counters(sample, self.labels(), self.likely_decimal())

    def is_plain(self) -> bool:
        return not (self.labels() or self.known.closing or self.known.pace)


def find_layout(sample: Sample, options: Options, known: Known) -> Layout:
    layout = find_step(sample, options, known)
    taken = {*layout.roles(), layout.cycle}
    free = {name: values for name, values in sample.columns.items() if name not in taken}
    if options.time_key:
        name = _asked_for(sample, options.time_key, "--time-key")
        free = {name: sample.columns[name]}
    if clock := find_clock(free, options, layout.decimal):
        free = {name: values for name, values in free.items() if name not in clock.columns}
    told = (options.time_key and next(iter(free), None)) or sample.find(known.elapsed)
    elapsed = None
    if told in free:
        elapsed = find_elapsed({told: free[told]}, layout.decimal, told=True)
    elif not known.pace:
        elapsed = find_elapsed(free, layout.decimal)
    if options.time_key and not (clock or elapsed):
        raise InputError(f"--time-key: {options.time_key!r} holds neither dates nor seconds")
    return replace(layout, clock=clock, elapsed=elapsed)


def find_step(sample: Sample, options: Options, known: Known) -> Layout:
    """All of the layout but its times."""
    cells = (value for values in sample.columns.values() for value in values)
    layout = Layout(known=known, decimal=options.decimal or decimal_mark(cells))
    if not known.one_run:
        layout = _with_labels(layout, sample)
    if options.run_key:
        run = _asked_for(sample, options.run_key, "--run-key")
        split = None if layout.split == run else layout.split
        layout = replace(layout, runs=[run], variants=(), split=split)
    if options.step_key:
        step: str | None = _asked_for(sample, options.step_key, "--step-key")
    else:
        known_step = next(filter(None, map(sample.find, known.step)), None)
        step = known_step or layout.counters(sample).best()
    ignored = [sample.find(name) or name for name in known.bookkeeping]
    layout = replace(layout, step=step, ignored=[*ignored, words.INDEX])
    if not step or known.one_run:
        return layout
    if not words.is_cycle(step):
        layout = replace(layout, cycle=next(filter(words.is_cycle, sample.columns), None))
    place = [*layout.labels(), step, layout.cycle or ""]
    variants = list(layout.variants)
    if not options.run_key and (telling := telling_column(sample, place)):
        if names_parts(telling, sample.columns[telling]):
            layout = replace(layout, part=telling)
        else:
            variants.append(telling)
    return replace(
        layout,
        runs=[name for name in layout.runs if name != step],
        variants=[name for name in variants if name != step],
    )


def _with_labels(layout: Layout, sample: Sample) -> Layout:
    names = [name for name in sample.named(_SERIES_NAME) if not sample.is_numeric(name)]
    names.sort(key=lambda name: words.key(name) == "name")
    values = [name for name in sample.named(_SERIES_VALUE) if sample.is_numeric(name)]
    splits = [
        name
        for name in sample.named(f"{_SPLIT}|dataset")
        if any(re.match(_A_SPLIT, str(value)) for value in sample.columns[name])
    ] or [name for name, cells in sample.columns.items() if _names_splits(name, cells)]
    return replace(
        layout,
        runs=sample.named(_RUN),
        variants=[name for name in sample.named(_VARIANT) if name not in splits],
        split=next(iter(splits), None),
        long=(names[0], values[0]) if names and values else None,
    )


def _names_splits(name: str, cells: Sequence[Any]) -> bool:
    """Whatever it is called, it says `train` in some rows and `val` or `test` in the others."""
    said = {cell.lower() if isinstance(cell, str) else "" for cell in cells}
    others = said - {"train", "training"}
    is_taken = words.is_named(name, f"{_SERIES_NAME}|{_RUN}") or words.is_of_a_sample(name)
    return not is_taken and 0 < len(others) < len(said) and all(map(words.is_evaluation, others))


def _asked_for(sample: Sample, name: str, flag: str) -> str:
    if found := sample.find(name):
        return found
    columns = ", ".join(list(sample.columns)[:20])
    raise InputError(f"{flag}: there is no column {name!r}; its columns are {columns}")
