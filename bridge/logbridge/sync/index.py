"""One listing of a tracker, kept on disk, so that unchanged runs cost no query of their own.

It is a snapshot. It can show that there is nothing to do; every write looks at the tracker afresh.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from pathlib import Path

from logbridge.errors import TrackerError
from logbridge.sinks import StoredRun
from logbridge.sync.record import Record


def write_index(path: Path, runs: Iterable[StoredRun]) -> None:
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; CREATE TABLE runs (run);"
            "CREATE TABLE keys (key, run, PRIMARY KEY (key, run)) WITHOUT ROWID"
        )
        for run in runs:
            with suppress(TrackerError):  # a damaged record fails only the log that it belongs to
                keys = set(Record.of(run).keys)
                text = json.dumps(vars(run), default=dict)
                row = database.execute("INSERT INTO runs VALUES (?)", [text]).lastrowid
                database.executemany("INSERT INTO keys VALUES (?, ?)", [(key, row) for key in keys])


def look_up(path: Path, keys: Collection[str]) -> list[StoredRun]:
    marks = ", ".join("?" * len(keys))
    query = f"SELECT run FROM runs WHERE rowid IN (SELECT run FROM keys WHERE key IN ({marks}))"
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
        return [StoredRun(**json.loads(text)) for (text,) in database.execute(query, list(keys))]
