"""The `.wandb` file in which the client records a run, online or offline."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from logbridge.events import End, Event, Note
from logbridge.limits import MAX_NESTING
from logbridge.sources import Confidence, Location, Log, Source
from logbridge_adapters._wandb_file import MAGIC
from logbridge_adapters.sources.trackers.wandb._records import records
from logbridge_adapters.sources.trackers.wandb._run import STEPS, TIMES, WandbRun, outcome_of

_SESSION_FOLDER = r"(?:offline-|dry)?run-(\d{8}_\d{6})-(.+)"
_TYPED = ("number", "integer", "boolean", "text")
_LEFT_OUT = {
    "stats": "system metrics",
    "artifact": "artifacts",
    "output": "console lines",
    "output_raw": "console lines",
    "output_logger": "console lines",
}


def detect(log: Log) -> Confidence:
    return Confidence.SIGNED if log.head_bytes.startswith(MAGIC) else Confidence.NONE


def decode(log: Log) -> Iterator[Event]:
    run = WandbRun()
    sessions = [Log(file, log.options) for file in _sessions(log.location)] or [log]
    for session in sessions:
        run.end = None
        for record in records(session):
            _apply(record, run)
    if len(sessions) > 1:
        yield Note(f"the run was resumed, and its {len(sessions)} files were read as one")
    yield from run.events(log.options)


def run_folder(file: Location) -> Location | None:
    if sessions := _sessions(file):
        return sessions[0].parent
    return file.parent if (file.parent / "files").is_dir() else None


def _sessions(file: Location) -> list[Location]:
    """A resumed run leaves a folder each time, side by side. These are their files, in order."""
    if not re.fullmatch(f"{_SESSION_FOLDER}|latest-run", file.parent.name):
        return []
    home = file.parent.parent
    id = file.name.removeprefix("run-").partition(".wandb")[0]
    folders = _folders_by_id(home, home.modified()).get(id, [])
    return [folder / file.name for folder in folders if (folder / file.name).is_file()]


@lru_cache(maxsize=8)  # a folder of a thousand runs is listed once, until it changes
def _folders_by_id(home: Location, modified: float) -> dict[str, list[Location]]:
    names = ((re.fullmatch(_SESSION_FOLDER, entry.name), entry) for entry in home.iterdir())
    dated = sorted(((name, entry) for name, entry in names if name), key=lambda pair: pair[0][1])
    folders = defaultdict(list)
    for name, entry in dated:
        folders[name[2]].append(entry)
    return folders


def _apply(record: Any, run: WandbRun) -> None:
    if isinstance(record, Note):
        run.notes.append(record)
        return
    for field, content in record.ListFields():
        match field.name:
            case "history":
                row = {"_step": content.step.num} if content.HasField("step") else {}
                for item in content.item:
                    _put(row, item, _typed_value(item))
                run.history.add(row)
            case "config":
                _change(run.config, content)
            case "summary":
                _change(run.summary, content)
            case "metric" if content.step_metric:
                pattern = content.name or content.glob_name
                run.history.declare(_text(pattern), _text(content.step_metric))
            case "run":
                _describe(run, content)
            case "exit" if not content.not_complete:
                run.end = End(outcome_of(content.exit_code), duration=content.runtime)
            case kind if kind in _LEFT_OUT:
                run.history.left_out[_LEFT_OUT[kind]] += 1


def _describe(run: WandbRun, record: Any) -> None:
    """The record is sent again after each edit, and by each session of a resumed run."""
    run.id = run.id or _text(record.run_id)
    run.project = run.project or _text(record.project)
    run.start = run.start or record.start_time.seconds + record.start_time.nanos / 1e9 or None
    run.name = _text(record.display_name) or run.name
    run.group = _text(record.run_group or record.sweep_id) or run.group
    run.job_type = _text(record.job_type) or run.job_type
    run.description = _text(record.notes) or run.description
    run.tags = list(map(_text, record.tags)) or run.tags
    _change(run.config, record.config)


def _change(settings: dict[str, Any], changes: Any) -> None:
    for item in changes.update:
        _put(settings, item, _parsed(item.value_json))
    for item in changes.remove:
        _put(settings, item, None)


def _put(nested: dict[str, Any], item: Any, value: object) -> None:
    *groups, name = map(_text, item.nested_key[:MAX_NESTING] or [item.key])
    for group in groups:
        if not isinstance(nested.get(group), dict):
            nested[group] = {}
        nested = nested[group]
    nested[name] = value


def _typed_value(item: Any) -> object:
    if text := item.value_json or item.json:
        return _parsed(text)
    return next((getattr(item, kind) for kind in _TYPED if item.HasField(kind)), None)


def _parsed(text: bytes) -> object:
    try:
        return json.loads(text) if text else None
    except (ValueError, RecursionError):
        return _text(text)


def _text(data: bytes) -> str:
    return data.decode("utf-8", "replace")


SOURCE = Source(
    name="wandb-run",
    summary="W&B's .wandb run files, online or offline",
    steps=STEPS,
    times=TIMES,
    detect=detect,
    decode=decode,
    folder=run_folder,
    owns_folder=True,
)
