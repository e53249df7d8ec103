"""Line formats as data. Built-in formats and users' own take the same form:

    [[format]]
    name = "my-trainer"
    lines = ['iter {step}: loss {loss}']
    validation = ['eval: {pairs}']
    samples = [{ line = 'iter 20: loss 1.5', step = 20, values = { loss = 1.5 } }]

`Declaration` lists the keys, and `patterns` explains the patterns.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from logbridge.errors import UsageError
from logbridge.events import Event, Launch, Note, Row
from logbridge.reading.clocks import parse_duration
from logbridge.scanning.dates import Clocks
from logbridge.scanning.epochs import GlobalSteps
from logbridge.scanning.frame import FINISHED, Decoder, scan
from logbridge.scanning.labels import Labels
from logbridge.scanning.numbers import compiled, labelled, number
from logbridge.scanning.patterns import COUNTERS, Engine, LinePattern
from logbridge.sources import Confidence, Line, Log, Source

_NOT_SERIES = {*COUNTERS, "pairs", "timestamp", "elapsed"}
# It can pass for a logging header, and our formats' steps never start again.
_WITHIN_AN_EPOCH = r"(?i)\bepoch\W{0,3}\d++(?:/\d++)?\W{1,4}(?:iter|step)\b"
_TEXTS = ("name", "summary", "steps", "times")
_PATTERNS = ("lines", "validation", "signs", "launch", "finished")


@dataclass(frozen=True, kw_only=True)
class Declaration:
    name: str
    summary: str = "a declared line format"
    steps: str = "the counter in the pattern"
    times: str = "the line's clock, if it has one"
    lines: Sequence[LinePattern] = ()
    """Lines with values. The first pattern that matches reads the line."""
    validation: Sequence[LinePattern] = ()
    """Tried before `lines`. Names that those use too get `val/`."""
    signs: Sequence[LinePattern] = ()
    """A log is in this format if a line matches one of these; by default, one of `lines`."""
    launch: Sequence[LinePattern] = ()
    """What the program prints when it starts."""
    finished: Sequence[LinePattern] = ()
    never_negative: Sequence[str] = ()
    """Series in which a negative value is a placeholder."""
    once_per_step: bool = False
    """Every process prints these lines, so only the first value at a step counts."""
    samples: Sequence[Mapping[str, Any]] = ()
    """Lines in log order, each with the `values` and `step` that it must give."""

    def source(self, *, is_users: bool = False) -> Source:
        confidence = Confidence.CERTAIN if is_users else Confidence.LIKELY
        return Source(
            name=self.name,
            summary=self.summary,
            steps=self.steps if _fields(self) & {"step", "epoch"} else "the order of the lines",
            times=self.times,
            detect=lambda log: (
                confidence if self.recognises(log, is_users=is_users) else Confidence.NONE
            ),
            decode=lambda log: scan(log, DeclaredDecoder(self, is_users=is_users)),
        )

    def recognises(self, log: Log, *, is_users: bool) -> bool:
        signs = (sign for sign in self.signs or self.lines if sign.keyword in log.head_text)
        signed = (one.text for sign in signs for one in log.head if sign.read(one.text) is not None)
        return any(is_users or not compiled(_WITHIN_AN_EPOCH).search(text) for text in signed)


def declare(table: Mapping[str, Any], engine: Engine = re.compile) -> Declaration:
    """One `[[format]]` table. Its patterns are not compiled yet; `check` does that."""
    known = [field.name for field in fields(Declaration)]
    where = f"format {table.get('name', '')!r}"
    for key, value in table.items():
        if key not in known:
            raise UsageError(f"{where} has an unknown key {key!r}; the keys are {', '.join(known)}")
        if expected := _misfit(key, value):
            raise UsageError(f"{where}: {key} must be {expected}")
    if not table.get("name") or not table.get("lines"):
        raise UsageError(f"{where} needs a name, and at least one pattern in lines")
    patterns = {key: [LinePattern(p, engine) for p in table.get(key, ())] for key in _PATTERNS}
    return Declaration(**{**table, **patterns})


def check(declaration: Declaration) -> None:
    """Raise `UsageError` unless the patterns make sense and read each sample as it says."""
    where = f"format {declaration.name!r}"
    for key in _PATTERNS:
        for pattern in getattr(declaration, key):
            pattern.searcher  # noqa: B018 (compiling is the test)
    named = _fields(declaration)
    if "batch" in named and not (named >= {"epoch", "batches"} or "step" in named):
        raise UsageError(f"{where} has no counter: batch needs fields named epoch and batches too")
    if not named - _NOT_SERIES - {"epoch"} and "pairs" not in named:
        raise UsageError(f"{where} has no values: add a field such as {{loss}}, or {{pairs}}")
    decoder = DeclaredDecoder(declaration)
    for sample in declaration.samples:
        line, values = sample.get("line"), sample.get("values", {})
        if not isinstance(line, str) or not isinstance(values, dict):
            raise UsageError(f"{where}: a sample needs a line, and a table of values")
        rows = [event for event in decoder.read(Line(line, 1, "\n")) if isinstance(event, Row)]
        step, read = (rows[-1].step, rows[-1].values) if rows else (None, {})
        if _comparable(read) != _comparable(values) or sample.get("step", step) != step:
            gives = f"gives {read} at step {step}" if rows else "gives no values"
            wanted = f"{values} at step {sample.get('step', step)}"
            raise UsageError(f"{where}: the sample {line!r} {gives}, not {wanted}")


class DeclaredDecoder(Decoder):
    def __init__(self, declaration: Declaration, *, is_users: bool = False) -> None:
        self.clocks = Clocks()
        self._is_users = is_users
        self.once_per_step = declaration.once_per_step
        self._format = declaration
        self._patterns = [
            *((pattern, True) for pattern in declaration.validation),
            *((pattern, False) for pattern in declaration.lines),
        ]
        self._counts_epochs = not _fields(declaration) & {"step", "batch"}
        self._counts_lines = not _fields(declaration) & {"step", "epoch"}
        self._epochs: GlobalSteps | None = None
        self._epoch: int | None = None
        self._step: int | None = None
        self._early: list[Row] = []
        """Rows from before the launch's first step."""

    def read(self, line: Line) -> Iterator[Event]:
        for pattern, is_validation in self._patterns:
            if (found := pattern.read(line.text)) is not None:
                yield from self._rows(found, is_validation, line.number)
                return
        if any(pattern.read(line.text) is not None for pattern in self._format.launch):
            self._step, self._early = None, []
            yield Launch()
        elif any(pattern.read(line.text) is not None for pattern in self._format.finished):
            yield FINISHED

    def should_have_read(self, found: Labels) -> bool:
        return not self._is_users

    def _rows(self, found: Mapping[str, str], is_validation: bool, at: int) -> Iterator[Event]:
        numbers = {name: number(text) for name, text in found.items() if name not in _NOT_SERIES}
        values = {name: value for name, value in numbers.items() if value is not None}
        if len(values) < len(numbers):
            yield Note("a field that is not a number was left out", at, warning=True)
        values |= labelled(found.get("pairs", ""))
        for name in self._format.never_negative:
            if values.get(name, 0) < 0:
                del values[name]
                yield Note(f"a negative {name} is a placeholder, and was left out", at)
        step = self._step_of(found, is_validation)
        if self._counts_epochs:
            values.pop("epoch", None)
        time = self.clocks.parse(found["timestamp"]) if "timestamp" in found else None
        row = Row(step or 0, values, time, _seconds(found.get("elapsed")), is_validation)
        if step is None:
            self._early.append(row)
            return
        if self._early and step <= 1:
            yield from self._early
        elif self._early:
            yield Note("values before the first step were left out", at, len(self._early))
        self._step, self._early = step, []
        yield row
        if step == _whole(found.get("last_step")):
            yield FINISHED

    def _step_of(self, found: Mapping[str, str], is_validation: bool) -> int | None:
        step, epoch, batch, batches = (
            _whole(found.get(name)) for name in ("step", "epoch", "batch", "batches")
        )
        self._epoch = self._epoch if epoch is None else epoch
        if step is not None:
            return step
        if self._counts_lines and not is_validation:
            return (self._step or 0) + 1
        if self._counts_epochs and epoch is not None:
            return epoch
        if self._epoch is None or batch is None or batches is None or is_validation:
            return self._step
        self._epochs = self._epochs or GlobalSteps(first_epoch=min(self._epoch, 1))
        return self._epochs.step(self._epoch, batch, batches)


def _misfit(key: str, value: object) -> str | None:
    """What the value should have been, if it is not."""
    if key in _TEXTS:
        return None if isinstance(value, str) else "a string"
    if key == "once_per_step":
        return None if isinstance(value, bool) else "true or false"
    kind, words = (dict, "tables") if key == "samples" else (str, "strings")
    fits = isinstance(value, list | tuple) and all(isinstance(item, kind) for item in value)
    return None if fits else f"a list of {words}"


def _fields(declaration: Declaration) -> set[str]:
    return {name for p in (*declaration.lines, *declaration.validation) for name in p.fields}


def _whole(text: str | None) -> int | None:
    value = number(text) if text else None
    return int(value) if value is not None and value.is_integer() else None


def _seconds(text: str | None) -> float | None:
    return None if text is None else parse_duration(text) or number(text)


def _comparable(values: Mapping[str, object]) -> dict[str, str]:
    """As text, so that NaN equals NaN."""
    return {k: repr(float(v) if isinstance(v, int) else v) for k, v in values.items()}
