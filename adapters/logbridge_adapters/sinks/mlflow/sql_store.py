"""A database that MLflow's client opens directly.

MLflow migrates an older database as it opens it, after which its own MLflow cannot. And a kill
while it creates a new one leaves that unopenable. Neither may happen here.
"""

import hashlib
import logging
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import sqlalchemy
from mlflow.entities import Run
from mlflow.store.db.utils import _get_latest_schema_revision
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore
from mlflow.version import VERSION

from logbridge.errors import TrackerError, TrackerUnavailableError, UsageError
from logbridge.locks import machine_lock
from logbridge.run import Series
from logbridge.sinks import Sample
from logbridge_adapters._atomic import scratch_folder
from logbridge_adapters._mlflow_client import FIRST_CONTACT_SECONDS, shown_uri
from logbridge_adapters.sinks.mlflow.bulk import TABLES, Tables
from logbridge_adapters.sinks.mlflow.store import Store, ui_command

_log = logging.getLogger("logbridge")
_FEW_RUNS = 8


class SqlStore(Store):
    """A database server."""

    limits = replace(Store.limits, batch_points=50_000)
    lanes = 1

    def __init__(self, uri: str, *, bulk: bool) -> None:
        super().__init__(uri)
        self._bulk, self._checked = bulk, False

    def exists(self) -> bool:
        if not self._checked:
            revision = self._revision()
            if revision is not None and revision != _get_latest_schema_revision():
                raise TrackerUnavailableError(
                    f"{shown_uri(self.uri)} has the schema {revision or 'of an early MLflow'}, not "
                    f"that of MLflow {VERSION}, and logbridge never migrates a database. Serve it "
                    "with its own `mlflow server` and import into that URL, or install the MLflow "
                    "that made it, or back it up and run `mlflow db upgrade`"
                )
            self._checked = revision is not None
        return self._checked

    def initialise(self) -> None:
        with machine_lock(self.uri, ["schema"]):
            if not self.exists():
                self._build()

    def search(self, experiment_id: str, tag: str, words: Collection[str] | None) -> Iterator[Run]:
        if self._tables and words is not None:
            ids = self._tables.tagged(experiment_id, tag, words)
            if len(ids) <= _FEW_RUNS:  # more load faster by the page
                return map(self.get_run, ids)
        return super().search(experiment_id, tag, words)

    def append(self, run_id: str, samples: Sequence[Sample]) -> None:
        append = self._tables.append if self._tables else super().append
        append(run_id, samples)

    def read(self, run_id: str) -> Mapping[str, Series]:
        return self._tables.read(run_id) if self._tables else super().read(run_id)

    def close(self) -> None:
        if tables := vars(self).pop("_tables", None):
            tables.close()

    def viewer(self, experiment_id: str | None) -> str:
        return ui_command(shown_uri(self.uri))

    def attach(self, run_id: str, folder: str) -> None:
        if self.client.get_run(run_id).info.artifact_uri.startswith("mlflow-artifacts:"):
            raise TrackerError(
                "an MLflow server made this experiment, and only it can store the experiment's "
                "files; give that server's URL as --tracking-uri, or leave out --attach"
            )
        super().attach(run_id, folder)

    @cached_property
    def _tables(self) -> Tables | None:
        """The bulk path, where it is safe. Only a store that exists may be asked."""
        if not self._bulk:
            return None
        engine = self._engine(sqlalchemy.QueuePool)
        reason = f"there is no bulk path for {engine.name}"
        if engine.name in TABLES:
            tables = TABLES[engine.name](engine)
            if not (table := tables.unknown_shape()):
                return tables
            reason = f"the table `{table}` is not in the shape that logbridge knows"
        engine.dispose()
        _log.warning("%s, so points go through MLflow's client, which is slower", reason)
        return None

    def _build(self) -> None:
        with self._engine().connect() as connection:
            if connection.dialect.name == "postgresql":  # keeps other machines out, until closed
                connection.exec_driver_sql("SELECT pg_advisory_lock(hashtext('logbridge'))")
            self.client.get_experiment_by_name("Default")

    def _engine(self, pool: type[sqlalchemy.Pool] = sqlalchemy.NullPool) -> sqlalchemy.Engine:
        patient = self.uri.startswith(("postgresql", "mysql")) and "pg8000" not in self.uri
        arguments = {"connect_timeout": FIRST_CONTACT_SECONDS} if patient else {}
        return sqlalchemy.create_engine(self.uri, poolclass=pool, connect_args=arguments)

    def _revision(self) -> str | None:
        """None for a database that MLflow has not finished setting up, and so holds nothing."""
        with self._engine().connect() as connection:
            tables = sqlalchemy.inspect(connection).get_table_names()

            def first(table: str, column: str) -> object:
                query = sqlalchemy.text(f"SELECT {column} FROM {table}")
                return connection.scalar(query) if table in tables else None

            revision = first("alembic_version", "version_num")
            if revision is None and first("experiments", "name") is None:
                return None
            return str(revision or "")


class SqliteStore(SqlStore):
    def __init__(self, uri: str, *, bulk: bool) -> None:
        url = sqlalchemy.make_url(uri)
        if url.database in (None, "", ":memory:"):
            raise UsageError("name the database's file, as in sqlite:///mlflow.db")
        self.path = Path(str(url.database)).expanduser().absolute()
        # MLflow keeps one store for each URI, which must not depend on the working directory.
        super().__init__(f"sqlite:///{self.path}" + uri[len(uri.partition("?")[0]) :], bulk=bulk)

    def local_paths(self) -> list[str]:
        return [str(self.path)]

    def lock(self, experiment: str, keys: Collection[str]) -> AbstractContextManager[object]:
        """SQLite takes one writer at a time, and fails those that wait too long."""
        return machine_lock(self.uri, ["one writer"])

    def create_experiment(self, name: str) -> None:
        """Left to itself, MLflow puts artifacts under the working directory."""
        folder = f"experiment-{hashlib.sha256(name.encode()).hexdigest()[:12]}"
        self.client.create_experiment(name, str(self.path.parent / "mlruns" / folder))

    def viewer(self, experiment_id: str | None) -> str:
        bare = self.path == Path("mlflow.db").absolute() and not any(
            Path().glob("mlruns/*/meta.yaml")
        )
        return ui_command(None if bare else self.uri)

    def _revision(self) -> str | None:
        try:
            return super()._revision() if self.path.exists() else None
        except sqlalchemy.exc.OperationalError:
            raise
        except sqlalchemy.exc.DatabaseError as error:
            raise TrackerUnavailableError(f"{self.path} cannot be opened: {error.orig}") from error

    def _build(self) -> None:
        """Build it under another name, so that it appears complete or not at all."""
        if self.path.exists() and self.path.stat().st_size:  # someone's own tables: add ours
            return super()._build()
        with scratch_folder(self.path) as scratch:
            draft = scratch / self.path.name
            SqlAlchemyStore(f"sqlite:///{draft}", str(self.path.parent / "mlruns")).engine.dispose()
            with suppress(OSError):  # a link never overwrites, but not every disk has links
                os.link(draft, self.path)
            if not (self.path.exists() and self.path.stat().st_size):
                draft.replace(self.path)
        return None
