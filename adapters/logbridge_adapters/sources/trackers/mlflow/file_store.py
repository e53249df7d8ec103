"""`mlruns/<experiment>/<run>/`: a `meta.yaml`, and a file for each metric, parameter and tag."""

from collections.abc import Iterator
from contextlib import suppress

from logbridge.errors import InputError, SkippedError
from logbridge.events import Event, Note
from logbridge.reading.settings import parse_yaml, read_text
from logbridge.sources import Confidence, Location, Log, Source
from logbridge_adapters.sources.trackers._common import attachments_in, files_under
from logbridge_adapters.sources.trackers.mlflow._run import (
    OWN_TAGS,
    STEPS,
    TIMES,
    MlflowRun,
    Point,
)

_STATUSES = {"3": "FINISHED", "4": "FAILED", "5": "KILLED"}


def detect(log: Log) -> Confidence:
    if "artifact_uri:" not in log.head_text:
        return Confidence.NONE
    names = {line.text.partition(":")[0] for line in log.head}
    ours = names >= {"artifact_uri", "experiment_id", "status"} and names & {"run_id", "run_uuid"}
    return Confidence.CERTAIN if ours else Confidence.NONE


def decode(log: Log) -> Iterator[Event]:
    folder, notes = log.location.parent, list[Note]()
    meta = _meta(log.location)
    if meta.get("lifecycle_stage") == "deleted" or folder.parent.parent.name == ".trash":
        raise SkippedError("the run was deleted in MLflow")
    run, parent = _run(folder, meta, notes), None
    with suppress(InputError, OSError, LookupError, TypeError):  # it may lie there by itself
        run.experiment = str(parse_yaml(read_text(folder.parent / "meta.yaml"))["name"])
    if run.parent and run.parent.isalnum():
        with suppress(InputError, OSError):  # it may not have been copied with its child
            beside = folder.parent / run.parent
            parent = _run(beside, _meta(beside / "meta.yaml"), [])
    yield from run.events(parent, log.options)
    yield from notes


def _meta(file: Location) -> dict[str, str]:
    meta = parse_yaml(read_text(file))
    if not isinstance(meta, dict) or not (meta.get("run_id") or meta.get("run_uuid")):
        raise InputError("it names no run_id, so it is not the meta.yaml of an MLflow run")
    return {name: str(value) for name, value in meta.items() if value is not None}


def _run(folder: Location, meta: dict[str, str], notes: list[Note]) -> MlflowRun:
    def texts(kind: str) -> dict[str, str]:
        return {name: read_text(file) for name, file in files_under(folder / kind)}

    def milliseconds(name: str) -> int | None:
        return int(meta[name]) if meta.get(name, "").isdecimal() and len(meta[name]) < 19 else None

    status = meta.get("status", "")
    return MlflowRun(
        id=meta.get("run_id") or meta["run_uuid"],
        name=meta.get("run_name") or meta.get("name"),
        status=_STATUSES.get(status, status),
        start=milliseconds("start_time"),
        end=milliseconds("end_time"),
        params=texts("params"),
        tags=texts("tags"),
        metrics={
            name: _points(name, file, notes) for name, file in files_under(folder / "metrics")
        },
        artifacts=attachments_in(folder / "artifacts"),
    )


def _points(name: str, file: Location, notes: list[Note]) -> Iterator[Point]:
    """Lines of `milliseconds value [step [dataset digest]]`; before MLflow 1.0 there is no step."""
    with file.open() as stream:
        lines = stream.read().splitlines(
            keepends=True
        )  # a run can have more files than may be open
    for number, line in enumerate(lines, 1):
        if not line.endswith((b"\n", b"\r")):
            notes.append(Note(f"the last line of metrics/{name} is cut off and was left out"))
        elif fields := line.split():
            try:
                yield int(fields[0]), int(fields[2]) if fields[2:] else 0, float(fields[1])
            except (ValueError, IndexError):
                notes.append(Note(f"a line of metrics/{name} was skipped", number, warning=True))


SOURCE = Source(
    name="mlflow-store",
    summary="MLflow's file store, the mlruns folder",
    steps=STEPS,
    times=TIMES,
    detect=detect,
    decode=decode,
    folder=lambda file: file.parent if file.name == "meta.yaml" else None,
    owns_folder=True,
    is_own_output=lambda log: any(
        (log.location.parent / "tags" / tag).is_file() for tag in OWN_TAGS
    ),
    parts=lambda log: [log.location.parent.name],
)
