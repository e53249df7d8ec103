"""The one place that tries again. Sinks turn their clients' own retries off."""

import logging
import random
import time
from collections.abc import Callable
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception_type

from logbridge.errors import TrackerError, TrackerUnavailableError, TransientError
from logbridge.secrets import redact

_T = TypeVar("_T")
_log = logging.getLogger("logbridge")

_FIRST_CONTACT_SECONDS = 4.0
_FIRST_WAIT_SECONDS = 0.1
_LONGEST_WAIT_SECONDS = 15.0


class Patience:
    """How long one tracker may keep failing. The clock starts again whenever work gets done."""

    def __init__(self, retry_for: float) -> None:
        self._retry_for = retry_for
        self._ever_answered = False
        self._answered = False
        self._failures = 0
        self._began = self._failing_since = 0.0

    def answered(self) -> None:
        self._ever_answered = self._answered = True

    def progressed(self) -> None:
        self._failures = 0

    def call(self, attempt: Callable[[], _T]) -> _T:
        self.progressed()
        retrying = Retrying(
            retry=retry_if_exception_type(TransientError),
            before=self._begin,
            wait=self._wait,
            stop=self._is_spent,
            before_sleep=self._announce,
            reraise=True,
        )
        try:
            return retrying(attempt)
        except TransientError as error:
            waited = time.monotonic() - self._failing_since
            kind = TrackerError if self._answered else TrackerUnavailableError
            reason = f"gave up after {waited:.0f} s"
            if error.retry_after:
                reason = f"it asks for a pause of {error.retry_after:.0f} s, beyond --retry-for"
            raise kind(f"{error}; {reason}") from error

    def _begin(self, state: RetryCallState) -> None:
        self._answered = False
        self._began = time.monotonic()

    def _wait(self, state: RetryCallState) -> float:
        if not self._failures:
            self._failing_since = time.monotonic() if self._ever_answered else self._began
        self._failures += 1
        asked = _error(state).retry_after
        self._ever_answered |= asked is not None  # it is there, only busy
        ceiling = min(_LONGEST_WAIT_SECONDS, _FIRST_WAIT_SECONDS * 2 ** min(self._failures, 20))
        # The last attempt comes as the time runs out, unless the tracker asked for a longer rest.
        backoff = min(random.uniform(ceiling / 2, ceiling), self._seconds_left())
        return max(backoff, (asked or 0) * random.uniform(1, 1.1))

    def _is_spent(self, state: RetryCallState) -> bool:
        return self._seconds_left() <= (_error(state).retry_after or 0)

    def _seconds_left(self) -> float:
        budget = self._retry_for
        if not self._ever_answered:
            budget = min(budget, _FIRST_CONTACT_SECONDS)
        return self._failing_since + budget - time.monotonic()

    def _announce(self, state: RetryCallState) -> None:
        _log.warning("%s; trying again in %.1f s", redact(str(_error(state))), state.upcoming_sleep)


def _error(state: RetryCallState) -> TransientError:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, TransientError)
    return error
