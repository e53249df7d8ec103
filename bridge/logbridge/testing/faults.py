"""A sink that is interrupted at a chosen write."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from logbridge.sinks import Limits, Sink

_WRITES = ("create", "update", "append", "attach", "seal", "remove")


class Killed(BaseException):
    """Stands for the death of the process: nothing in logbridge may catch it."""


class Interrupted:
    """Moment 0 is just before the first write, 1 just after it, 2 just before the second."""

    def __init__(
        self, sink: Sink, moment: int | None, fault: BaseException, batch_points: int | None
    ) -> None:
        self._sink, self._moment, self._fault = sink, moment, fault
        self._batch_points = batch_points
        self.moments = 0

    @property
    def limits(self) -> Limits:
        limits = self._sink.limits
        return replace(limits, batch_points=self._batch_points or limits.batch_points)

    def __getattr__(self, name: str) -> Any:
        method: Callable[..., object] = getattr(self._sink, name)

        def write(*arguments: object) -> object:
            self._pass_a_moment()
            result = method(*arguments)
            self._pass_a_moment()
            return result

        return write if name in _WRITES else method

    def _pass_a_moment(self) -> None:
        self.moments += 1
        if self.moments - 1 == self._moment:
            raise self._fault
