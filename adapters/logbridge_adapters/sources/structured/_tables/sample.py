"""A table's opening records, by which its format and its layout are judged."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

from logbridge.limits import check_series
from logbridge.reading.values import flatten
from logbridge_adapters.sources.structured._tables import words
from logbridge_adapters.sources.structured._tables.cells import is_missing, number

Record: TypeAlias = Mapping[str, Any]

SAMPLE_SIZE = 300


class Sample:
    """Flattened, and with no missing values."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.records = list(map(_flat, records))
        self.columns: dict[str, list[Any]] = {}
        for record in self.records:
            for name, value in record.items():
                self.columns.setdefault(name, []).append(value)

    @classmethod
    def of_log(cls, records: Sequence[Record]) -> "Sample":
        return cls(records[opens_with_settings(records) : SAMPLE_SIZE])

    def named(self, form: str) -> list[str]:
        return [name for name in self.columns if words.is_named(name, form)]

    def find(self, name: str) -> str | None:
        """The column of this name, whatever its letter case and punctuation."""
        return name if name in self.columns else self._by_key.get(words.key(name))

    def is_numeric(self, name: str) -> bool:
        values = self.columns[name][:20]
        return 2 * sum(number(value) is not None for value in values) >= len(values)

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {words.key(name): name for name in reversed(self.columns) if words.key(name)}


def _flat(record: Record) -> dict[str, Any]:
    check_series(len(record))  # before each name is judged, which is slow
    if {int, float}.issuperset(map(type, record.values())):
        return dict(record)
    return {name: value for name, value in flatten(record) if not is_missing(value)}


def opens_with_settings(records: Sequence[Record]) -> bool:
    """Whether the first record is a configuration, in which `epoch` would be no step."""
    if len(records) < 2:
        return False
    first, second = records[:2]
    measured = any(words.is_result(name) and number(first[name]) is not None for name in first)
    own = first.keys() - second.keys()
    return not measured and any(map(words.is_setting, own)) and not second.keys() <= first.keys()
