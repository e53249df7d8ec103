"""Logs whose points are known, and what each tracker's own library reads back."""

import json
import math
import os
import random
from collections import Counter
from pathlib import Path
from typing import NamedTuple

START = 1_700_000_000


class Found(NamedTuple):
    name: str
    points: Counter
    finished: bool


def point(name, step, value):
    return name, step, repr(float(value))  # as text, so that NaN equals NaN


def write_log(path, rows=40, *, params=None, clock=True):
    """A finished run with a rollback and a NaN. Its values fit float32. Returns its points."""
    name = Path(path).stem
    draw = random.Random(name)
    lines = [{"logbridge": 1, "name": name}, {"event": "params", "values": params or {"seed": 7}}]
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


def in_mlflow(uri, experiment):
    """The experiment's runs, but for deleted ones."""
    from mlflow import MlflowClient

    os.environ["MLFLOW_ALLOW_FILE_STORE"] = "true"
    client = MlflowClient(str(uri))
    found = client.get_experiment_by_name(experiment)
    return [
        Found(
            run.info.run_name,
            Counter(
                point(name, metric.step, metric.value)
                for name in run.data.metrics
                for metric in client.get_metric_history(run.info.run_id, name)
            ),
            run.info.status == "FINISHED",
        )
        for run in (client.search_runs([found.experiment_id]) if found else ())
    ]


def in_tensorboard(logdir):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    def read(folder):
        events = EventAccumulator(str(folder), {"scalars": 0}).Reload()
        points = Counter(
            point(name, event.step, event.value)
            for name in events.Tags()["scalars"]
            for event in events.Scalars(name)
        )
        finished = "_hparams_/session_end_info" in events.summary_metadata
        return Found(folder.name, points, finished)

    return [read(folder) for folder in sorted(Path(logdir).glob("[!.]*"))]
