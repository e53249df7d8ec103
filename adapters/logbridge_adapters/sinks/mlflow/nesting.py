"""The parent run under which MLflow shows a sweep's runs.

It spans its runs' dates, and goes with the last of them. MLflow cannot change a run's start, so a
parent that starts too late is made anew. To do that only once, a child merely flags its parent,
and the flagged parents are put right at the end of the job.
"""

import hashlib
import time
from contextlib import suppress

from mlflow.entities import Run

from logbridge.locks import machine_lock
from logbridge_adapters._mlflow_client import RefusedError, calling_mlflow
from logbridge_adapters.sinks.mlflow.store import (
    GROUP_TAG,
    PARENT_TAG,
    RECORD_TAG,
    REMOVED_TAG,
    Store,
    milliseconds,
)

_UNTIDY_TAG = "logbridge.untidy"
_MAX_ROUNDS = 6


def group_run(store: Store, experiment_id: str, group: str, start: float) -> str:
    """The id of the group's run, which holds no points."""
    key = hashlib.sha256(group.encode()).hexdigest()[:16]

    def oldest() -> Run | None:
        found = store.search(experiment_id, GROUP_TAG, [key])
        active = (run for run in found if run.info.lifecycle_stage == "active")
        return min(active, key=lambda run: run.data.tags[GROUP_TAG], default=None)

    with machine_lock(f"{store.uri} {experiment_id} groups", [key]):
        if (run := oldest()) is None:
            tags = {GROUP_TAG: f"{key} {time.time_ns()}", _UNTIDY_TAG: "1"}
            own = store.create_run(experiment_id, group[:250], start, tags)
            run = oldest() or own
            if run.info.run_id != own.info.run_id:  # from another machine, just now
                store.set_deleted(own.info.run_id, True)
        id: str = run.info.run_id
        if run.info.status == "RUNNING":  # new, or its creator was killed
            store.terminate(id, "FINISHED", run.info.start_time / 1000)
        return id


def flag_parent(store: Store, parent_id: str, span: tuple[float, float] | None) -> None:
    """A child now has this span, or is going (None)."""
    with suppress(RefusedError), calling_mlflow(store.uri):  # the parent may be gone for good
        parent = store.get_run(parent_id)
        if GROUP_TAG not in parent.data.tags:
            return
        if not _is_active(parent):  # another shard has just made it anew
            parents = _parents(store, parent.info.experiment_id, _key(parent))
            parent, span = next(filter(_is_active, parents), parent), None
        start, end = parent.info.start_time, parent.info.end_time or 0
        fits = span and start <= milliseconds(span[0]) and milliseconds(span[1]) <= end
        if not fits and _is_active(parent) and parent.data.tags.get(_UNTIDY_TAG) != "1":
            store.set_tags(parent.info.run_id, {_UNTIDY_TAG: "1"})


def tidy_groups(store: Store, experiment_id: str) -> None:
    for key in {
        _key(run) for run in store.search(experiment_id, _UNTIDY_TAG, ["1"]) if _is_active(run)
    }:
        with machine_lock(f"{store.uri} {experiment_id} groups", [key]):
            # Other machines may be adding to it, so it is tidy only once a look finds it so.
            for _ in range(_MAX_ROUNDS):
                if not _tidied(store, experiment_id, key):
                    break


def _tidied(store: Store, experiment_id: str, key: str) -> bool:
    """Whether anything had to change."""
    parents = _parents(store, experiment_id, key)
    active = list(filter(_is_active, parents))
    ours: list[tuple[str, str, int, int]] = []
    # A parent to which the user has added anything but tags is never taken away.
    kept = {run.info.run_id for run in active if run.data.metrics or run.data.params}
    for parent_id in (parent.info.run_id for parent in parents):
        for run in filter(_is_active, store.search(experiment_id, PARENT_TAG, [parent_id])):
            info = run.info
            if RECORD_TAG in run.data.tags:
                ours.append((info.run_id, parent_id, info.start_time, info.end_time or 0))
            else:
                kept.add(parent_id)
    changed, head = False, next((run for run in active if run.info.run_id in kept), None)
    if ours:  # even with no parent left: one that missed a child in mid-move has removed them all
        start = min(start for _, _, start, _ in ours)
        end = max(start, *(end for *_, end in ours))
        head = head or next((run for run in active if run.info.start_time == start), None)
        if head is None:
            model = (active or parents)[0]
            tags = {**model.data.tags, GROUP_TAG: f"{key} {time.time_ns()}"}
            tags.pop(REMOVED_TAG, None)
            head = store.create_run(experiment_id, model.info.run_name, start / 1000, tags)
            changed = True
        for child in (id for id, parent_id, *_ in ours if parent_id != head.info.run_id):
            store.set_tags(child, {PARENT_TAG: head.info.run_id})
            changed = True
        if head.info.end_time != end:
            store.terminate(head.info.run_id, "FINISHED", end / 1000)
            changed = True
    for run in active:
        if run is not head and run.info.run_id not in kept:
            store.set_tags(run.info.run_id, {REMOVED_TAG: "true"})
            store.set_deleted(run.info.run_id, True)
            changed = True
    if head and head.data.tags.get(_UNTIDY_TAG) == "1":
        store.set_tags(head.info.run_id, {_UNTIDY_TAG: "0"})
        changed = True
    return changed


def _parents(store: Store, experiment_id: str, key: str) -> list[Run]:
    """The oldest first, with those that we removed, which may still have got a child."""
    found = store.search(experiment_id, GROUP_TAG, [key])
    wanted = (run for run in found if _is_active(run) or REMOVED_TAG in run.data.tags)
    return sorted(wanted, key=lambda run: run.data.tags[GROUP_TAG])


def _key(parent: Run) -> str:
    return str(parent.data.tags[GROUP_TAG]).partition(" ")[0]


def _is_active(run: Run) -> bool:
    return bool(run.info.lifecycle_stage == "active")
