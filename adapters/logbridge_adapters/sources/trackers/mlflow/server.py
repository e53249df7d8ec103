"""`mlflow+http(s)://HOST/EXPERIMENT`, through MLflow's client and with the user's own login."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any
from urllib.parse import unquote

from logbridge.errors import InputError, SkippedError, TrackerError, UsageError
from logbridge.events import Attachment, Event, Note
from logbridge.locations import Url
from logbridge.sources import Confidence, Log, Source
from logbridge_adapters.sources.trackers.mlflow._run import STEPS, TIMES, MlflowRun, from_sql

_ALL_RUNS = 3  # ViewType.ALL: deleted runs are counted too


def run_ids(log: Log) -> list[str]:
    """The oldest first, which puts a parent before the runs nested in it."""
    server, name = _address(log)
    ids: list[str] = []
    with _client(server) as client:
        experiment = client.get_experiment_by_name(name)
        if experiment is None and not name.isdecimal():
            raise InputError(f"the server has no experiment called {name!r}")
        id = experiment.experiment_id if experiment else client.get_experiment(name).experiment_id
        search = partial(client.search_runs, [id], "", _ALL_RUNS, order_by=["start_time ASC"])
        token = None
        while page := search(page_token=token):
            ids += [run.info.run_id for run in page]
            if not (token := page.token):
                break
    if not ids:
        raise InputError("this experiment holds no runs")
    return ids


def decode(log: Log) -> Iterator[Event]:
    server, _ = _address(log)
    with _client(server) as client:
        found = client.get_run(log.part)
        if found.info.lifecycle_stage == "deleted":
            raise SkippedError(f"the run {log.part} was deleted in MLflow")
        run = _run(found)
        run.experiment = client.get_experiment(found.info.experiment_id).name
        run.metrics = {
            name: sorted(
                ((m.timestamp, m.step, from_sql(m.value)) for m in history),
                key=lambda point: point[:2],
            )
            for name in found.data.metrics
            for history in [client.get_metric_history(run.id, name)]
        }
    parent = None
    try:
        with _client(server) as client:
            parent = _run(client.get_run(run.parent)) if run.parent else None
    except InputError as error:
        yield Note(f"the parent run was not found: {error}", warning=True)
    if not log.options.attach:
        yield Note("any artifacts were left out; --attach carries them")
    else:
        with _client(server) as client:
            paths = list(_artifact_paths(client, run.id))
        run.artifacts = [Attachment(p, partial(_download, server, run.id, p)) for p in paths]
    yield from run.events(parent, log.options)


def _address(log: Log) -> tuple[str, str]:
    """The server's URL, and the experiment's name or id. A `/` in a name is written `%2F`."""
    url = log.location.url if isinstance(log.location, Url) else ""
    server, _, experiment = url.removeprefix("mlflow+").rstrip("/").rpartition("/")
    if not server.partition("://")[2]:
        raise UsageError("an MLflow address is mlflow+https://HOST/EXPERIMENT")
    return server, unquote(experiment)


@contextmanager
def _client(server: str) -> Iterator[Any]:
    from logbridge_adapters._mlflow_client import calling_mlflow

    try:
        with calling_mlflow(server):
            from mlflow import MlflowClient

            yield MlflowClient(server)
    except TrackerError as error:  # here MLflow is the input, and the destination is not at fault
        raise InputError(str(error)) from error


def _run(found: Any) -> MlflowRun:
    return MlflowRun(
        id=found.info.run_id,
        name=found.info.run_name,
        status=found.info.status,
        start=found.info.start_time,
        end=found.info.end_time,
        params=dict(sorted(found.data.params.items())),
        tags=found.data.tags,
    )


def _artifact_paths(client: Any, id: str, folder: str | None = None) -> Iterator[str]:
    for entry in client.list_artifacts(id, folder):
        yield from _artifact_paths(client, id, entry.path) if entry.is_dir else [entry.path]


def _download(server: str, id: str, path: str) -> IO[bytes]:
    """A temporary file, which goes when it is closed."""
    copy = TemporaryFile()  # noqa: SIM115
    with (
        _client(server) as client,
        TemporaryDirectory(prefix="logbridge-") as folder,
        open(client.download_artifacts(id, path, folder), "rb") as downloaded,
    ):
        shutil.copyfileobj(downloaded, copy)
    copy.seek(0)
    return copy


SOURCE = Source(
    name="mlflow-server",
    summary="An experiment on an MLflow server: mlflow+https://HOST/EXPERIMENT",
    steps=STEPS,
    times=TIMES,
    detect=lambda _: Confidence.NONE,
    decode=decode,
    schemes=("mlflow+http", "mlflow+https"),
    parts=run_ids,
)
