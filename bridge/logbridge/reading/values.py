"""Decoded JSON and YAML to flat names and numbers."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping

from logbridge.errors import InputError
from logbridge.events import Note
from logbridge.limits import MAX_NESTING, TOO_DEEP, check_prefix

_NON_FINITE = {"nan", "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"}
_FLOATS = {float}


def flatten(
    nested: Mapping[str, object], prefix: str = "", depth: int = 0
) -> Iterator[tuple[str, object]]:
    """Each leaf under its path, joined with `/`."""
    if depth > MAX_NESTING:
        raise InputError(f"objects are {TOO_DEEP}")
    check_prefix(prefix)
    for key, value in nested.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}/", depth + 1)
        else:
            yield f"{prefix}{key}", value


def as_number(value: object) -> float | None:
    """A JSON value as a point: a number, or the text that JSON needs for NaN and infinity."""
    if isinstance(value, bool):
        return None
    if isinstance(value, int | float):
        try:
            return float(value)
        except OverflowError:
            return math.inf if value > 0 else -math.inf
    return float(value) if isinstance(value, str) and value.lower() in _NON_FINITE else None


def as_step(value: object) -> int | None:
    """A whole number that every tracker can hold."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if type(value) is int and -(2**63) <= value < 2**63 else None


class Numbers:
    """Picks the points out of records, and keeps count of the fields that were not numbers."""

    def __init__(self) -> None:
        self._left_out: Counter[str] = Counter()

    def of(self, record: Mapping[str, object]) -> Mapping[str, float]:
        if set(map(type, record.values())) <= _FLOATS:
            return record  # type: ignore[return-value]
        numbers: dict[str, float] = {}
        for name, value in flatten(record):
            if (number := as_number(value)) is not None:
                while name in numbers:  # {"a/b": 1, "a": {"b": 2}}
                    name += "_"
                    check_prefix(name)
                numbers[name] = number
            elif value is not None:
                self._left_out[name] += 1
        return numbers

    def notes(self) -> Iterator[Note]:
        if self._left_out:
            names = list(self._left_out)
            listed = ", ".join(names[:8]) + (f" and {len(names) - 8} more" if names[8:] else "")
            yield Note(
                f"values that are not numbers were left out: {listed}", None, self._left_out.total()
            )
