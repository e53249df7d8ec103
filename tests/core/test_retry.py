"""The retry policy, on a clock that the test winds."""

import pytest

from logbridge.errors import TrackerError, TrackerUnavailableError, TransientError
from logbridge.sync.retry import Patience


@pytest.fixture
def pauses(monkeypatch):
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    monkeypatch.setattr("time.monotonic", lambda: sum(pauses))
    return pauses


def fail(patience, error, *, answers=True):
    def attempt():
        if answers:
            patience.answered()
        raise error

    with pytest.raises(TrackerError) as raised:
        patience.call(attempt)
    return raised.value


@pytest.mark.parametrize("asked", [None, 0])
def test_pauses_grow_and_end_with_retry_for(pauses, asked):
    assert "gave up after 60 s" in str(fail(Patience(60), TransientError("busy", asked)))
    assert sum(pauses) == pytest.approx(60)
    assert pauses[:6] == sorted(pauses[:6])
    assert pauses[0] < 1 < pauses[5] < max(pauses) <= 15


def test_two_importers_do_not_pause_alike(pauses):
    fail(Patience(60), TransientError("busy"))
    second = len(pauses)
    fail(Patience(60), TransientError("busy"))
    assert pauses[:3] != pauses[second : second + 3]


def test_a_tracker_that_never_answered_gets_only_seconds(pauses):
    error = fail(Patience(3600), TransientError("down"), answers=False)
    assert isinstance(error, TrackerUnavailableError)
    assert sum(pauses) == pytest.approx(4)


def test_a_busy_tracker_is_waited_for_from_the_start(pauses):
    fail(Patience(100), TransientError("busy", 30), answers=False)
    assert len(pauses) == 3
    assert min(pauses) >= 30


def test_progress_starts_the_clock_again(pauses):
    patience = Patience(1)

    def attempt():
        patience.answered()
        patience.progressed()
        if sum(pauses) < 10:
            raise TransientError("now and then")
        return "done"

    assert patience.call(attempt) == "done"


@pytest.mark.parametrize(
    ("seconds", "error"), [(60, TrackerError("no")), (0, TransientError("no"))]
)
def test_no_retry_for_a_refusal_or_without_time(pauses, seconds, error):
    fail(Patience(seconds), error)
    assert pauses == []
