"""Event files with chosen steps, values and times."""

from tensorboard.compat.proto.event_pb2 import Event

from logbridge_adapters._tfrecord import frame


def scalar(tag, step, value, time):
    return Event(
        wall_time=time, step=step, summary={"value": [{"tag": tag, "simple_value": value}]}
    )


def write_events(folder, start, events):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"events.out.tfevents.{int(start)}.host"
    everything = [Event(wall_time=start, file_version="brain.Event:2"), *events]
    path.write_bytes(b"".join(frame(event.SerializeToString()) for event in everything))
    return path
