"""MLflow and TensorBoard as the conformance suite sees them, read with their own libraries."""

import json
import shutil
import uuid
from pathlib import Path

from logbridge import Target
from logbridge.targets import open_sink
from logbridge.testing import HeldRun


class MlflowPlace:
    remembers_deletions = True

    def __init__(self, uri, experiment=None):
        self.uri, self.experiment = uri, experiment or uuid.uuid4().hex

    def open(self):
        return open_sink(Target("mlflow", tracking_uri=self.uri, experiment=self.experiment))

    @property
    def client(self):
        from mlflow import MlflowClient

        return MlflowClient(self.uri)

    def raw_runs(self):
        found = self.client.get_experiment_by_name(self.experiment)
        return self.client.search_runs([found.experiment_id]) if found else []

    def runs(self):
        return [self._held(run) for run in self.raw_runs()]

    def delete_runs(self):
        for run in self.raw_runs():
            self.client.delete_run(run.info.run_id)

    def _held(self, run):
        def points(name):
            history = self.client.get_metric_history(run.info.run_id, name)
            return [(point.step, point.value, point.timestamp / 1000) for point in history]

        return HeldRun(
            name=run.info.run_name,
            series={name: points(name) for name in run.data.metrics},
            params=run.data.params,
            tags=_shown(run.data.tags),
            failed=run.info.status == "FAILED",
            start=run.info.start_time / 1000,
        )


class TensorBoardPlace:
    remembers_deletions = False

    def __init__(self, logdir):
        self.logdir = Path(logdir)

    def open(self):
        return open_sink(Target("tensorboard", logdir=self.logdir))

    def folders(self):
        return sorted({path.parent for path in self.logdir.rglob("*tfevents*")})

    def runs(self):
        return [self._held(folder) for folder in self.folders()]

    def delete_runs(self):
        for folder in self.folders():
            shutil.rmtree(folder)

    def _held(self, folder):
        from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader
        from tensorboard.plugins.hparams import api_pb2, plugin_data_pb2

        series, sessions = {}, {}
        for path in sorted(folder.glob("*tfevents*")):
            for event in LegacyEventFileLoader(str(path)).Load():
                for value in event.summary.value:
                    plugin = value.metadata.plugin_data
                    if plugin.plugin_name == "hparams":
                        data = plugin_data_pb2.HParamsPluginData.FromString(plugin.content)
                        sessions.setdefault(data.WhichOneof("data"), data)  # the first one wins
                    elif value.HasField("simple_value"):
                        point = event.step, value.simple_value, event.wall_time
                        series.setdefault(value.tag, []).append(point)
        nothing = plugin_data_pb2.HParamsPluginData()
        start = sessions.get("session_start_info", nothing).session_start_info
        end = sessions.get("session_end_info", nothing).session_end_info
        sidecar = json.loads((folder / "logbridge.json").read_text())
        return HeldRun(
            name=sidecar["name"],
            series=series,
            params={name: getattr(v, v.WhichOneof("kind")) for name, v in start.hparams.items()},
            tags=sidecar["tags"],
            failed=end.status == api_pb2.STATUS_FAILURE,
            start=start.start_time_secs,
        )


def _shown(tags):
    """Less the bookkeeping, which differs from one import to the next."""
    return {key: text for key, text in tags.items() if key != "logbridge.record"}
