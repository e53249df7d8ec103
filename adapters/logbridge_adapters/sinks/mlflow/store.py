"""The few operations that the sink needs of any MLflow store, through MLflow's own client."""

import re
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial
from importlib.util import find_spec
from shlex import quote

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run, RunTag, ViewType

from logbridge.locks import machine_lock
from logbridge.run import Series
from logbridge.sinks import Limits, Sample
from logbridge_adapters._mlflow_client import shown_uri
from logbridge_adapters.sinks.mlflow.lanes import send_in_lanes

RECORD_TAG, KEYS_TAG, REMOVED_TAG = "logbridge.record", "logbridge.keys", "logbridge.removed"
GROUP_TAG, PARENT_TAG = "logbridge.group", "mlflow.parentRunId"

_PAGE_RUNS = 500


def milliseconds(time: float) -> int:
    return max(1, round(time * 1000))  # the client reads 0 as "now"


class Store:
    """A server, or whatever else a plug-in of MLflow's serves."""

    limits = Limits(
        batch_points=32_000,
        illegal_characters=r"[^\w./ -]" if sys.platform == "win32" else r"[^\w./ :-]",
        name_length=250,
        names_are_paths=True,
        param_length=6_000,
        tag_length=5_000,
        infinity=sys.float_info.max,
    )

    lanes = 4
    """How many requests go at once: `mlflow server` has four workers by default."""

    def __init__(self, uri: str) -> None:
        self.uri = uri

    @cached_property
    def client(self) -> MlflowClient:
        return MlflowClient(self.uri)

    def local_paths(self) -> list[str]:
        return []

    def exists(self) -> bool:
        """Whether `client` can be used without creating anything."""
        return True

    def initialise(self) -> None:
        """Bring a store that does not exist into being."""

    def lock(self, experiment: str, keys: Collection[str]) -> AbstractContextManager[object]:
        return machine_lock(f"{self.uri} {experiment}", keys)

    def create_experiment(self, name: str) -> None:
        self.client.create_experiment(name)

    def search(self, experiment_id: str, tag: str, words: Collection[str] | None) -> Iterator[Run]:
        """Runs whose tag holds any of the words, which are hexadecimal. Filters have no OR."""
        for word in [""] if words is None else words:
            query, token = f"tags.`{tag}` LIKE '%{word}%'", None
            while True:
                page = self.client.search_runs(
                    [experiment_id], query, ViewType.ALL, _PAGE_RUNS, page_token=token
                )
                yield from page
                if not (token := page.token):
                    break

    def create_run(
        self, experiment_id: str, name: str, start: float, tags: Mapping[str, str]
    ) -> Run:
        return self.client.create_run(experiment_id, milliseconds(start), dict(tags), name)

    def get_run(self, run_id: str) -> Run:
        return self.client.get_run(run_id)

    def set_tags(self, run_id: str, tags: Mapping[str, str]) -> None:
        self.client.log_batch(run_id, tags=[RunTag(key, text) for key, text in tags.items()])

    def set_params(self, run_id: str, params: Mapping[str, str]) -> None:
        self.client.log_batch(run_id, params=[Param(name, text) for name, text in params.items()])

    def reopen(self, run_id: str, name: str | None) -> None:
        self.client.update_run(run_id, "RUNNING", name)

    def terminate(self, run_id: str, status: str, end: float) -> None:
        self.client.set_terminated(run_id, status, milliseconds(end))

    def append(self, run_id: str, samples: Sequence[Sample]) -> None:
        metrics = [
            Metric(name, value, milliseconds(time), step)
            for time, step, values in samples
            for name, value in values.items()
        ]
        send_in_lanes(metrics, partial(self.client.log_batch, run_id), self.lanes)

    def attach(self, run_id: str, folder: str) -> None:
        self.client.log_artifacts(run_id, folder)

    def set_deleted(self, run_id: str, deleted: bool) -> None:
        (self.client.delete_run if deleted else self.client.restore_run)(run_id)

    def read(self, run_id: str) -> Mapping[str, Series]:
        return {
            name: Series.of(
                (metric.step, metric.value, metric.timestamp / 1000)
                for metric in self.client.get_metric_history(run_id, name)
            )
            for name in self.client.get_run(run_id).data.metrics
        }

    def close(self) -> None:
        pass

    def viewer(self, experiment_id: str | None) -> str:
        return self._page(f"{experiment_id}/runs") or shown_uri(self.uri)

    def link(self, experiment_id: str, run_id: str) -> str:
        return self._page(f"{experiment_id}/runs/{run_id}") or f"runs:/{run_id}"

    def _page(self, path: str) -> str | None:
        """Without the last part, MLflow 3 opens its GenAI view, which hides training runs."""
        if not self.uri.startswith("http"):
            return None
        address = re.sub(r"(?<=://)[^/]*@", "", self.uri).rstrip("/")  # without the login
        return f"{address}/#/experiments/{path}?workflowType=machine_learning"


def ui_command(uri: str | None) -> str:
    """`uri` is None where a bare `mlflow ui` looks anyway."""
    command = f"mlflow ui --backend-store-uri {quote(uri)}" if uri else "mlflow ui"
    return command if find_spec("flask") else f"pip install mlflow && {command}"
