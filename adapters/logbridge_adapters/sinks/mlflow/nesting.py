"""The parent run under which MLflow shows a sweep's runs."""

import hashlib

from logbridge.locks import machine_lock
from logbridge_adapters.sinks.mlflow.store import Store

GROUP_TAG = "logbridge.group"


def group_run(store: Store, experiment_id: str, group: str, start: float) -> str:
    """The id of the group's run, which holds no points. The first of its runs dates it."""
    key = hashlib.sha256(group.encode()).hexdigest()[:16]

    def existing() -> list[str]:
        found = store.search(experiment_id, GROUP_TAG, [key])
        return sorted(run.info.run_id for run in found if run.info.lifecycle_stage == "active")

    with machine_lock(f"{store.uri} {experiment_id} groups", [key]):
        if ids := existing():
            return ids[0]
        own: str = store.create_run(experiment_id, group[:250], start, {GROUP_TAG: key}).info.run_id
        store.terminate(own, "FINISHED", start)
        if rivals := [id for id in existing() if id < own]:  # from another machine, just now
            store.client.delete_run(own)
            return rivals[0]
        return own
