"""MMEngine's `scalars.json`: its dates, its settings, and what is not a series."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.event_file_writer import EventFileWriter

import logbridge
from fixture_logs import FIXTURES, points

NOON = datetime(2024, 3, 1, 12, tzinfo=UTC).timestamp()


def launch(rows, config=None):
    folder = Path("resnet/20240301_120000/vis_data")
    folder.mkdir(parents=True)
    (folder / "scalars.json").write_text("".join(json.dumps(row) + "\n" for row in rows))
    if config:
        (folder / "config.py").write_text(config)
    [run] = logbridge.read("resnet", options=logbridge.Options(timezone=UTC))
    return run


def training(*steps):
    return [{"lr": 0.1, "data_time": 0.1, "loss": 9 / n, "time": 0.5, "step": n} for n in steps]


@pytest.mark.parametrize("done", [0, 5000], ids=["from the beginning", "resumed"])
def test_time_counts_from_the_dated_folder(done):
    run = launch(training(done + 50, done + 100, done + 200))
    assert [time - NOON for time in run.series["loss"].times] == [25, 50, 100]
    assert run.outcome is None


def test_a_validation_loss_gets_a_name_of_its_own():
    run = launch([*training(50), {"loss": 0.7, "data_time": 0.1, "time": 0.2, "step": 1}])
    assert [point[:2] for point in run.series["val/loss"]] == [(1, 0.7)]
    assert list(run.series["loss"].steps) == [50]


def test_a_real_folder_has_each_point_once_though_its_files_tell_validation_differently():
    """The text log counts it in iterations, and event files log its `time` as training's."""
    folder = shutil.copytree(FIXTURES / "mmengine-scalars/mmengine-lite-0.10.7-folder", Path("mlp"))
    [scalars] = folder.rglob("scalars.json")
    writer = EventFileWriter(str(scalars.parent))
    for row in map(json.loads, scalars.read_text().splitlines()):
        step = row.pop("step")
        values = [{"tag": name, "simple_value": value} for name, value in row.items()]
        writer.add_event(Event(step=step, wall_time=NOON + step, summary={"value": values}))
    writer.close()
    [run], [alone] = logbridge.read(folder), logbridge.read(scalars)
    assert run.time_kind == "derived"
    assert points(run).items() >= points(alone).items()


def test_the_config_is_parsed_and_never_run():
    config = "model = dict(depth=50, init=open('ran', 'w'))\nopen('ran', 'w')\nseed = -1\n"
    run = launch(training(50), config)
    assert run.params == {"model/depth": 50, "model/init": "open('ran', 'w')", "seed": -1}
    assert not Path("ran").exists()


def test_a_broken_config_costs_a_warning_and_not_the_run():
    run = launch(training(50), "model = dict(")
    assert [(note.warning, "config.py" in note.text) for note in run.notes] == [(True, True)]
