"""A second evaluation at one step, of another model or data set, gets names of its own."""

from collections import Counter
from collections.abc import Mapping


class Evaluations:
    def __init__(self) -> None:
        self._given: Counter[str] = Counter()
        self._printed: set[str] = set()

    def trained(self) -> None:
        self._given.clear()
        self._printed.clear()

    def is_news(self, printed: str) -> bool:
        """Scripts often test the final model a second time."""
        is_new = printed not in self._printed
        self._printed.add(printed)
        return is_new

    def named(self, values: Mapping[str, float]) -> dict[str, float]:
        self._given.update(values.keys())
        return {
            name if self._given[name] == 1 else f"{name} ({self._given[name]})": value
            for name, value in values.items()
        }
