"""A loop that prints batches within epochs from zero, and validates after each epoch."""

import re
from collections.abc import Mapping

from logbridge.events import Event, Note, Row
from logbridge.scanning.epochs import GlobalSteps
from logbridge.scanning.frame import Decoder
from logbridge_adapters.sources.console._evaluations import Evaluations

STEPS = "epoch * length + i, all from 0; validation stands at its epoch's last batch"

_AVERAGE = r": ++[^\s(]++ ?\( *+([^\s()]++)\)"


class EpochLoop(Decoder):
    is_between_epochs = True

    def __init__(self) -> None:
        self._epochs = GlobalSteps(first_epoch=0)
        self._evaluations = Evaluations()

    def relaunched(self) -> None:
        self._epochs.latest, self.is_between_epochs = None, True

    def trained(self, epoch: int, batch: int, batches: int, values: Mapping[str, float]) -> Row:
        self._evaluations.trained()
        self.is_between_epochs = batch >= batches - 1
        return Row(self._epochs.step(epoch, batch, batches), {**values, "epoch": epoch})

    def validated(self, values: Mapping[str, float], group: str = "") -> Event:
        if (step := self._epochs.validated_at()) is None:
            return Note("an evaluation with no training line before it was left out")
        named = self._evaluations.named({group + name: value for name, value in values.items()})
        return Row(step, named, validation=True)


def averaged(text: str) -> str:
    """`loss: 0.7 (0.9)` as `loss: 0.9`."""
    return re.sub(_AVERAGE, r": \1", text)
