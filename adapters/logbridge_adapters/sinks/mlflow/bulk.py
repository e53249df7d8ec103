"""MLflow's two metric tables, written and read without its client, which spends 99% in Python.

The rows are those that `log_batch` would leave; a test holds the two equal.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import TypeAlias

import sqlalchemy
from sqlalchemy import Connection, Engine, event, text

from logbridge.run import Series
from logbridge.sinks import Sample
from logbridge_adapters.sinks.mlflow.store import milliseconds

_Point: TypeAlias = tuple[int, int, float, bool]
"""Step, timestamp, value and is_nan. By the first three, MLflow tells which is the latest."""

_COLUMNS = {
    "key": "VARCHAR(250)",
    "value": "DOUBLE PRECISION",
    "timestamp": "BIGINT",
    "step": "BIGINT",
    "is_nan": "BOOLEAN",
    "run_uuid": "VARCHAR(32)",
}
_PRIMARY_KEYS = {"metrics": set(_COLUMNS), "latest_metrics": {"key", "run_uuid"}}

_INTO = "(run_uuid, key, step, timestamp, value, is_nan)"
_MERGING = "ON CONFLICT (key, timestamp, step, run_uuid, value, is_nan) DO NOTHING"
_SET_LATEST = text(f"""
    INSERT INTO latest_metrics AS old {_INTO} VALUES (:run, :key, :step, :time, :value, :is_nan)
    ON CONFLICT (key, run_uuid) DO UPDATE
    SET step = excluded.step, timestamp = excluded.timestamp,
        value = excluded.value, is_nan = excluded.is_nan
    WHERE (excluded.step, excluded.timestamp, excluded.value) > (old.step, old.timestamp, old.value)
""")
_NAMES = text("SELECT key FROM latest_metrics WHERE run_uuid = :run")
# The client's order. `+ 0` keeps the planner off the primary key, which spans every run.
_HISTORY = text("""
    SELECT step, value, timestamp, is_nan FROM metrics WHERE run_uuid = :run AND key = :key
    ORDER BY timestamp + 0, step, value
""")


class InactiveRunError(Exception):
    def __init__(self, run_id: str) -> None:
        super().__init__(f"The run {run_id} must be in the 'active' state.")  # as MLflow says it


class Tables:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def unknown_shape(self) -> str | None:
        """The name of a table that is not exactly as this module knows it."""
        inspector = sqlalchemy.inspect(self._engine)
        for table, primary_key in _PRIMARY_KEYS.items():
            columns = {
                column["name"]: str(column["type"]).replace("FLOAT", "DOUBLE PRECISION")
                for column in inspector.get_columns(table)
            }
            key = set(inspector.get_pk_constraint(table)["constrained_columns"])
            if (columns, key) != (_COLUMNS, primary_key):
                return table
        return None

    def append(self, run_id: str, samples: Sequence[Sample]) -> None:
        """Series go in name order, as MLflow locks them, so that no two writers deadlock."""
        series = sorted(_by_name(samples).items())
        latest = [
            {"run": run_id, "key": name, "step": step, "time": time, "value": value, "is_nan": nan}
            for name, points in series
            for step, time, value, nan in [max(points, key=itemgetter(0, 1, 2))]
        ]
        with self._engine.begin() as connection:
            if self._hold_run(connection, run_id) != "active":
                raise InactiveRunError(run_id)
            for name, points in series:
                self._insert(connection, run_id, name, points)
            if latest:
                connection.execute(_SET_LATEST, latest)

    def read(self, run_id: str) -> Mapping[str, Series]:
        series: dict[str, Series] = {}
        by_length: dict[int, Series] = {}
        with self._engine.connect() as connection:
            for name in connection.scalars(_NAMES, {"run": run_id}).all():
                rows = connection.execute(_HISTORY, {"run": run_id, "key": name})
                one = Series.of(
                    (step, math.nan if is_nan else value, time / 1000)
                    for step, value, time, is_nan in rows
                )
                # Series that were logged together share their steps and times, to spare memory.
                other = by_length.setdefault(len(one), one)
                together = (one.steps, one.times) == (other.steps, other.times)
                series[name] = replace(other, values=one.values) if together else one
        return series

    def tagged(self, experiment_id: str, tag: str, words: Collection[str]) -> Sequence[str]:
        """The ids of runs whose tag holds any of the words: one query, as filters have no OR."""
        patterns = {f"word{at}": f"%{word}%" for at, word in enumerate(words)}
        holds_any = " OR ".join(f"value LIKE :{name}" for name in patterns) or "1 = 0"
        query = text(f"""
            SELECT run_uuid FROM tags WHERE key = :tag AND ({holds_any}) AND :experiment =
                (SELECT experiment_id FROM runs WHERE runs.run_uuid = tags.run_uuid)
        """)
        with self._engine.connect() as connection:
            given = {"tag": tag, "experiment": int(experiment_id), **patterns}
            return connection.scalars(query, given).all()

    def close(self) -> None:
        self._engine.dispose()

    def _hold_run(self, connection: Connection, run_id: str) -> object:
        """The run's lifecycle stage, which nobody can change until the transaction ends."""
        raise NotImplementedError

    def _insert(self, connection: Connection, run_id: str, name: str, points: list[_Point]) -> None:
        raise NotImplementedError


class SqliteTables(Tables):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        # On Ctrl-C, SQLAlchemy would drop the connection with no rollback, and the lock would stay.
        event.listen(engine, "handle_error", lambda error: setattr(error, "is_disconnect", False))

    def _hold_run(self, connection: Connection, run_id: str) -> object:
        # MLflow's own patience, and room for a whole batch: a spill would lock readers out.
        connection.exec_driver_sql("PRAGMA busy_timeout = 20000")
        connection.exec_driver_sql("PRAGMA cache_size = -32000")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        query = text("SELECT lifecycle_stage FROM runs WHERE run_uuid = :run")
        return connection.scalar(query, {"run": run_id})

    def _insert(self, connection: Connection, run_id: str, name: str, points: list[_Point]) -> None:
        statement = f"INSERT INTO metrics {_INTO} VALUES (?, ?, ?, ?, ?, ?) {_MERGING}"
        connection.exec_driver_sql(statement, [(run_id, name, *point) for point in points])


class PostgresTables(Tables):
    _INSERT = text(f"""
        INSERT INTO metrics {_INTO} SELECT :run, :key, * FROM unnest(
            CAST(:steps AS int8[]), CAST(:times AS int8[]),
            CAST(:values AS float8[]), CAST(:are_nan AS bool[])
        ) {_MERGING}
    """)

    def _hold_run(self, connection: Connection, run_id: str) -> object:
        query = text("SELECT lifecycle_stage FROM runs WHERE run_uuid = :run FOR SHARE")
        return connection.scalar(query, {"run": run_id})

    def _insert(self, connection: Connection, run_id: str, name: str, points: list[_Point]) -> None:
        """Each column as one array literal, which every driver passes on as it is."""
        columns = (f"{{{','.join(map(repr, column))}}}" for column in zip(*points, strict=True))
        arrays = dict(zip(("steps", "times", "values", "are_nan"), columns, strict=True))
        connection.execute(self._INSERT, {"run": run_id, "key": name, **arrays})


TABLES = {"sqlite": SqliteTables, "postgresql": PostgresTables}


def _by_name(samples: Sequence[Sample]) -> dict[str, list[_Point]]:
    series: defaultdict[str, list[_Point]] = defaultdict(list)
    for time, step, values in samples:
        timestamp = milliseconds(time)
        for name, value in values.items():
            if math.isfinite(value):
                series[name].append((step, timestamp, value + 0.0, False))  # SQL has no -0.0
            elif math.isnan(value):
                series[name].append((step, timestamp, 0.0, True))
            else:
                largest = math.copysign(sys.float_info.max, value)
                series[name].append((step, timestamp, largest, False))
    return series
