"""`verify` reads the points themselves, so it notices whatever happened behind the seal."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from tensorboard.compat.proto.event_pb2 import Event

from command_line import logbridge, write_log
from logbridge_adapters._tfrecord import frame, records

ROWS = [{"step": step, "time": 1e9 + step, "values": {"loss": step / 2}} for step in (1, 2, 3)]
# What becomes of the point at step 2, as (name, step, value, time), and what must be said.
TAMPERINGS = {
    "changed": (
        [("loss", 2, 9.0, 1e9 + 2)],
        "loss at step 2 is 9.0 in the tracker, and 1.0 in the log",
    ),
    "removed": ([], "loss at step 2 is 1.0 in the log, and is not in the tracker"),
    "added": ([("loss", 2, 1.0, 1e9 + 2), ("loss", 7, 1.0, 1e9 + 9)], "loss at step 7"),
    "doubled": ([("loss", 2, 1.0, 1e9 + 2), ("loss", 2, 1.0, 1e9 + 9)], "loss at step 2"),
    "new series": (
        [("loss", 2, 1.0, 1e9 + 2), ("acc", 7, 1.0, 1e9)],
        "acc is in the tracker from step 7",
    ),
    "redated": ([("loss", 2, 1.0, 1e9 + 62)], "loss at step 2 is dated +60.0 s"),
}


def tamper_with_tensorboard(points, experiment):
    (path,) = Path("runs").rglob("*tfevents*")
    with path.open("rb") as stream:
        kept = [payload for payload in records(stream) if Event.FromString(payload).step != 2]
    for name, step, value, time in points:
        event = Event(
            step=step, wall_time=time, summary={"value": [{"tag": name, "simple_value": value}]}
        )
        kept.append(event.SerializeToString())
    path.write_bytes(b"".join(map(frame, kept)))


def tamper_with_mlflow(points, database):
    with closing(sqlite3.connect(database)) as connection, connection:
        query = "SELECT run_uuid FROM runs ORDER BY rowid DESC"
        (run,) = connection.execute(query).fetchone()
        connection.execute("DELETE FROM metrics WHERE run_uuid = ? AND step = 2", [run])
        for table in ("metrics", "latest_metrics"):
            connection.executemany(
                f"INSERT OR IGNORE INTO {table} (key, step, value, timestamp, run_uuid, is_nan)"
                " VALUES (?, ?, ?, ? * 1000, ?, 0)",
                [(*point, run) for point in points],
            )


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return tmp_path_factory.mktemp("verify") / "mlflow.db"


@pytest.mark.parametrize("tracker", ["tensorboard", "mlflow"])
@pytest.mark.parametrize("how", TAMPERINGS)
def test_a_tampered_point_is_named_and_can_be_restored(tracker, how, database):
    points, message = TAMPERINGS[how]
    arguments = [write_log("a.jsonl", *ROWS), "--to", tracker]
    if tracker == "mlflow":
        arguments += ["--tracking-uri", f"sqlite:///{database}", "--experiment", how]
    assert logbridge("import", *arguments).exit_code == 0
    assert logbridge("verify", *arguments).exit_code == 0

    (tamper_with_mlflow if tracker == "mlflow" else tamper_with_tensorboard)(points, database)
    result = logbridge("verify", *arguments)
    assert result.exit_code == 1
    assert message in result.stdout

    assert logbridge("import", *arguments, "--replace").exit_code == 0
    assert logbridge("verify", *arguments).exit_code == 0
