"""The parent run under which MLflow shows a sweep's runs."""

import hashlib
import time

from mlflow.entities import Run

from logbridge.locks import machine_lock
from logbridge_adapters.sinks.mlflow.store import Store

GROUP_TAG = "logbridge.group"


def group_run(store: Store, experiment_id: str, group: str, start: float) -> str:
    """The id of the group's run, which holds no points. The first of its runs dates it."""
    key = hashlib.sha256(group.encode()).hexdigest()[:16]

    def oldest() -> Run | None:
        found = store.search(experiment_id, GROUP_TAG, [key])
        active = (run for run in found if run.info.lifecycle_stage == "active")
        return min(active, key=lambda run: run.data.tags[GROUP_TAG], default=None)

    with machine_lock(f"{store.uri} {experiment_id} groups", [key]):
        if (run := oldest()) is None:
            tags = {GROUP_TAG: f"{key} {time.time_ns()}"}
            own = store.create_run(experiment_id, group[:250], start, tags)
            run = oldest() or own
            if run.info.run_id != own.info.run_id:  # from another machine, just now
                store.set_deleted(own.info.run_id, True)
        id: str = run.info.run_id
        if run.info.status == "RUNNING":  # new, or its creator was killed
            store.terminate(id, "FINISHED", run.info.start_time / 1000)
        return id
