"""DVCLive's folder: one table for each metric, named by its path under `plots/metrics/`."""

from collections.abc import Iterator

from logbridge.events import Event, Start
from logbridge.reading.settings import sibling_params
from logbridge.sources import Confidence, Location, Log, Source
from logbridge_adapters.sources.structured._tables.layout import Known
from logbridge_adapters.sources.structured._tables.one_series import decode_series


def detect(log: Log) -> Confidence:
    ours = log.head_text.startswith(("step\t", "timestamp\tstep\t")) and live_folder(log.location)
    return Confidence.CERTAIN if ours else Confidence.NONE


def decode(log: Log) -> Iterator[Event]:
    folder, name = _place(log.location) or (log.location.parent, log.location.name)
    if folder.name == "dvclive":
        yield Start(name=folder.parent.name or None)
    yield from sibling_params(folder, "params.yaml")
    yield from decode_series(
        log, name.rpartition(".tsv")[0] or name, Known(step=["step"], one_run=True)
    )


def live_folder(location: Location) -> Location | None:
    return place[0] if (place := _place(location)) else None


def _place(location: Location) -> tuple[Location, str] | None:
    """The run's folder, and the file's path under the folder of metrics."""
    path = location.name
    while (location := location.parent) != location.parent and ".tsv" in path:
        if location.name == "metrics" and location.parent.name == "plots":
            return location.parent.parent, path
        if location.name == "scalars":  # before version 1
            return location.parent, path
        path = f"{location.name}/{path}"
    return None


SOURCE = Source(
    name="dvclive",
    summary="A DVCLive folder (plots/metrics/**/*.tsv)",
    steps="`step`",
    times="`timestamp`, where it was logged",
    detect=detect,
    decode=decode,
    folder=live_folder,
    joins=True,
)
