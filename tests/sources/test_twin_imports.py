"""A console log and its folder are one run, whichever is imported first."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import Mock

import pytest

import logbridge
from event_files import scalar, write_events
from places import MlflowPlace, TensorBoardPlace

LOSSES = [0.9134, 0.7421, 0.6218, 0.5533, 0.4871, 0.4419, 0.4102, 0.3877, 0.3615, 0.3391]
CONSOLE, FOLDER = "exp/train.log", "exp"

either_order = pytest.mark.parametrize("order", [1, -1], ids=["file first", "folder first"])


@pytest.fixture(params=["tensorboard", "mlflow"])
def tracker(request):
    if request.param == "tensorboard":
        return Tracker(TensorBoardPlace("runs"), logbridge.Target("tensorboard"))
    uri = f"sqlite:///{Path('mlflow.db').absolute()}"
    return Tracker(MlflowPlace(uri, "Default"), logbridge.Target("mlflow", tracking_uri=uri))


class Tracker:
    def __init__(self, place, target):
        self.place, self.target = place, target

    def send(self, path, **options):
        return logbridge.import_runs(path, to=self.target, options=logbridge.Options(**options))

    def holds_after(self, *paths):
        for path in paths:
            assert (report := self.send(path)).ok, report.results
        for path in paths:
            assert {result.action for result in self.send(path).results} == {"unchanged"}
            assert logbridge.verify(path, to=self.target).ok
        return self.place.runs()


def write(console, name, text):
    Path(FOLDER).mkdir(exist_ok=True)
    Path(CONSOLE).write_text("".join(f"{line}\n" for line in console))
    Path(FOLDER, name).write_text(text)


def write_history(epochs, printed):
    console = (f"Epoch {n}/10 loss: {LOSSES[n - 1]}" for n in printed)
    write(console, "history.json", json.dumps({"loss": LOSSES[:epochs], "lr": [0.5] * epochs}))


def records(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def points(run, name):
    return sorted((step, round(value, 4)) for step, value, _ in run.series[name])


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


def detectron2_console(losses):
    return [
        f"[05/04 10:00:{n:02}] d2.utils.events INFO:  eta: 0:01:00  iter: {20 * n + 19}  "
        f"total_loss: {loss:.4f}  time: 0.8346  lr: 0.002  max_mem: 3143M"
        for n, loss in enumerate(losses)
    ]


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


def dated(day, epochs):
    lines = (f"2021-03-{day} 10:0{n}:07 INFO Epoch {n} loss: {LOSSES[n - 1]}" for n in epochs)
    return ["nohup: ignoring input", *lines]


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


def relaunched(lengths, seeds):
    """Each launch's points, a day after the one before, in a console log and in a table."""
    launches = [
        [(n, round(loss + seed, 4), 1_615_716_007 + 86_400 * day + 60 * n) for n, loss in epochs]
        for day, (length, seed) in enumerate(zip(lengths, seeds, strict=True))
        if (epochs := list(enumerate(LOSSES[:length], 1)))
    ]
    console = []
    for launch in launches:
        console.append("nohup: ignoring input")
        for n, loss, time in launch:
            clock = f"{datetime.fromtimestamp(time, UTC):%F %T}"
            console.append(f"{clock} INFO Epoch {n} loss: {loss} lr: 0.00{n} memory: {time % 997}")
    rows = [point for launch in launches for point in launch]
    table = "".join(f"{n},{loss},0.00{n}\n" for n, loss, _ in rows)
    write(console, "metrics.csv", f"epoch,loss,lr\n{table}")
    return launches, rows


any_relaunches = pytest.mark.parametrize(
    ("lengths", "seeds"),
    [((5, 5, 5), (0, 1, 2)), ((3, 7), (0, 0)), ((7, 3, 5), (0, 0, 1)), ((4,) * 40, range(40))],
    ids=["three seeds", "one seed", "mixed", "forty"],
)


@any_relaunches
def test_launches_that_append_to_one_table_count_once_and_keep_their_dates(lengths, seeds):
    _, rows = relaunched(lengths, seeds)
    [run] = logbridge.read(FOLDER, options=logbridge.Options(timezone=UTC))
    assert list(run.series["loss"]) == rows
    assert list(run.series["memory"]) == [(n, time % 997, time) for n, _, time in rows]


@any_relaunches
def test_each_launch_is_dated_by_its_own_event_file(lengths, seeds):
    launches, rows = relaunched(lengths, seeds)
    Path(CONSOLE).unlink()
    for launch in launches:
        write_events(Path(FOLDER), launch[0][2], [scalar("loss", *point) for point in launch])
    [run] = logbridge.read(FOLDER)
    assert list(run.series["loss"]) == rows


def test_a_console_of_one_launch_dates_no_other_launch_by_its_learning_rate():
    launches, _ = relaunched((5, 5), (0, 1))
    Path(CONSOLE).write_text("".join(Path(CONSOLE).read_text().splitlines(keepends=True)[6:]))
    [run] = logbridge.read(FOLDER, options=logbridge.Options(timezone=UTC))
    assert list(run.series["loss"])[5:] == launches[1]


def test_a_launch_that_the_table_lacks_stays_a_run_of_its_own():
    relaunched((5, 5), (0, 1))
    table = Path(FOLDER, "metrics.csv").read_text()
    relaunched((5, 5, 6), (0, 1, 2))
    Path(FOLDER, "metrics.csv").write_text(table)
    assert sorted(len(run.series["loss"]) for run in logbridge.read(FOLDER)) == [6, 10]


def test_a_folder_grows_by_a_launch_and_holds_its_console(tracker):
    relaunched((5,), (0,))
    tracker.send(FOLDER)
    _, rows = relaunched((5, 4), (0, 1))
    [run] = tracker.holds_after(FOLDER, CONSOLE)
    assert points(run, "loss") == sorted((n, loss) for n, loss, _ in rows)


def test_launches_that_were_imported_from_the_console_are_not_doubled_by_the_folder(tracker):
    relaunched((5, 4), (0, 1))
    tracker.send(CONSOLE)
    assert "--replace" in tracker.send(FOLDER).results[0].message
    assert sorted(len(run.series["loss"]) for run in tracker.place.runs()) == [4, 5]
    tracker.send(FOLDER, replace=True)
    assert [len(run.series["loss"]) for run in tracker.place.runs()] == [9]


def test_a_console_log_where_ultralytics_was_started_is_a_twin():
    Path(FOLDER, "runs/detect/train").mkdir(parents=True)
    table = "".join(f"{n},{loss},0.{n}5\n" for n, loss in enumerate(LOSSES, 1))
    console = (f"Epoch {n} box_loss: {loss}" for n, loss in enumerate(LOSSES, 1))
    write(
        console, "runs/detect/train/results.csv", f"epoch,train/box_loss,metrics/mAP50(B)\n{table}"
    )
    assert [run.format for run in logbridge.read(FOLDER)] == ["ultralytics-csv"]


def test_detectron2s_launches_at_two_paces_and_a_crash_line_one_step_further():
    slow, quick = detectron2_console(LOSSES), detectron2_console([n + 1 for n in LOSSES])
    slow[-1] = slow[-1].replace("iter: 199", "iter: 200")
    rows = (
        {"iteration": 20 * n + 19, "time": pace, "total_loss": loss + seed}
        for seed, pace in enumerate((0.8113, 0.2113))
        for n, loss in enumerate(LOSSES)
    )
    quick = [line.replace("0.8346", "0.2346") for line in quick]
    write([*slow, "nohup: ignoring input", *quick], "metrics.json", records(rows))
    [run] = logbridge.read(FOLDER)
    assert (len(run.series["total_loss"]), len(run.series["max_mem"])) == (20, 20)


def test_a_rerun_with_the_same_seed_writes_the_same_table_again(tracker):
    for day, epochs in ((14, 4), (20, 6)):
        table = "".join(f"{n},{loss}\n" for n, loss in enumerate(LOSSES[:epochs], 1))
        write(dated(day, range(1, epochs + 1)), "metrics.csv", f"epoch,loss\n{table}")
        assert [result.action for result in tracker.send(FOLDER).results] == ["created"]


def test_a_tables_runs_stay_apart_beside_a_console_that_has_them_all():
    rows = [(model, n, loss + model) for model in (1, 2) for n, loss in enumerate(LOSSES, 1)]
    table = "".join(f"net{model},{n},{loss:.4f}\n" for model, n, loss in rows)
    console = (f"Epoch {n} loss: {loss:.4f}" for _, n, loss in rows)
    write(console, "results.csv", f"model,epoch,loss\n{table}")
    tables = [run for run in logbridge.read(FOLDER) if run.format == "csv"]
    assert [len(run.series["loss"]) for run in tables] == [10, 10]


def test_a_console_of_the_first_and_longer_launch_with_one_seed():
    launches, _ = relaunched((9, 5), (0, 0))
    Path(CONSOLE).write_text("".join(Path(CONSOLE).read_text().splitlines(keepends=True)[:10]))
    [run] = logbridge.read(FOLDER, options=logbridge.Options(timezone=UTC))
    assert list(run.series["loss"])[:9] == launches[0]


def test_a_run_folder_further_down_does_not_part_a_console_from_its_own():
    write((f"Epoch {n} loss: {loss}" for n, loss in enumerate(LOSSES)), "notes.txt", "")
    for folder, seed in (("runs/own", 0), ("old/runs/other", 1)):
        events = [scalar("loss", n, loss + seed, 1e9 + n) for n, loss in enumerate(LOSSES)]
        write_events(Path(FOLDER, folder), 10**9, events)
    assert len(logbridge.read(FOLDER)) == 2
