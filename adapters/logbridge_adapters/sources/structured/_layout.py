"""Which of a table's columns is the step, the clock, the run and so on."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

from logbridge.errors import InputError
from logbridge.options import Decimal, Options
from logbridge.reading.values import flatten
from logbridge_adapters.sources.structured import _words as words
from logbridge_adapters.sources.structured._cells import count, decimal_mark, is_missing, number
from logbridge_adapters.sources.structured._times import Columns, Timing, find_clock, find_elapsed

Record: TypeAlias = Mapping[str, Any]

_RUN = r"(?:run|experiment|exp|trial)(?:_?(?:name|id|uuid))?"
_VARIANT = (
    r"(?:k_?)?fold(?:_id|_idx)?|seed|(?:model|config|dataset|env|agent|client)(?:_(?:name|id|type))?"
    r"|method|algo(?:rithm)?|arch(?:itecture)?|optimi[sz]er|variant"
)
_SPLIT = r"(?:data_?)?(?:split|set)|subset|phase|mode|stage|type|kind|event|prefix|dataset|context"
SPLIT_VALUE = r"(?i)(?:(train(?:ing)?)|(val|valid|validation|eval|evaluation|dev)|test(?:ing)?)"
_NAME = r"(?:metric|series|scalar)(?:_(?:name|key))?|name|key|tag|variable"
_VALUE = r"(?:metric_|scalar_)?value|val|y"


@dataclass(frozen=True, kw_only=True)
class Known:
    """What a format fixes about its columns. The rest is found as in a home-made table."""

    step: Sequence[str] = ()
    """The first of these that is there."""
    elapsed: str | None = None
    pace: str | None = None
    """Seconds per step, from which the run's duration is estimated."""
    bookkeeping: Sequence[str] = ()
    """Columns that are neither metrics nor settings."""
    closing: str | None = None
    """Only the final summary has this column."""
    one_run: bool = False


@dataclass(frozen=True, kw_only=True)
class Layout:
    step: str | None = None
    """None where rows are simply counted."""
    cycle: str | None = None
    """The epoch, in which the step may start again."""
    clock: Timing | None = None
    elapsed: Timing | None = None
    runs: Sequence[str] = ()
    """Each value is a run."""
    variants: Sequence[str] = ()
    """A new value is a new run if the steps start again with it."""
    split: str | None = None
    long: tuple[str, str] | None = None
    """The columns that hold each row's series name and its value."""
    ignored: Sequence[str] = ()
    decimal: Decimal | None = None
    known: Known = Known()

    def roles(self) -> list[str]:
        """The columns that are not series."""
        timings = [timing for timing in (self.clock, self.elapsed) if timing and not timing.stays]
        times = [name for timing in timings for name in timing.columns]
        names = [self.step, *times, *self.runs, *self.variants, self.split, *(self.long or ())]
        return [name for name in (*names, *self.ignored) if name]


class Motion(NamedTuple):
    """How a column moves from one row to the next of the same series."""

    rises: int
    stays: int
    falls: int

    @property
    def counts(self) -> bool:
        return self.rises > 1.5 * self.falls


class Sample:
    """A table's opening records, flattened, with no missing values."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.records = [
            {name: value for name, value in flatten(record) if not is_missing(value)}
            for record in records
        ]
        self.columns: dict[str, list[Any]] = {}
        for record in self.records:
            for name, value in record.items():
                self.columns.setdefault(name, []).append(value)

    def named(self, form: str) -> list[str]:
        return [name for name in self.columns if words.is_named(name, form)]

    def find(self, name: str) -> str | None:
        alike = (column for column in self.columns if words.key(column) == words.key(name))
        return name if name in self.columns else next(alike, None)

    def is_numeric(self, name: str) -> bool:
        values = self.columns[name][:20]
        return 2 * sum(number(value) is not None for value in values) >= len(values)

    def motion(self, name: str, layout: Layout) -> Motion:
        labels = [*layout.runs, *layout.variants, layout.split, layout.long and layout.long[0]]
        cycles = [column for column in self.columns if words.is_cycle(column) and column != name]
        latest: dict[object, tuple[int, list[Any]]] = {}
        moves: Counter[tuple[int, bool]] = Counter()
        for record in self.records:
            if (now := count(record.get(name), layout.decimal or "point")) is not None:
                series = (*(str(record.get(label)) for label in labels if label), *record)
                cycle = [record.get(column) for column in cycles]
                if series in latest:
                    before, cycle_before = latest[series]
                    moves[(now > before) - (now < before), cycle == cycle_before] += 1
                latest[series] = now, cycle
        # A counter that rises within each epoch may start again with the next.
        falls = moves[-1, True] + (0 if moves[1, True] else moves[-1, False])
        return Motion(moves[1, True] + moves[1, False], moves[0, True] + moves[0, False], falls)


def find_layout(sample: Sample, options: Options, known: Known) -> Layout:
    layout = find_step(sample, options, known)
    taken = {*layout.roles(), layout.cycle}
    free: Columns = {name: v for name, v in sample.columns.items() if name not in taken}
    if options.time_key:
        name = _asked_for(sample, options.time_key, "--time-key")
        free = {name: sample.columns[name]}
    clock = find_clock(free, options, layout.decimal)
    free = {name: v for name, v in free.items() if not clock or name not in clock.columns}
    if not options.time_key and (name := sample.find(known.elapsed or "") or "") in free:
        free = {name: free[name]}
    told = bool(options.time_key) or (known.elapsed is not None and len(free) == 1 and name in free)
    elapsed = None if known.pace and not told else find_elapsed(free, layout.decimal, told=told)
    if options.time_key and not (clock or elapsed):
        raise InputError(f"--time-key: {options.time_key!r} holds neither dates nor seconds")
    return replace(layout, clock=clock, elapsed=elapsed)


def find_step(sample: Sample, options: Options, known: Known) -> Layout:
    """All of the layout but its times."""
    cells = (value for values in sample.columns.values() for value in values[:200])
    layout = _labels(sample, options, known)
    layout = replace(layout, decimal=options.decimal or decimal_mark(cells))
    if options.step_key:
        step: str | None = _asked_for(sample, options.step_key, "--step-key")
    else:
        step = next(filter(None, map(sample.find, known.step)), None) or _counter(sample, layout)
    cycles = (name for name in sample.columns if words.is_cycle(name) and name != step)
    ignored = [*filter(None, map(sample.find, known.bookkeeping)), *known.bookkeeping, words.INDEX]
    layout = replace(
        layout,
        step=step,
        cycle=next(cycles, None)
        if step and not words.is_cycle(step) and not known.one_run
        else None,
        ignored=[name for name in dict.fromkeys(ignored) if name != step],
    )
    if step and not (known.one_run or options.run_key):
        return replace(layout, variants=[*layout.variants, *_unnamed_variants(sample, layout)])
    return layout


def _labels(sample: Sample, options: Options, known: Known) -> Layout:
    asked = [_asked_for(sample, options.run_key, "--run-key")] if options.run_key else []
    if known.one_run:
        return Layout(runs=asked, known=known)
    names = [name for name in sample.named(_NAME) if not sample.is_numeric(name)]
    values = [name for name in sample.named(_VALUE) if sample.is_numeric(name)]
    names.sort(key=lambda name: words.key(name) == "name")
    splits = (
        name
        for name in sample.named(_SPLIT)
        if name not in asked and any(re.match(SPLIT_VALUE, str(v)) for v in sample.columns[name])
    )
    split = next(splits, None)
    variants = [name for name in sample.named(_VARIANT) if name != split]
    return Layout(
        runs=asked or sample.named(_RUN),
        variants=[] if asked else variants,
        split=split,
        long=(names[0], values[0]) if names and values else None,
        known=known,
    )


def _counter(sample: Sample, layout: Layout) -> str | None:
    ranks = {name: words.counter_rank(name) for name in sample.columns}
    named = sorted((rank, name) for name, rank in ranks.items() if rank is not None)
    whole = [name for _, name in named if _is_whole(sample.columns[name], layout)]
    whole = [name for name in whole if not words.is_result(name)]
    counting = (name for name in whole if sample.motion(name, layout).counts)
    plain = (name for name in whole if words.is_sure_counter(name) or words.is_cycle(name))
    index = words.INDEX in sample.columns and _is_whole(sample.columns[words.INDEX], layout)
    return next(counting, None) or next(plain, None) or (words.INDEX if index else None)


def _is_whole(values: Sequence[Any], layout: Layout) -> bool:
    """Whole numbers, but for a line such as `Average`."""
    decimal = layout.decimal or "point"
    others = [value for value in values if count(value, decimal) is None]
    finite = (n for value in others if (n := number(value, decimal)) is not None and n == n)
    return 2 * len(others) <= len(values) and next(finite, None) is None


def _unnamed_variants(sample: Sample, layout: Layout) -> list[str]:
    """A column of text that tells apart the rows of one series at one step."""
    roles = layout.roles()
    texts = [n for n in sample.columns if n not in roles and isinstance(sample.columns[n][0], str)]
    labels = [name for name in (*roles, layout.cycle) if not layout.long or name != layout.long[1]]
    labels = [name for name in labels if name != words.INDEX]
    alike: defaultdict[object, list[Record]] = defaultdict(list)
    for record in sample.records:
        alike[*(str(record.get(name or "")) for name in labels), *record].append(record)
    clashes = [records for records in alike.values() if len(records) > 1]
    for name in texts if len(clashes) > 1 else ():
        repeats = 2 * len(set(map(str, sample.columns[name]))) <= len(sample.columns[name])
        tells = all(len({str(r.get(name)) for r in group}) == len(group) for group in clashes)
        dated = any(":" in str(value) for value in sample.columns[name][:1])
        if (
            repeats
            and tells
            and not (dated or sample.is_numeric(name) or words.is_of_a_sample(name))
        ):
            return [name]
    return []


def _asked_for(sample: Sample, name: str, flag: str) -> str:
    if found := sample.find(name):
        return found
    columns = ", ".join(list(sample.columns)[:20])
    raise InputError(f"{flag}: there is no column {name!r}; its columns are {columns}")
