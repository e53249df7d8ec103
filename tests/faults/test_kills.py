"""Real signals, between the first write and the seal."""

import os
import random
import signal
from itertools import islice

import pytest

from faults.evidence import write_log

pytestmark = pytest.mark.slow

TRACKERS = ["tensorboard", "file-store", "sqlite", "postgres", "server"]


@pytest.mark.parametrize("tracker", TRACKERS, indirect=True)
def test_kills_and_one_more_import_give_a_clean_import(tracker):
    points, draw = write_log(rows=300, clock=False), random.Random(0)
    for position in (1, 2, 1, 2, 3, 2, 3, 4):
        importer = tracker.start(batch_points=30, stepped=True)
        assert "seal" not in list(islice(importer.writes(), position))
        assert importer.kill(after=10 ** draw.uniform(-4, -1.5)).status == -signal.SIGKILL
    (run,) = tracker.runs()
    assert 0 < run.points.total() < points.total()
    tracker.send()
    tracker.holds(points)


@pytest.mark.parametrize("tracker", ["tensorboard", "sqlite", "server"], indirect=True)
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_and_sigterm_end_cleanly(tracker, number):
    points = write_log()
    importer = tracker.start(batch_points=30, stepped=True)
    assert list(islice(importer.writes(), 4))[-1] == "append"
    assert importer.kill(after=0.005, number=number).status == 128 + number
    assert importer.output.splitlines()[-1:] == [
        "error: interrupted; what was stored stays, and running the command again resumes"
    ]
    assert "Traceback" not in importer.output
    assert "new of 120 points" in tracker.send()
    tracker.holds(points)


@pytest.mark.parametrize("tracker", ["new-sqlite", "new-postgres"], indirect=True)
def test_kills_while_a_database_is_created(tracker):
    from sqlalchemy import Engine, event

    def die_at(table_changes):
        def count(connection, cursor, statement, *_):
            if statement.split()[0] in ("CREATE", "ALTER") and not next(left, None):
                os.kill(os.getpid(), signal.SIGKILL)

        left = iter(range(table_changes, 0, -1))
        return lambda: event.listen(Engine, "after_cursor_execute", count)

    points = write_log()
    for table_changes in (2, 12, 40):
        tracker.send(prepare=die_at(table_changes), status=-signal.SIGKILL)
    tracker.send()
    tracker.holds(points)
