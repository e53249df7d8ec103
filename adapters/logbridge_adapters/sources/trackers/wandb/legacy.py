"""`wandb-history.jsonl` and the files beside it, as clients before 0.10 left them."""

from collections.abc import Iterator, Mapping
from typing import Any

from logbridge.errors import InputError
from logbridge.events import End, Event, Note
from logbridge.reading.settings import read_settings
from logbridge.sources import Confidence, Location, Log, Source
from logbridge_adapters.sources.structured._tables.json import first_records, json_lines
from logbridge_adapters.sources.trackers.wandb._run import (
    STEPS,
    TIMES,
    WandbRun,
    outcome_of,
)

_SIBLINGS = ("wandb-summary.json", "wandb-metadata.json", "wandb-events.jsonl")


def detect(log: Log) -> Confidence:
    # A summary has the same fields, but it is only the last row again.
    if '"_step"' not in log.head_text or log.location.name.startswith("wandb-summary"):
        return Confidence.NONE
    rows = first_records(log.head, 5)
    ours = rows and all("_step" in row and "_timestamp" in row for row in rows)
    return Confidence.CERTAIN if ours else Confidence.NONE


def decode(log: Log) -> Iterator[Event]:
    run = WandbRun()
    for entry in json_lines(log.lines()):
        if isinstance(entry, Note):
            yield entry
        else:
            run.history.add(entry[0])
    if folder := run_folder(log.location):
        _read_siblings(folder, run)
    yield from run.events(log.options)


def run_folder(file: Location) -> Location | None:
    ours = file.name.startswith("wandb-history") and any(
        (file.parent / name).is_file() for name in _SIBLINGS
    )
    return file.parent if ours else None


def _read_siblings(folder: Location, run: WandbRun) -> None:
    def settings(name: str) -> Mapping[str, Any]:
        try:
            return read_settings(folder / name) if (folder / name).is_file() else {}
        except (InputError, OSError) as error:
            run.notes.append(Note(f"{name} was left out: {error}", warning=True))
            return {}

    for name, item in settings("config.yaml").items():
        run.config[name] = item.get("value") if isinstance(item, dict) else item
    run.summary = dict(settings("wandb-summary.json"))
    metadata = settings("wandb-metadata.json")
    run.name = str(metadata.get("name") or "")
    run.description = str(metadata.get("notes") or "")
    if metadata.get("exitcode") is not None:
        run.end = End(outcome_of(metadata["exitcode"]))
    if (events := folder / "wandb-events.jsonl").is_file():
        run.history.left_out["system metrics"] = sum(1 for _ in Log(events).lines())


SOURCE = Source(
    name="wandb-legacy",
    summary="Run folders of W&B clients before 0.10, with wandb-history.jsonl",
    steps=STEPS,
    times=TIMES,
    detect=detect,
    decode=decode,
    folder=run_folder,
    owns_folder=True,
)
