"""A loop that prints batches within epochs from zero, and validates after each epoch."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from logbridge.events import Event, Launch, Note, Row
from logbridge.scanning.epochs import GlobalSteps
from logbridge.scanning.frame import Decoder

STEPS = "epoch * length + i, all from 0; validation stands at its epoch's last batch"

_AVERAGE = r": ++[^\s(]++ ?\( *+([^\s()]++)\)"


class EpochLoop(Decoder):
    def __init__(self) -> None:
        self._epochs = GlobalSteps(first_epoch=0)
        self._evaluations: Counter[str] = Counter()

    def launched(self) -> Iterator[Event]:
        self._epochs.latest = None
        yield Launch()

    def trained(self, epoch: int, batch: int, batches: int, values: Mapping[str, float]) -> Row:
        self._evaluations.clear()
        return Row(self._epochs.step(epoch, batch, batches), {**values, "epoch": epoch})

    def validated(self, values: Mapping[str, float], group: str = "") -> Event:
        """A second evaluation after one epoch (another model or data set) gets its own names."""
        if (step := self._epochs.latest) is None:
            return Note("an evaluation with no training line before it was left out")
        named = {self._unused(group + name): value for name, value in values.items()}
        return Row(step, named, validation=True)

    def _unused(self, name: str) -> str:
        self._evaluations[name] += 1
        return name if (count := self._evaluations[name]) == 1 else f"{name} ({count})"


def averaged(text: str) -> str:
    """`loss: 0.7 (0.9)` as `loss: 0.9`."""
    return re.sub(_AVERAGE, r": \1", text)
