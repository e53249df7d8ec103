"""`wandb://ENTITY/PROJECT[/RUN]`, through the SDK's public API and with the user's own login."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote

from logbridge.errors import InputError, UsageError, missing_extra
from logbridge.events import End, Event, Note, Outcome
from logbridge.locations import Url
from logbridge.reading.values import as_number
from logbridge.sources import Confidence, Log, Source
from logbridge_adapters.sources.trackers.wandb._run import STEPS, TIMES, WandbRun, seconds

_PAGE_ROWS = 5_000
_WIDEST_PAGE = 2**31 - 1
_MAX_PAGES = 20_000
# "Crashed" is W&B's word for a run that fell silent, as a preempted one does.
_OUTCOMES: dict[str, Outcome] = {
    "finished": "finished",
    "failed": "failed",
    "killed": "killed",
    "crashed": "killed",
}


def run_ids(log: Log) -> list[str]:
    project, run = _address(log)
    if run:
        return [run]
    with _api() as api:
        ids = [found.id for found in api.runs(project)]
    if not ids:
        raise InputError("this W&B project holds no runs")
    return ids


def decode(log: Log) -> Iterator[Event]:
    with _api() as api:
        run = _download(api.run(f"{_address(log)[0]}/{log.part}"))
    return run.events(log.options)


def _address(log: Log) -> tuple[str, str | None]:
    url = log.location.url if isinstance(log.location, Url) else ""
    match [unquote(part) for part in url.removeprefix("wandb://").split("/") if part]:
        case [entity, project]:
            return f"{entity}/{project}", None
        case [entity, project, run] | [entity, project, "runs", run]:
            return f"{entity}/{project}", run
    raise UsageError("a W&B address is wandb://ENTITY/PROJECT or wandb://ENTITY/PROJECT/RUN")


@contextmanager
def _api() -> Iterator[Any]:
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    try:
        from wandb import Api
    except ImportError as error:
        raise missing_extra("wandb://", "wandb") from error
    try:
        yield Api()
    except InputError:
        raise
    except Exception as error:  # the SDK raises ValueError and errors of its service too
        said = " ".join(str(error).split())[:300]
        raise InputError(f"W&B did not give it ({said}); check the address and login") from error


def _download(found: Any) -> WandbRun:
    run = WandbRun(
        id=found.id,
        project=found.project,
        name=found.name or "",
        group=found.group or found.sweep_name or "",
        job_type=found.job_type or "",
        description=found.notes or "",
        tags=found.tags or (),
        start=seconds(found.created_at),
        config=dict(found.config),
        summary=dict(found.summary_metrics),
        notes=[Note("system metrics, files and artifacts are not read from a W&B server")],
    )
    if outcome := _OUTCOMES.get(found.state):
        run.end = End(outcome, duration=as_number(run.summary.get("_runtime")))
    # In a declaration, field 1 is a name, 2 a pattern, 4 the axis by name and 5 by position.
    declared = (found.rawconfig.get("_wandb") or {}).get("m", [])
    for metric in declared:
        if axis := metric.get("4") or ("5" in metric and declared[metric["5"] - 1].get("1")):
            name = metric.get("1") or metric.get("2", "")
            run.history.declare(name.replace("\\.", "."), axis.replace("\\.", "."))
    rows, counted = 0, found.history_line_count or 0
    page = _page_width(found.lastHistoryStep, counted)
    for row in found.scan_history(page_size=page, use_cache=False):
        run.history.add(row)
        rows += 1
    if rows < counted:
        run.notes.append(Note(f"W&B counts {counted:,} rows, yet gave {rows:,}", warning=True))
    return run


def _page_width(last_step: int, rows: int) -> int:
    """The SDK asks for every range of steps, however empty, and steps may count tokens."""
    width = min(_PAGE_ROWS * max(1, last_step // max(rows, 1)), _WIDEST_PAGE)
    if last_step // width > _MAX_PAGES:
        raise InputError(
            f"its steps reach {last_step:,}, too far to download; import its .wandb file instead"
        )
    return width


SOURCE = Source(
    name="wandb-server",
    summary="Runs on a W&B server: wandb://ENTITY/PROJECT[/RUN]",
    steps=STEPS,
    times=TIMES,
    detect=lambda _: Confidence.NONE,
    decode=decode,
    schemes=("wandb",),
    parts=run_ids,
)
