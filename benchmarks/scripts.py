"""What logbridge is timed against: `python scripts.py NAME ARGUMENT...` runs one of these.

A baseline is the best script that a careful user would write. A floor does only the work that
nothing can avoid. Those that only read print how many points they found, and their sum.
"""

import json
import os
import sys


def _rows(log):
    with open(log) as lines:
        for values in map(json.loads, lines):
            yield values.pop("step"), values.pop("timestamp"), values


def _mlflow_points(log):
    for step, time, values in _rows(log):
        for name, value in values.items():
            yield name, value, round(time * 1000), step


def _mlflow_runs(uri, experiment, logs):
    """For each log: a client, and a run that is finished when the caller asks for the next."""
    from mlflow import MlflowClient

    client = MlflowClient(uri)
    experiment_id = client.create_experiment(experiment)
    for log in logs:
        run = client.create_run(experiment_id, run_name=os.path.basename(log)).info.run_id
        yield client, run, log
        client.set_terminated(run)


def log_batch(uri, experiment, *logs):
    from itertools import islice, starmap

    from mlflow.entities import Metric

    for client, run, log in _mlflow_runs(uri, experiment, logs):
        metrics = starmap(Metric, _mlflow_points(log))
        while batch := list(islice(metrics, 1000)):
            client.log_batch(run, batch)


def executemany(uri, experiment, *logs):
    import sqlite3

    insert = "INSERT INTO metrics (key, value, timestamp, step, run_uuid) VALUES (?, ?, ?, ?, ?)"
    database = sqlite3.connect(uri.removeprefix("sqlite:///"))
    for _, run, log in _mlflow_runs(uri, experiment, logs):
        with database:
            database.executemany(insert, ((*point, run) for point in _mlflow_points(log)))


def copy(uri, experiment, *logs):
    import io

    import psycopg2

    columns = ("key", "value", "timestamp", "step", "run_uuid")
    database = psycopg2.connect(uri.replace("+psycopg2", ""))
    for _, run, log in _mlflow_runs(uri, experiment, logs):
        lines = (f"{k}\t{v}\t{t}\t{s}\t{run}\n" for k, v, t, s in _mlflow_points(log))
        with database:
            database.cursor().copy_from(io.StringIO("".join(lines)), "metrics", columns=columns)


def add_scalar(logdir, log):
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.compat.proto.summary_pb2 import Summary
    from tensorboard.summary.writer.event_file_writer import EventFileWriter

    writer = EventFileWriter(logdir)
    for step, time, values in _rows(log):
        for name, value in values.items():
            summary = Summary(value=[Summary.Value(tag=name, simple_value=value)])
            writer.add_event(Event(wall_time=time, step=step, summary=summary))
    writer.close()


def write_records(logdir, log):
    from tensorboard.compat.proto.event_pb2 import Event

    from logbridge_adapters._tfrecord import frame

    os.makedirs(logdir)
    with open(f"{logdir}/events.out.tfevents.0.floor", "wb") as events:
        for step, time, values in _rows(log):
            event = Event(wall_time=time, step=step)
            add = event.summary.value.add
            for name, value in values.items():
                add(tag=name, simple_value=value)
            events.write(frame(event.SerializeToString()))


def run_log(project, mode, log):
    import wandb

    settings = wandb.Settings(console="off", silent=True, x_disable_stats=True, x_disable_meta=True)
    with wandb.init(project=project, mode=mode, settings=settings) as run:
        for step, time, values in _rows(log):
            run.log({**values, "_timestamp": time}, step=step)


def tbparse(folder):
    from tbparse import SummaryReader

    values = SummaryReader(folder).scalars["value"]
    print(len(values), values.sum())


def read_records(path):
    from tensorboard.compat.proto.event_pb2 import Event

    from logbridge_adapters._tfrecord import records

    with open(path, "rb") as stream:
        events = map(Event.FromString, records(stream))
        values = [value.simple_value for event in events for value in event.summary.value]
    print(len(values), sum(values))


def json_loads(log):
    """It keeps nothing, so it has nothing to show."""
    with open(log) as lines:
        for line in lines:
            json.loads(line)


def split_and_search(log):
    import re

    search = re.compile(r"\{'loss': ([^,]+), 'learning_rate': ([^,]+), 'epoch': ([^}]+)").search
    values = []
    with open(log, encoding="utf-8") as pieces:  # universal newlines split at "\r" too
        for piece in pieces:
            if found := search(piece):
                values += map(float, found.groups())
    print(len(values), sum(values))


def logbridge_read(path):
    import logbridge

    (run,) = logbridge.read(path)
    print(run.points, sum(sum(series.values) for series in run.series.values()))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
