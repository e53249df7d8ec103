"""Check what a timed process left behind, without logbridge's own readers."""

import json
import math
import struct
import sys
from urllib.request import urlopen

from logs import NAMES


def check(found, expected):
    """Both are (name, step, value) in any order, and too many to hold."""
    if _fingerprint(found) != _fingerprint(expected):
        sys.exit("what arrived is not what the log holds")


def check_printed(timing, expected):
    count, total = map(float, timing.output.split())
    values = [value for _, _, value in expected]
    if count != len(values) or not math.isclose(total, math.fsum(values)):
        sys.exit(f"{len(values)} points add up to {math.fsum(values)}, not {timing.output}")


def in_mlflow(uri, experiment):
    import sqlalchemy

    query = sqlalchemy.text("""
        SELECT key, step, value FROM metrics JOIN runs USING (run_uuid)
        JOIN experiments USING (experiment_id)
        WHERE experiments.name = :name AND status = 'FINISHED'
    """)
    with sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool).connect() as database:
        yield from map(tuple, database.execute(query, {"name": experiment}))


def in_tensorboard(logdir):
    from tensorboard.compat.proto.event_pb2 import Event

    for path in logdir.rglob("*tfevents*"):
        with path.open("rb") as stream:
            while header := stream.read(12):
                event = Event.FromString(stream.read(struct.unpack("<QI", header)[0] + 4)[:-4])
                scalars = (value for value in event.summary.value if value.HasField("simple_value"))
                yield from ((value.tag, event.step, value.simple_value) for value in scalars)


def in_wandb(stand_in, project):
    with urlopen(f"{stand_in}/_standin/runs") as reply:
        (run,) = (run for path, run in json.load(reply).items() if f"/{project}/" in path)
    return ((name, row["_step"], row[name]) for row in run["history"] for name in NAMES)


def _fingerprint(points):
    return sum(map(hash, points))
