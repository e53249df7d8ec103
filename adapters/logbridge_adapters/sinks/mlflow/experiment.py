"""One experiment in one store. Neither is created until a run needs it."""

import os
import re
from contextlib import suppress

import mlflow

from logbridge.errors import TrackerError, TrackerUnavailableError
from logbridge_adapters._mlflow_client import (
    FIRST_CONTACT_SECONDS,
    RefusedError,
    calling_mlflow,
    shown_uri,
)
from logbridge_adapters.sinks.mlflow.store import Store


def open_store(uri: str | None, *, bulk: bool = True) -> Store:
    uri = uri or mlflow.get_tracking_uri()
    scheme = found[1].lower() if (found := re.match(r"([\w-]+)[\w+.-]*:", uri)) else ""
    if not scheme and uri.endswith((".db", ".sqlite")):
        scheme, uri = "sqlite", f"sqlite:///{uri}"
    if scheme in ("sqlite", "postgresql", "mysql", "mssql"):
        from logbridge_adapters.sinks.mlflow.sql_store import SqliteStore, SqlStore

        return (SqliteStore if scheme == "sqlite" else SqlStore)(uri, bulk=bulk)
    if scheme == "file" or (len(scheme) < 2 and uri != "databricks"):
        from logbridge_adapters.sinks.mlflow.file_store import FileStore

        return FileStore(uri)
    return Store(uri)


class Experiment:
    def __init__(self, store: Store, name: str | None) -> None:
        self._store = store
        name = name or os.environ.get("MLFLOW_EXPERIMENT_NAME")
        self._given_id = None if name else os.environ.get("MLFLOW_EXPERIMENT_ID")
        self.name = name or self._given_id or "Default"
        self.id: str | None = None
        self._stored_name: str | None = None
        self._contacted = False

    def known_name(self) -> str:
        """Where a variable gave only its id, the store has to be asked."""
        if self._given_id:
            with suppress(TrackerError):  # the first run will say what is wrong
                self.look_up()
        return self._stored_name or self.name

    def look_up(self) -> str | None:
        if self.id is not None:
            return self.id
        store = self._store
        try:
            with calling_mlflow(store.uri, None if self._contacted else FIRST_CONTACT_SECONDS):
                if not store.exists():
                    return None
                found = (
                    store.client.get_experiment(self._given_id)
                    if self._given_id
                    else store.client.get_experiment_by_name(self.name)
                )
        except RefusedError as error:
            raise TrackerUnavailableError(str(error)) from error
        self._contacted = True
        if found and found.lifecycle_stage != "active":
            raise TrackerUnavailableError(
                f"the experiment {found.name!r} at {shown_uri(store.uri)} is deleted, and keeps "
                "its name; restore it, or choose another with --experiment"
            )
        self._stored_name = found.name if found else None
        self.id = found.experiment_id if found else None
        return self.id

    def ensure(self) -> str:
        with calling_mlflow(self._store.uri):
            if not self._store.exists():
                self._store.initialise()
        refusal = None
        if self.look_up() is None:
            try:
                with calling_mlflow(self._store.uri):
                    self._store.create_experiment(self.name)
            except RefusedError as error:  # perhaps only because another importer was first
                refusal = error
        if (id := self.look_up()) is None:
            raise TrackerUnavailableError(
                f"the experiment {self.name!r} was not created: {refusal}"
            )
        return id
