"""Errors whose message is meant for the user: it names the place, the cause and the remedy."""


class LogbridgeError(Exception):
    """Anything that logbridge refuses or fails to do."""


class UsageError(LogbridgeError):
    """The options are wrong, whatever the logs hold."""


class InputError(LogbridgeError):
    """A log is missing, unreadable or not understood."""


class SkippedError(InputError):
    """A run is rightly left out, like one that was deleted in its store. That is no failure."""


class ConflictError(LogbridgeError):
    """The log cannot be imported without changing points that the tracker already holds."""


class TrackerError(LogbridgeError):
    """The tracker refused, and would refuse again."""


class TransientError(TrackerError):
    """The tracker failed in a way that may pass. A write may or may not have taken effect."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class TrackerUnavailableError(TrackerError):
    """No run can be stored now (down, or the login is refused), so the whole job stops."""


def missing_extra(feature: str, extra: str) -> LogbridgeError:
    return LogbridgeError(f"{feature} needs an extra: pip install 'logbridge[{extra}]'")
