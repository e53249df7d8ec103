"""The dicts that `Trainer.log` prints."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from logbridge.events import Time
from logbridge.reading.values import as_number, as_step, flatten
from logbridge.scanning.arguments import mapping
from logbridge.scanning.numbers import compiled, number

_DICT = r"\{'(?>[^{}]++|\{(?>[^{}]++|\{[^{}]*+\})*+\})*+\}"
_WRAPPED = r"[\w.]{1,20}\([^\[]*"  # tensor(0.5, device='cuda:0')
_STEP_NAMES = ("step", "global_step", "current_steps", "global_step/max_steps")

Side: TypeAlias = Literal["before", "after"]


class Mark(NamedTuple):
    """One state of a bar."""

    step: int
    total: int
    elapsed: float


@dataclass(slots=True, eq=False)
class Entry:
    """One dict, and what stood around it."""

    values: dict[str, float]
    is_training: bool = False
    is_summary: bool = False
    epoch: float | None = None
    printed_step: int | None = None
    slack: float = 0.0
    """How far rounding may have moved `epoch`."""
    is_version_5: bool = False
    words: tuple[str, ...] = ()
    """The names whose values are not numbers."""
    logged_at: Time | None = None
    """From a logging header."""
    flushed_at: Time | None = None
    """From a container's prefix, which is late if stdout was buffered."""
    glued: bool = False
    """To a bar, which the Trainer would have wiped had the dict come on time."""
    before: Mark | None = None
    after: Mark | None = None

    def is_rounded_as(self, other: "Entry") -> bool:
        """Version 5 prints four digits, and `print(trainer.evaluate())` then prints them all."""
        if self.is_training or self.values == other.values or len(self.values) < 3:
            return False
        return {name: four_digits(value) for name, value in self.values.items()} == other.values

    def drawn(self, side: Side) -> int:
        """The step that the training bar shows on that side of the dict, or 0."""
        mark = self.after if side == "after" and self.after else self.before
        return mark.step if mark else 0


def four_digits(value: float) -> float:
    """As version 5 prints it."""
    return float(f"{value:.4g}")


def split_dicts(text: str) -> Iterator[tuple[str, Entry | None]]:
    """Each of the Trainer's dicts with the text before it, and then the rest of the line."""
    start = 0
    if "{'" in text:
        for found in compiled(_DICT).finditer(text):
            if entry := _entry(found[0]):
                entry.glued = text[start : found.start()].endswith("]")
                yield text[start : found.start()], entry
                start = found.end()
    yield text[start:], None


def _entry(text: str) -> Entry | None:
    if "'epoch': " not in text and "_runtime': " not in text:
        return None
    try:
        printed: Mapping[str, object] = json.loads(text.replace("'", '"'))
    except (ValueError, RecursionError):  # such as `nan`, `None` or a tensor
        printed = mapping(text)
    epoch = printed.get("epoch")
    # The Trainer's epoch is a float once training has begun; a script's settings hold an int.
    if type(epoch) is int and epoch and "learning_rate" not in printed:
        return None
    entry = Entry({})
    for name, value in flatten(printed) if "{" in text[1:] else printed.items():
        if name in _STEP_NAMES and (step := as_step(_number(str(value).split("/")[0]))) is not None:
            entry.printed_step = step
        elif (point := value if type(value) is float else _number(value)) is not None:
            entry.values[name] = point
        elif value is not None:
            entry.words += (name,)
    if len(entry.words) > len(entry.values) or not entry.values:
        return None
    entry.is_training = "loss" in entry.values
    # Evaluating on the training set gives the summary's names, but begins with `train_loss`.
    entry.is_summary = next(iter(entry.values)) == "train_runtime" and not entry.is_training
    if 0 <= entry.values.get("epoch", -1) < 1e9:
        entry.epoch = round(entry.values["epoch"], 15)  # dividing by 1e-320 would overflow
    entry.is_version_5 = isinstance(epoch, str)
    if entry.is_version_5 and entry.epoch:  # it prints four significant digits
        entry.slack = 0.5 * 10.0 ** (math.floor(math.log10(entry.epoch)) - 3)
    elif entry.epoch is not None and round(entry.epoch, 2) == entry.epoch:
        entry.slack = 0.005
    return entry


def _number(value: object) -> float | None:
    if not isinstance(value, str):
        return as_number(value)
    try:
        return float(value)
    except ValueError:
        return number(value) if compiled(_WRAPPED).fullmatch(value) else None
