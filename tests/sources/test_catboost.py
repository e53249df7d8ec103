"""CatBoost's folder. The fixtures are what CatBoost 1.2 wrote for a toy model."""

import json
import shutil
from pathlib import Path

import pytest

import logbridge
from event_files import write_events
from fixture_logs import FIXTURES


@pytest.fixture
def folder():
    return Path(shutil.copytree(FIXTURES / "catboost-json/metric-period/catboost_info", "info"))


def test_it_is_dated_by_its_event_file(folder):
    [events] = logbridge.read(shutil.copy(folder / "learn/events.out.tfevents", "."))
    [run] = logbridge.read(folder)
    assert run.start == events.start


def test_a_snapshot_belongs_to_the_folder_and_another_log_does_not(folder):
    (folder / "experiment.cbsnapshot").write_bytes(b"\0")
    assert len(logbridge.read(folder)) == 1
    (folder / "other.csv").write_text("step,loss\n1,0.5\n2,0.25\n")
    assert any("loss" in run.series for run in logbridge.read(folder))


def test_a_value_that_is_no_number_is_warned_of(folder):
    path = folder / "catboost_training.json"
    path.write_text(path.read_text().replace("0.6182882309", "null"))
    [run] = logbridge.read(folder)
    assert list(run.series["learn/Logloss"].steps) == [3, 6]
    assert [note.count for note in run.notes if note.warning] == [1]


@pytest.mark.parametrize(
    "sign", [{"remaining_time": 0}, {"passed_time": 600}], ids=["extended", "interrupted"]
)
def test_a_resume_writes_its_events_anew_and_stays_one_run(folder, sign):
    path, target = folder / "catboost_training.json", logbridge.Target("tensorboard")
    document = json.loads(path.read_text())
    first, *later = document["iterations"]
    path.write_text(json.dumps({**document, "iterations": [first]}))
    logbridge.import_runs(folder, to=target)
    later[0 if "remaining_time" in sign else -1].update(sign)
    path.write_text(json.dumps(document))
    (folder / "learn/events.out.tfevents").unlink()
    events = write_events(folder / "learn", 1_900_000_000, [])
    events.rename(folder / "learn/events.out.tfevents")
    assert logbridge.read(folder)[0].end == pytest.approx(1_900_000_000, abs=0.01)
    assert [one.action for one in logbridge.import_runs(folder, to=target).results] == ["appended"]
