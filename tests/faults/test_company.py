"""Four importers at once, on one log."""

import os
import shutil

import pytest

from faults.evidence import START, write_log

pytestmark = pytest.mark.slow

NEW = ["tensorboard", "file-store", "new-sqlite"]
SHARED = ["sqlite", "postgres", "server", "guarded-server"]


def on_other_machines(tmp_path):
    """With a TMPDIR each, importers cannot see one another's locks."""
    folders = [tmp_path / f"machine-{number}" for number in range(4)]
    for folder in folders:
        folder.mkdir()
    return [{"TMPDIR": folder} for folder in folders]


def assert_all_succeed(importers):
    for importer in [importer.wait() for importer in importers]:
        assert importer.status == 0, importer.output


@pytest.mark.parametrize("tracker", [*NEW, "server"], indirect=True)
def test_on_one_machine_one_writes_and_the_others_find_it_done(tracker):
    points = write_log()
    importers = [tracker.start(batch_points=30) for _ in range(4)]
    assert_all_succeed(importers)
    assert sum("unchanged" in importer.output for importer in importers) == 3
    tracker.holds(points)


@pytest.mark.parametrize("tracker", [*NEW, "new-postgres", *SHARED], indirect=True)
def test_without_a_shared_lock(tracker, tmp_path):
    points = write_log(clock=False)
    assert_all_succeed([tracker.start(batch_points=30, env=e) for e in on_other_machines(tmp_path)])
    tracker.holds(points)


@pytest.mark.parametrize("tracker", SHARED, indirect=True)
@pytest.mark.parametrize("group", [None, "sweep"])
def test_all_four_create_the_run_and_write_in_lockstep(tracker, tmp_path, group):
    """Each has a copy of another date, and so would make up other times."""
    points = write_log(clock=False, group=group, params={f"p{n}": n for n in range(20)})
    importers = []
    for number, env in enumerate(on_other_machines(tmp_path)):
        copy = shutil.copy("run.jsonl", env["TMPDIR"])
        os.utime(copy, (START, START + number * 1000.0007))
        importers.append(tracker.start(copy, batch_points=30, env=env, stepped=True))
    waiting = [importer for importer in importers if next(importer.writes()) == "create"]
    assert waiting == importers
    while waiting:
        for importer in waiting:
            importer.proceed()
        waiting = [importer for importer in waiting if next(importer.writes(), None)]
    assert_all_succeed(importers)
    assert [(run.points, run.finished) for run in tracker.runs() if run.name == "run"] == [
        (points, True)
    ]
    (child,) = (run for run in tracker.entities() if run.info.run_name == "run")
    parents = [run.info.run_id for run in tracker.entities() if run.info.run_name == "sweep"]
    assert child.data.tags.get("mlflow.parentRunId") in (parents or [None])
    assert "unchanged" in tracker.send()


@pytest.mark.parametrize("tracker", ["sqlite"], indirect=True)
def test_a_group_keeps_a_parent_when_a_run_is_missed_in_mid_move(tracker):
    """Another machine moves the run between two searches, so that one look finds no child."""
    from logbridge_adapters.sinks.mlflow.sql_store import SqlStore
    from logbridge_adapters.sinks.mlflow.store import PARENT_TAG

    def miss_once(search=SqlStore.search):
        def searching(store, experiment_id, tag, words):
            if tag != PARENT_TAG:
                return search(store, experiment_id, tag, words)
            SqlStore.search = search
            return iter(())

        SqlStore.search = searching

    write_log(group="sweep")
    tracker.send(prepare=miss_once)
    runs = {run.info.run_name: run for run in tracker.entities()}
    assert runs["run"].data.tags[PARENT_TAG] == runs["sweep"].info.run_id
