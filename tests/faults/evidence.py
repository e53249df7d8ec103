"""Logs whose points are known, and what each tracker's own library reads back."""

import json
import math
import os
import random
import uuid
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from faults.importer import Importer

START = 1_700_000_000


class Found(NamedTuple):
    name: str
    points: Counter
    finished: bool


def point(name, step, value):
    return name, step, repr(float(value))  # as text, so that NaN equals NaN


def write_log(path="run.jsonl", rows=40, *, params=None, clock=True, group=None):
    """A finished run with a rollback and a NaN. Its values fit float32. Returns its points."""
    name = Path(path).stem
    draw = random.Random(name)
    lines = [{"logbridge": 1, "name": name, "group": group}]
    lines.append({"event": "params", "values": params or {"seed": 7}})
    points = Counter()
    for row in range(rows):
        step = 10 * (row if row < rows // 2 else row - 3)
        values = {key: draw.randrange(2**20) / 2**10 for key in ("loss", "val/acc", "lr")}
        if row == rows // 3:
            values["loss"] = math.nan
        lines.append({"step": step, "values": values} | ({"time": START + row} if clock else {}))
        points.update(point(key, step, value) for key, value in values.items())
    lines.append({"event": "end", "outcome": "finished"})
    Path(path).write_text("".join(json.dumps(line) + "\n" for line in lines))
    return points


class Tracker:
    arguments: list[str]

    def start(self, log="run.jsonl", *flags, **options):
        return Importer("import", log, *self.arguments, *flags, **options)

    def send(self, log="run.jsonl", *flags, status=0, **options):
        """What the import printed."""
        importer = self.start(log, *flags, **options).wait()
        assert (importer.status, "Traceback" in importer.output) == (status, False), importer.output
        return importer.output

    def holds(self, points):
        """It has one run, which is finished and has exactly these points."""
        found = self.runs()
        assert [(run.points, run.finished) for run in found] == [(points, True)], found

    def runs(self) -> list[Found]:
        raise NotImplementedError


class Mlflow(Tracker):
    """A new experiment."""

    def __init__(self, uri, read_from=None):
        self.uri, self._read_from = str(uri), read_from or str(uri)
        self.renew()

    def renew(self):
        self.experiment = name = uuid.uuid4().hex
        self.arguments = ["--to", "mlflow", "--tracking-uri", self.uri, "--experiment", name]

    @property
    def client(self):
        from mlflow import MlflowClient

        with mock.patch.dict(os.environ, MLFLOW_ALLOW_FILE_STORE="true"):
            return MlflowClient(self._read_from)

    def entities(self):
        """MLflow's own objects for the runs that are not deleted."""
        found = self.client.get_experiment_by_name(self.experiment)
        return self.client.search_runs([found.experiment_id]) if found else []

    def runs(self):
        history = self.client.get_metric_history
        return [
            Found(
                run.info.run_name,
                Counter(
                    point(name, metric.step, metric.value)
                    for name in run.data.metrics
                    for metric in history(run.info.run_id, name)
                ),
                run.info.status == "FINISHED",
            )
            for run in self.entities()
        ]


class TensorBoard(Tracker):
    def __init__(self, logdir):
        self.logdir = logdir
        self.arguments = ["--to", "tensorboard", "--logdir", logdir]

    def runs(self):
        return [self._read(folder) for folder in sorted(self.logdir.glob("[!.]*"))]

    def _read(self, folder):
        from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

        events = EventAccumulator(str(folder), {"scalars": 0}).Reload()
        points = Counter(
            point(name, event.step, event.value)
            for name in events.Tags()["scalars"]
            for event in events.Scalars(name)
        )
        return Found(folder.name, points, "_hparams_/session_end_info" in events.summary_metadata)
