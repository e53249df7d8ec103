"""One rising step from a counter that starts again in every epoch."""

from collections.abc import Iterable

from logbridge_adapters.sources.structured._tables.cells import count


class Numbering:
    """It looks only backwards, so a step stays the same when the log grows.

    A counter that runs through the epochs is left as it is.
    """

    def __init__(self) -> None:
        self.restarts = False
        self._offsets: dict[int, int] = {}
        self._latest: dict[tuple[str, ...], int] = {}
        self._offset = self._highest = 0
        self._epoch: object = None
        self._whole = False

    def step(self, counter: int, epoch: object, names: Iterable[str]) -> int:
        # Rows with other names may have a counter of their own, so only like is compared.
        shape = tuple(names)
        if epoch != self._epoch and (number := count(epoch)) is not None:
            if number not in self._offsets:
                self.restarts |= counter < self._latest.get(shape, counter) and self._whole
                self._offsets[number] = self._highest + (counter == 0) if self.restarts else 0
            self._offset, self._whole = self._offsets[number], True
        elif epoch != self._epoch and epoch is not None:
            self._whole = False
        self._epoch, self._latest[shape] = epoch, counter
        self._highest = max(self._highest, self._offset + counter)
        return self._offset + counter
