"""A run folder of a job that was resumed or launched again: each point once, at its own time."""

import os
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest

import logbridge
from event_files import scalar, write_events
from twin_folders import CONSOLE, FOLDER, LOSSES, dated, detectron2_console, points, records, write

BEGAN, HOUR = 1_615_716_007, 3600


def launch(epochs, seed, hours):
    return [(n, round(LOSSES[n - 1] + seed, 4), BEGAN + HOUR * hours + 60 * n) for n in epochs]


def relaunched(lengths, seeds):
    """Each launch's points, a day after the one before, in a console log and in a table."""
    launches = [
        launch(range(1, length + 1), seed, 24 * day)
        for day, (length, seed) in enumerate(zip(lengths, seeds, strict=True))
    ]
    console = []
    for one in launches:
        console.append("nohup: ignoring input")
        for n, loss, time in one:
            clock = f"{datetime.fromtimestamp(time, UTC):%F %T}"
            console.append(f"{clock} INFO Epoch {n} loss: {loss} lr: 0.00{n} memory: {time % 997}")
    rows = [point for one in launches for point in one]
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
    for one in launches:
        write_events(Path(FOLDER), one[0][2], [scalar("loss", *point) for point in one])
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
    assert not any(note.warning for run in tables for note in run.notes)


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


def write_table(rows, path="metrics.csv"):
    text = "".join(f"{n},{loss},{1 / n}\n" for n, loss, _ in rows)
    Path(FOLDER, path).parent.mkdir(parents=True, exist_ok=True)
    Path(FOLDER, path).write_text(f"epoch,loss,lr\n{text}")


def log_events(rows, folder=""):
    pairs = [(("loss", n, loss, time), ("lr", n, 1 / n, time)) for n, loss, time in rows]
    events = [scalar(*point) for pair in pairs for point in pair]
    write_events(Path(FOLDER, folder), rows[0][2], events)


def test_ultralytics_first_run_is_no_training_folder_of_keras():
    rows, folder = launch(range(1, 9), 0, 0), "runs/detect/train"
    write_table(rows, f"{folder}/results.csv")
    log_events(rows, folder)
    Path(FOLDER, folder, "args.yaml").write_text("task: detect\n")
    Path(FOLDER, "runs/detect/train2").mkdir()
    log_events(other := launch(range(1, 9), 1, 5), "runs/detect/train2")
    assert [run.series["loss"].times[0] for run in logbridge.read(FOLDER)] == [
        rows[0][2],
        other[0][2],
    ]


def test_a_resume_that_is_imported_after_the_crash_keeps_its_date(tracker):
    crashed, resumed = launch(range(1, 7), 0, 0), launch(range(5, 11), 1, 30)
    write_table(crashed[:4])  # as at the last checkpoint
    log_events(crashed)
    tracker.send(FOLDER)
    write_table(crashed[:4] + resumed)
    log_events(resumed)
    [run] = tracker.holds_after(FOLDER)
    assert sorted(time for *_, time in run.series["loss"]) == [t for *_, t in crashed + resumed]


def test_a_step_that_was_run_again_is_not_dated_by_its_rate():
    crashed, resumed = launch(range(1, 7), 0, 0), launch(range(6, 11), 1, 30)
    write_table(crashed[:5] + resumed)
    log_events(crashed)
    log_events(resumed)
    [run] = logbridge.read(FOLDER)
    assert list(run.series["loss"]) == crashed[:5] + resumed
    assert [note.count for note in run.notes if "ran again" in note.text] == [1]
    assert not any(note.warning or "every point was kept" in note.text for note in run.notes)


def test_a_training_that_an_overwritten_table_has_lost_gets_a_warning():
    first, second = launch(range(1, 7), 0, 0), launch(range(1, 11), 1, 30)
    write_table(second)
    log_events(first)
    log_events(second)
    [run] = logbridge.read(FOLDER)
    [warning] = (note for note in run.notes if note.warning)
    assert "--exclude-path metrics.csv" in warning.text
    [whole] = logbridge.read(FOLDER, options=logbridge.Options(exclude_paths=["metrics.csv"]))
    assert len(whole.series["loss"]) == 16


def test_times_of_day_give_way_to_events_where_days_lie_between_launches():
    launches = launch(range(1, 6), 0, 0), launch(range(6, 11), 0, 50)
    rows = [*launches[0], *launches[1]]
    console = (
        f"[{datetime.fromtimestamp(time, UTC):%T}] Epoch {n} loss: {loss}" for n, loss, time in rows
    )
    write(console, "notes.txt", "")
    os.utime(CONSOLE, (rows[-1][2],) * 2)
    write_table(rows)
    for one in launches:
        log_events(one)
    [run] = logbridge.read(FOLDER, options=logbridge.Options(timezone=UTC))
    assert list(run.series["loss"]) == rows


def test_a_console_that_a_resumed_job_has_overwritten(tracker):
    """It counts from 1 and the table from 0, and only it has the memory."""
    for epochs in (range(1, 5), range(5, 11)):
        table = "".join(f"{n},{loss}\n" for n, loss in enumerate(LOSSES[: epochs[-1]]))
        console = (f"Epoch {n} loss: {LOSSES[n - 1]} memory: 2.5" for n in epochs)
        write(console, "metrics.csv", f"epoch,loss\n{table}")
        [run] = tracker.holds_after(FOLDER)
    assert points(run, "loss") == list(enumerate(LOSSES))
    assert points(run, "memory") == [(n, 2.5) for n in range(10)]


def test_a_folder_that_grows_keeps_the_zone_of_its_first_import(tracker):
    for epochs, zone in ((4, UTC), (8, timezone(timedelta(hours=9)))):
        _, rows = relaunched((epochs,), (0,))
        assert tracker.send(FOLDER, timezone=zone).ok
    [run] = tracker.place.runs()
    assert sorted(time for *_, time in run.series["loss"]) == [time for *_, time in rows]
