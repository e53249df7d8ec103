"""`mlflow.db`, read with plain SQL: MLflow itself would migrate an older database as it opens it.

Only columns that every schema revision has are relied on.
"""

from __future__ import annotations

import math
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from logbridge.errors import InputError, SkippedError
from logbridge.events import Attachment, Event, Note
from logbridge.locations import LocalPath
from logbridge.sources import Confidence, Location, Log, Source
from logbridge_adapters.sources.trackers._common import attachments_in
from logbridge_adapters.sources.trackers.mlflow._run import (
    OWN_TAGS,
    STEPS,
    TIMES,
    MlflowRun,
    Point,
    from_sql,
)

if TYPE_CHECKING:
    from sqlite3 import Connection

_MAGIC = b"SQLite format 3\0"
_TABLES = {"experiments", "runs", "metrics", "params", "tags"}


def detect(log: Log) -> Confidence:
    if not log.head_bytes.startswith(_MAGIC):
        return Confidence.NONE
    if b"run_uuid" in log.head_bytes and b"artifact_uri" in log.head_bytes:
        return Confidence.SIGNED
    # A table's definition can lie anywhere in the file.
    with suppress(InputError, OSError):
        if isinstance(log.location, LocalPath):
            with _opened(log.location):
                return Confidence.SIGNED
    return Confidence.NONE


def run_ids(log: Log) -> list[str]:
    """The oldest first, which puts a parent before the runs nested in it."""
    with _opened(log.location) as database:
        ids = [
            str(id) for (id,) in database.execute("SELECT run_uuid FROM runs ORDER BY start_time")
        ]
    if not ids:
        raise InputError("this MLflow database holds no runs")
    return ids


def is_own_output(log: Log) -> bool:
    with _opened(log.location) as database:
        query = "SELECT 1 FROM tags WHERE run_uuid = ? AND key IN (?, ?)"
        return database.execute(query, [log.part, *OWN_TAGS]).fetchone() is not None


def decode(log: Log) -> Iterator[Event]:
    with _opened(log.location) as database:
        row = _row(database, "runs", "run_uuid", log.part)
        experiment = _row(database, "experiments", "experiment_id", row.get("experiment_id"))
        if not row or "deleted" in (row.get("lifecycle_stage"), experiment.get("lifecycle_stage")):
            raise SkippedError(f"the run {log.part} was deleted in MLflow")
        notes: list[Note] = []
        run = _run(database, row)
        run.experiment = str(experiment.get("name") or "")
        run.metrics = _metrics(database, run.id, notes)
        run.artifacts = _artifacts(log.location, row, notes if log.options.attach else [])
        above = _row(database, "runs", "run_uuid", run.parent)
        parent = _run(database, above) if above else None
    yield from run.events(parent, log.options)
    yield from notes


@contextmanager
def _opened(location: Location) -> Iterator[Connection]:
    import sqlite3

    try:
        with closing(sqlite3.connect(_address(location), uri=True, timeout=30)) as database:
            database.text_factory = lambda data: data.decode("utf-8", "replace")
            database.execute("BEGIN")  # one snapshot, while others may be writing
            # A view under a table's name could run for ever.
            tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
            if missing := sorted(_TABLES - {name for (name,) in tables}):
                raise InputError(f"it is no MLflow database: it has no table {missing[0]}")
            yield database
    except sqlite3.Error as error:
        raise InputError(f"the database cannot be read ({error})") from error


def _address(location: Location) -> str:
    with location.open() as stream:
        header = stream.read(20)
    if not (isinstance(location, LocalPath) and header.startswith(_MAGIC)):
        copy = Path(_copied(location, location.modified()).name, "mlflow.db")
        return f"{copy.as_uri()}?immutable=1"
    # In WAL mode even a reader creates files beside the database, unless nobody is writing.
    at_rest = header[18:19] == b"\2" and not Path(f"{location.path}-wal").exists()
    return f"{location.path.as_uri()}?{'immutable=1' if at_rest else 'mode=ro'}"


@lru_cache(maxsize=1)
def _copied(location: Location, modified: float) -> TemporaryDirectory[str]:
    """SQLite needs a plain local file. One copy serves all the runs in it."""
    folder = TemporaryDirectory(prefix="logbridge-")
    with Log(location).open() as stream, Path(folder.name, "mlflow.db").open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return folder


def _row(database: Connection, table: str, key: str, value: object) -> dict[str, Any]:
    cursor = database.execute(f"SELECT * FROM {table} WHERE {key} = ?", [value])
    return dict(
        zip((name for name, *_ in cursor.description), cursor.fetchone() or (), strict=False)
    )


def _run(database: Connection, row: dict[str, Any]) -> MlflowRun:
    def texts(table: str) -> dict[str, str]:
        query = f"SELECT key, value FROM {table} WHERE run_uuid = ? ORDER BY key"
        return {str(k): str(v or "") for k, v in database.execute(query, [row["run_uuid"]])}

    return MlflowRun(
        id=str(row["run_uuid"]),
        name=str(row.get("name") or ""),
        status=str(row.get("status")),
        start=row.get("start_time"),
        end=row.get("end_time"),
        params=texts("params"),
        tags=texts("tags"),
    )


def _metrics(database: Connection, id: str, notes: list[Note]) -> dict[str, list[Point]]:
    """In the order that a server gives, so that both make the same run."""
    columns = {name for _, name, *_ in database.execute("PRAGMA table_info(metrics)")}
    step, is_nan = (name if name in columns else "0" for name in ("step", "is_nan"))
    query = f"SELECT key, timestamp, {step}, value, {is_nan} FROM metrics WHERE run_uuid = ?"
    metrics: dict[str, list[Point]] = {}
    for name, time, number, value, nan in database.execute(f"{query} ORDER BY 2, 3, 4", [id]):
        if type(number) is int and isinstance(value, int | float) and isinstance(time, int | float):
            point = time, number, math.nan if nan else from_sql(value)
            metrics.setdefault(str(name), []).append(point)
        else:
            notes.append(Note("a point with no whole step or no value was skipped", warning=True))
    return metrics


def _artifacts(database: Location, row: dict[str, Any], notes: list[Note]) -> Iterator[Attachment]:
    """Beside the database, as a copy keeps them, or else where the run says that they are."""
    id, uri = str(row["run_uuid"]), str(row.get("artifact_uri"))
    own = f"{row.get('experiment_id')}/{id}/artifacts"
    if not own.replace("/", "").isalnum():
        return
    places = [database.parent / f"{root}/{own}" for root in ("mlruns", "mlartifacts")]
    local = uri.startswith(("/", "file:/")) or uri[1:2] == ":"
    # The database is input: it may name no folder but this run's own.
    if local and uri.replace("\\", "/").endswith(f"/{id}/artifacts"):
        places.append(LocalPath.of(unquote(urlsplit(uri).path) if uri[:5] == "file:" else uri))
    if folder := next((place for place in places if place.is_dir()), None):
        yield from attachments_in(folder)
    elif not local:
        notes.append(Note("any artifacts are in a remote store; mlflow+https:// reads them"))


SOURCE = Source(
    name="mlflow-db",
    summary="MLflow's SQLite database, mlflow.db, of any schema revision",
    steps=STEPS,
    times=TIMES,
    detect=detect,
    decode=decode,
    parts=run_ids,
    is_own_output=is_own_output,
)
