"""TensorBoard's event files, as TF1, TF2, Keras, PyTorch and tensorboardX write them.

They get no id. Nothing in one names its run, and whatever could be made from a folder's files
would change as files come and go, so the core knows them by their content, like any other log.
"""

from collections.abc import Iterator

from logbridge.events import Event
from logbridge.sources import Confidence, Location, Log, Source


def detect(log: Log) -> Confidence:
    # A record under 4 GiB long, whose first field is the wall time
    if log.head_bytes[4:8] != bytes(4) or len(log.head_bytes) < 16:
        return Confidence.NONE
    from logbridge_adapters.sources.trackers.tfevents._summaries import opens_with_an_event

    return Confidence.SIGNED if opens_with_an_event(log.head_bytes) else Confidence.NONE


def decode(log: Log) -> Iterator[Event]:
    from logbridge_adapters.sources.trackers.tfevents._layout import place_of
    from logbridge_adapters.sources.trackers.tfevents._summaries import read_events

    place = place_of(log.location)
    return read_events(log, place.rename, place.validation)


def run_folder(file: Location) -> Location | None:
    from logbridge_adapters.sources.trackers.tfevents._layout import place_of

    return place_of(file).folder


SOURCE = Source(
    name="tfevents",
    summary="TensorBoard event files from TensorFlow, Keras, PyTorch and tensorboardX",
    steps="each event's step",
    times="each event's wall time",
    detect=detect,
    decode=decode,
    folder=run_folder,
    joins=True,
)
