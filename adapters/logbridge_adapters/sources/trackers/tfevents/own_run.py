"""A run folder that logbridge wrote: its `logbridge.json` holds what event files cannot."""

from collections.abc import Iterator, Mapping
from typing import get_args

from logbridge.errors import InputError
from logbridge.events import End, Event, Note, Outcome, Row, Start
from logbridge.reading.settings import read_text
from logbridge.reading.values import as_number
from logbridge.sources import Confidence, Log, Source
from logbridge_adapters._sidecar import SIDECAR_NAME, Sidecar
from logbridge_adapters.sources.trackers._common import attachments_in, labels


def detect(log: Log) -> Confidence:
    ours = log.location.name == SIDECAR_NAME and '"version"' in log.head_text[:50]
    return Confidence.CERTAIN if ours and '"start"' in log.head_text else Confidence.NONE


def decode(log: Log) -> Iterator[Event]:
    from logbridge_adapters.sources.trackers.tfevents._summaries import read_events

    folder, run = log.location.parent, Sidecar.decode(read_text(log.location).encode())
    if not (run and isinstance(run.params, Mapping) and isinstance(run.tags, Mapping)):
        raise InputError("it is damaged; without it, the event files beside it can still be read")
    group = str(run.group) if run.group else None
    yield Start(as_number(run.start), str(run.name), f"tensorboard:{run.id}", group)
    yield from labels(run.params, run.tags)
    for file in folder.iterdir():
        if "tfevents" in file.name and file.is_file():
            yield from (event for event in read_events(Log(file)) if isinstance(event, Row | Note))
    yield from attachments_in(folder / "attachments")
    yield End(run.outcome if run.outcome in get_args(Outcome) else None, as_number(run.end))


SOURCE = Source(
    name="tensorboard-run",
    summary="A TensorBoard run folder that logbridge wrote, with its logbridge.json",
    steps="each event's step",
    times="each event's wall time",
    detect=detect,
    decode=decode,
    folder=lambda file: file.parent,
    owns_folder=True,
)
