"""Two files of one training make one run, although their writers differ in small ways."""

import json
from array import array
from datetime import UTC, datetime

import pytest

import logbridge
from event_files import scalar, write_events

LOSSES = [0.9134, 0.7421, 0.6218, 0.5533, 0.4871, 0.4419, 0.4102, 0.3877, 0.3615, 0.3391]
TEN_O_CLOCK = datetime(2021, 5, 4, 10, tzinfo=UTC).timestamp()


@pytest.fixture
def read(tmp_path):
    def read(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return logbridge.read(tmp_path, options=logbridge.Options(timezone=UTC))

    return read


def records(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def mmcv_rows(epoch, losses):
    return [
        {"mode": "train", "epoch": epoch, "iter": 50 * n, "memory": 9, "loss": loss, "time": 1.0}
        for n, loss in enumerate(losses, 1)
    ]


def mmcv_text(rows):
    return "".join(
        f"2021-05-04 10:0{n}:50,000 - mmdet - INFO - Epoch [{row['epoch']}][{row['iter']}/150]\t"
        f"lr: 2.000e-02, eta: 0:10:00, time: 1.000, data_time: 0.010, loss: {row['loss']}\n"
        for n, row in enumerate(rows)
    )


def test_a_console_that_prints_some_epochs_of_a_history(read):
    printed = "".join(f"Epoch {n}/10 Train Loss: {LOSSES[n - 1]}\n" for n in (1, 5, 10))
    [run] = read({"train.log": printed, "history.json": json.dumps({"train_loss": LOSSES})})
    assert {name: list(one.values) for name, one in run.series.items()} == {"train_loss": LOSSES}


@pytest.mark.parametrize(("more", "time", "runs"), [(0, 0.8113, 1), (0.5, 0.8113, 2), (0, 0.4, 2)])
def test_timings_that_are_averaged_differently(read, more, time, runs):
    steps = dict(zip(range(19, 200, 20), LOSSES, strict=True))
    printed = "".join(
        f"[05/04 10:00:{n // 20:02}] d2.utils.events INFO:  eta: 0:01:00  iter: {n}  "
        f"total_loss: {loss + more:.4f}  time: 0.8346  lr: 0.002  max_mem: 3143M\n"
        for n, loss in steps.items()
    )
    rows = ({"iteration": n, "time": time, "total_loss": loss} for n, loss in steps.items())
    assert len(read({"log.txt": printed, "metrics.json": records(rows)})) == runs


def test_launches_that_were_appended_to_both_files(read):
    launches = [list(enumerate(one, 1)) for one in (LOSSES, [loss + 1 for loss in LOSSES])]
    printed = "".join(
        "nohup: ignoring input\n" + "".join(f"Epoch {n} loss: {loss:.4f}\n" for n, loss in launch)
        for launch in launches
    )
    table = "epoch,loss\n" + "".join(f"{n},{loss}\n" for launch in launches for n, loss in launch)
    runs = read({"train.log": printed, "metrics.csv": table})
    assert sum(run.points for run in runs) == 2 * len(LOSSES)


def test_many_launches_side_by_side_each_keep_their_twin(read):
    files = {}
    for day in range(1, 10):
        rows = mmcv_rows(1, [loss + day for loss in LOSSES[:3]])
        files[f"2021050{day}_100000.log"] = mmcv_text(rows)
        files[f"2021050{day}_100000.log.json"] = records(rows)
    assert len(read(files)) == 9


def test_a_trial_that_is_kept_at_two_precisions(read):
    rows = [
        {"loss": loss, "done": False, "training_iteration": n, "trial_id": "a", "time_total_s": n}
        | {"timestamp": int(TEN_O_CLOCK) + n}
        for n, loss in enumerate(array("f", LOSSES), 1)
    ]
    short = (row | {"loss": loss} for row, loss in zip(rows, LOSSES, strict=True))
    cells = [rows[0], *(row.values() for row in short)]
    table = "".join(",".join(map(str, row)) + "\n" for row in cells)
    [run] = read({"result.json": records(rows), "progress.csv": table})
    assert (run.format, len(run.series["loss"])) == ("ray", len(LOSSES))


def test_a_clock_with_no_zone_gives_way_to_one_with_a_zone(read, tmp_path):
    rows = mmcv_rows(1, LOSSES[:3])
    times = [TEN_O_CLOCK - 8 * 3600 + 50 + 60 * n for n in range(3)]
    events = [
        scalar("loss", row["iter"], row["loss"], at) for row, at in zip(rows, times, strict=True)
    ]
    write_events(tmp_path, times[0], events)
    table = "step,loss\n" + "".join(f"{row['iter']},{row['loss']}\n" for row in rows)
    [run] = read({"a.log": mmcv_text(rows), "metrics.csv": table})
    assert list(run.series["loss"].times) == times


@pytest.mark.parametrize(
    ("tag", "logged", "runs"),
    [
        ("Loss/Validation", LOSSES, 1),
        ("Loss/Validation", LOSSES[:2], 2),
        ("Loss/Validation", [*LOSSES[:9], 0.25], 2),
        ("Error/test", LOSSES, 2),
    ],
)
def test_names_with_their_words_in_another_order(read, tmp_path, tag, logged, runs):
    events = [scalar(tag, n, loss, TEN_O_CLOCK + n) for n, loss in enumerate(logged)]
    write_events(tmp_path, TEN_O_CLOCK, events)
    printed = "".join(f"Epoch {n} Val Loss: {loss}\n" for n, loss in enumerate(LOSSES, 1))
    found = read({"train.log": printed})
    assert [len(run.series) for run in found] == [1] * runs


@pytest.mark.parametrize("names", [("lr_head", "lr_group0"), ("eps", "ep_epsilons")])
def test_a_schedule_under_two_names_joins_nothing(read, names):
    rows = [(n, 0.5 / n, loss) for n, loss in enumerate(LOSSES, 1)]
    printed = "".join(f"Epoch {n} {names[0]}: {lr:.4f} loss: {loss}\n" for n, lr, loss in rows)
    table = f"epoch,{names[1]},cost\n" + "".join(f"{n},{lr},{loss + 1}\n" for n, lr, loss in rows)
    assert len(read({"train.log": printed, "metrics.csv": table})) == 2


def test_a_resumed_mmcv_log_is_dated_by_its_own_iterations(tmp_path):
    rows = mmcv_rows(11, LOSSES[:3])
    (tmp_path / "20210504_100000.log").write_text(mmcv_text(rows))
    (path := tmp_path / "20210504_100000.log.json").write_text(records(rows))
    [run] = logbridge.read(path, options=logbridge.Options(timezone=UTC))
    assert [at - TEN_O_CLOCK for at in run.series["loss"].times] == [50, 100, 150]


def test_an_mmcv_log_with_only_validation(read):
    header = {"env_info": "linux", "seed": 1, "config": "depth = 18\n"}
    rows = ({"mode": "val", "epoch": n, "iter": 18, "accuracy": n / 10} for n in (1, 2, 3))
    [run] = read({"20210504_100000.log.json": records([header, *rows])})
    assert {name: list(one.steps) for name, one in run.series.items()} == {"accuracy": [1, 2, 3]}
    assert (run.start, run.params["depth"]) == (TEN_O_CLOCK, 18)
