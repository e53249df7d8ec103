"""A console log and its folder are one run, whichever is imported first."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import Mock

import pytest

import logbridge
from event_files import scalar, write_events
from places import TensorBoardPlace
from twin_folders import (
    CONSOLE,
    FOLDER,
    LOSSES,
    Tracker,
    dated,
    detectron2_console,
    points,
    records,
    write,
)

either_order = pytest.mark.parametrize("order", [1, -1], ids=["file first", "folder first"])


def write_history(epochs, printed):
    console = (f"Epoch {n}/10 loss: {LOSSES[n - 1]}" for n in printed)
    write(console, "history.json", json.dumps({"loss": LOSSES[:epochs], "lr": [0.5] * epochs}))


@either_order
@pytest.mark.parametrize("printed", [range(1, 11), (1, 5, 10)], ids=["all epochs", "some epochs"])
def test_files_that_count_from_0_and_from_1(tracker, order, printed):
    write_history(10, printed)
    [run] = tracker.holds_after(*[CONSOLE, FOLDER][::order])
    first = 1 if order == 1 else 0
    assert points(run, "loss") == list(enumerate(LOSSES, first))
    assert points(run, "lr") == list(enumerate([0.5] * 10, first))


@either_order
def test_a_console_with_few_epochs_and_other_names(tracker, order):
    losses = [round(9 / (n + 9), 6) for n in range(900)]
    console = (f"Epoch {n} Training Loss: {losses[n - 1]}" for n in (1, 300, 600, 900))
    write(console, "history.json", json.dumps({"train_losses": losses}))
    [run] = tracker.holds_after(*[CONSOLE, FOLDER][::order])
    assert list(map(len, run.series.values())) == [900]


@pytest.mark.parametrize("tracker", ["tensorboard"], indirect=True)
def test_a_later_event_file_with_the_same_seed_is_part_of_its_folder(tracker):
    rows = "".join(f"{n},{loss}\n" for n, loss in enumerate(LOSSES))
    write([], "metrics.csv", f"step,loss\n{rows}")
    for start in (1_700_000_000, 1_700_000_500):
        events = [scalar("loss", n, loss, start + n) for n, loss in enumerate(LOSSES)]
        write_events(Path(FOLDER), start, events)
    tracker.send(FOLDER)
    tracker.send(max(Path(FOLDER).glob("events*")))
    assert len(tracker.place.runs()) == 1


def test_a_folder_grows_on_the_steps_of_the_file_that_came_first(tracker):
    write_history(5, range(1, 6))
    tracker.send(CONSOLE)
    assert "steps of the twin file" in str(tracker.send(FOLDER).results[0].notes)
    write_history(10, range(1, 11))
    [run] = tracker.holds_after(FOLDER, CONSOLE)
    assert points(run, "loss") == list(enumerate(LOSSES, 1))


def test_series_that_are_left_out_still_show_how_the_steps_correspond(tracker):
    write_history(10, range(1, 11))
    tracker.send(CONSOLE)
    assert tracker.send(FOLDER, include=["lr"]).ok
    [run] = tracker.place.runs()
    assert points(run, "lr") == list(enumerate([0.5] * 10, 1))


def test_a_file_completes_the_run_of_a_folder_whose_import_was_killed(monkeypatch):
    write_history(10, (1, 5, 10))
    tracker = Tracker(TensorBoardPlace("runs"), logbridge.Target("tensorboard"))
    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(type(tracker.place.open()), "append", Mock(side_effect=KeyboardInterrupt))
        tracker.send(FOLDER)
    assert [run.series for run in tracker.place.runs()] == [{}]
    [run] = tracker.holds_after(CONSOLE, FOLDER)
    assert points(run, "loss") == list(enumerate(LOSSES, 1))


def test_true_steps_are_not_mixed_with_line_numbers(tracker):
    table = "".join(f"{100 * n},{loss},{n / 10}\n" for n, loss in enumerate(LOSSES, 1))
    write((f"train loss: {loss}" for loss in LOSSES), "m.csv", f"step,train loss,acc\n{table}")
    tracker.send(CONSOLE)
    assert "--replace" in tracker.send(FOLDER).results[0].message
    tracker.send(FOLDER, replace=True)
    [run] = tracker.holds_after(FOLDER, CONSOLE)
    assert points(run, "train loss") == [(100 * n, loss) for n, loss in enumerate(LOSSES, 1)]


def test_a_twin_with_the_same_first_row_is_still_news(tracker):
    table = "".join(f"{100 * n},{loss}\n" for n, loss in enumerate(LOSSES, 1))
    write((f"train loss: {loss}" for loss in LOSSES), "m.csv", f"step,train loss\n{table}")
    tracker.send(CONSOLE)
    assert "--replace" in tracker.send(FOLDER).results[0].message


@pytest.mark.parametrize(
    ("column", "names"), [("val_recall", {"val_acc", "val_recall"}), ("val_top1", {"val_top1"})]
)
def test_equal_values_are_one_series_unless_they_are_equal_by_definition(column, names):
    console = (f"Epoch {n} loss: {loss} val_acc: 0.{n}5" for n, loss in enumerate(LOSSES))
    table = "".join(f"{n},{loss},0.{n}5\n" for n, loss in enumerate(LOSSES))
    write(console, "m.csv", f"epoch,loss,{column}\n{table}")
    [run] = logbridge.read(FOLDER)
    assert set(run.series) == {"loss", *names}


@either_order
@pytest.mark.parametrize("launches", [1, 2])
def test_timings_that_are_averaged_differently(tracker, order, launches):
    earlier = [*detectron2_console([2.5, 2.25, 2.125]), "nohup: ignoring input"] * (launches - 1)
    rows = (
        {"iteration": 20 * n + 19, "time": 0.8113, "total_loss": loss}
        for n, loss in enumerate(LOSSES)
    )
    write([*earlier, *detectron2_console(LOSSES)], "metrics.json", records(rows))
    runs = tracker.holds_after(*[CONSOLE, FOLDER][::order])
    run = max(runs, key=lambda run: len(run.series["time"]))
    assert len(runs) == launches
    assert points(run, "time") == [
        (n, 0.8346 if order == 1 else 0.8113) for n in range(19, 200, 20)
    ]


@either_order
def test_validation_by_epoch_in_one_file_and_by_iteration_in_the_other(tracker, order):
    console, rows = [], []
    for epoch, loss in enumerate(LOSSES, 1):
        header = f"2023/06/09 21:{epoch:02}:00 - mmengine - INFO - Epoch"
        console += [
            f"{header}(train) [{epoch}][5/5]  lr: 9.9703e-04  eta: 0:01:00  time: 6.0100  "
            f"data_time: 0.0110  loss: {loss}",
            f"{header}(val) [{epoch}][2/2]  accuracy/top1: {epoch}.2500",
        ]
        training = {"lr": 0.000997027027, "data_time": 0.011, "loss": loss, "time": 6.01}
        rows += [
            {**training, "epoch": epoch, "step": 5 * epoch},
            {"accuracy/top1": epoch + 0.25, "step": epoch},
        ]
    write(console, "scalars.json", records(rows))
    [run] = tracker.holds_after(*[CONSOLE, FOLDER][::order])
    length = 5 if order == 1 else 1
    assert points(run, "accuracy/top1") == [(length * n, n + 0.25) for n in range(1, 11)]


@pytest.mark.parametrize("is_appended", [False, True])
@pytest.mark.parametrize("first", [CONSOLE, FOLDER])
def test_a_rerun_with_the_same_seed_keeps_its_own_date(tracker, first, is_appended):
    write(dated(14, range(1, 5)), "history.json", json.dumps({"loss": LOSSES[:4]}))
    tracker.send(first, timezone=UTC)
    console = dated(14, range(1, 5)) * is_appended + dated(20, range(1, 7))
    write(console, "history.json", json.dumps({"loss": LOSSES[:6]}))
    assert tracker.send(FOLDER, timezone=UTC).ok
    days = (
        [datetime.fromtimestamp(time, UTC).day for *_, time in run.series["loss"]]
        for run in tracker.place.runs()
    )
    assert sorted(days) == [[14] * 4, [20] * 6]
