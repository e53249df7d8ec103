"""A run folder is one run, made from the best of each file."""

import json
import shutil
from pathlib import Path

import pytest

import logbridge
from event_files import scalar, write_events
from fixture_logs import FIXTURES
from logbridge.assembly.agreement import agree
from logbridge.assembly.naming import default_name
from logbridge.locations import LocalPath

T = 1_700_000_000
PLANNED = 100


def history(last, first=10, differs_from=None):
    """Trainer's rows. A run that `differs_from` a step has the same seed, and then goes its way."""
    return [
        {
            "loss": round(3 / (1 + step / 37) + 0.1 * (step >= (differs_from or 10**9)), 4),
            "learning_rate": (PLANNED - step) * 1.1e-6,
            "epoch": step / 30,
            "num_input_tokens_seen": step * 512,
            "step": step,
        }
        for step in range(first, last + 1, 10)
    ]


def write_state(folder, rows):
    folder.mkdir(parents=True, exist_ok=True)
    state = {"global_step": rows[-1]["step"], "log_history": rows, "max_steps": PLANNED}
    (folder / "trainer_state.json").write_text(json.dumps(state, indent=2))
    return folder / "trainer_state.json"


def write_checkpoint(folder, rows):
    return write_state(folder / f"checkpoint-{rows[-1]['step']}", rows)


def write_console(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as stream:
        for row in rows:
            bar = f"{row['step']}%|#| {row['step']}/{PLANNED} [00:10<00:10,  1.00it/s]\n"
            shown = {k: round(v, 2) if k == "epoch" else v for k, v in row.items() if k != "step"}
            stream.write(f"{bar}{shown}\n{bar}")
    return path


def write_trainer_events(folder, rows, start=T):
    events = [
        scalar(f"train/{name}", row["step"], value, start + 7.0 * (n + 1))
        for n, row in enumerate(rows)
        for name, value in row.items()
        if name != "step"
    ]
    return write_events(folder / "runs" / f"launch-{start}", start, events)


def curve(rows):
    return [(row["step"], row["loss"]) for row in rows]


def losses(run):
    return [point[:2] for point in run.series.get("loss") or run.series["train/loss"]]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "job" / "bert-base"


@pytest.fixture
def whole_folder(out):
    rows = history(100)
    return {
        "checkpoint": write_checkpoint(out, rows[:5]),
        "state": write_checkpoint(out, rows),
        "console": write_console(out / "train.log", rows),
        "events": write_trainer_events(out, rows),
    }


def test_checkpoints_collapse_into_the_longest(out):
    for last in (20, 90, 100):
        write_checkpoint(out, history(last))
    (run,) = logbridge.read(out)
    assert (run.name, run.source, losses(run)) == ("bert-base", str(out), curve(history(100)))
    assert "an earlier copy of this log counts once (2 times)" in map(str, run.notes)


def test_a_finished_run_that_was_taken_further_is_one_run(out):
    closing = {"train_loss": 2.0, "train_runtime": 9.0, "total_flos": 1.0, "step": 30}
    closing |= {"train_steps_per_second": 3.3, "train_samples_per_second": 26.6}
    write_state(out, [*history(30), closing])
    write_checkpoint(out, history(40))
    (run,) = logbridge.read(out)
    assert (losses(run), run.outcome) == (curve(history(40)), "killed")


@pytest.mark.parametrize("differs_from", [10, 30])
def test_two_lineages_in_a_reused_folder_are_two_runs(out, differs_from):
    for rows in (history(80), history(100), history(30, 10, differs_from)):
        write_checkpoint(out, rows)
    write_checkpoint(out, other := history(40, 10, differs_from))
    assert [losses(run) for run in logbridge.read(out)] == [curve(history(100)), curve(other)]


def test_copies_must_be_exact(out):
    write_checkpoint(out, history(50))
    write_checkpoint(out, [{**row, "loss": row["loss"] + 1e-5} for row in history(20)])
    assert len(logbridge.read(out)) == 2


def test_twins_count_once_with_the_states_values_and_the_events_times(out, whole_folder):
    (run,) = logbridge.read(out)
    assert (run.name, run.format, run.time_kind) == ("bert-base", "hf-trainer-state", "derived")
    assert set(run.series) == {"loss", "learning_rate", "epoch", "num_input_tokens_seen"}
    assert losses(run) == curve(history(100))
    assert list(run.series["epoch"].values) == [row["epoch"] for row in history(100)]
    assert list(run.series["loss"].times) == [T + 7 * n for n in range(1, 11)]
    assert (run.start, run.end) == (T, T + 70)


def test_a_console_log_beside_the_output_folder_is_a_twin(out):
    write_checkpoint(out, history(50))
    write_console(out.parent / "slurm-17.out", history(50))
    assert [run.name for run in logbridge.read(out.parent)] == ["bert-base"]


def test_points_after_the_last_checkpoint_come_from_a_twin(out):
    write_checkpoint(out, history(50))
    write_console(out / "train.log", history(60))
    write_trainer_events(out, history(70))
    (run,) = logbridge.read(out)
    assert losses(run) == [(step, pytest.approx(value)) for step, value in curve(history(70))]
    assert list(run.series["loss"].times) == [T + 7 * n for n in range(1, 8)]


@pytest.mark.parametrize("differs_from", [None, 60])
def test_each_launch_of_a_resumed_run_dates_its_own_points(out, differs_from):
    write_checkpoint(out, history(100))
    write_trainer_events(out, history(70, differs_from=differs_from))
    write_trainer_events(out, history(100, first=60), start=T + 1000)
    (run,) = logbridge.read(out)
    assert losses(run) == curve(history(100))
    assert list(run.series["loss"].times) == [
        *(T + 7 * n for n in range(1, 6)),
        *(T + 1000 + 7 * n for n in range(1, 6)),
    ]


def test_events_of_an_earlier_attempt_stay_a_run_of_their_own(out):
    write_checkpoint(out, history(100))
    write_trainer_events(out, history(50, differs_from=10))
    write_trainer_events(out, history(100), start=T + 1000)
    runs = {run.format: run for run in logbridge.read(out)}
    assert (runs["tfevents"].start, runs["hf-trainer-state"].start) == (T, T + 1000)


def test_three_unrelated_logs_are_three_runs(tmp_path):
    write_console(tmp_path / "a.log", history(50))
    (tmp_path / "b.csv").write_text("step,loss\n10,0.9\n20,0.8\n30,0.7\n")
    lines = (json.dumps({"step": n, "reward": n % 3}) + "\n" for n in range(5))
    (tmp_path / "c.jsonl").write_text("".join(lines))
    assert [run.name for run in logbridge.read(tmp_path)] == ["a", "b", "c"]


def test_a_shared_schedule_joins_nothing(tmp_path):
    write_state(tmp_path, history(50))
    rows = [{k: v for k, v in row.items() if k != "loss"} | {"f1": 0.5} for row in history(50)]
    write_trainer_events(tmp_path, rows)
    assert len(logbridge.read(tmp_path)) == 2


def test_a_sweep_with_one_seed_stays_apart(tmp_path):
    sweep = {"long": history(100), "other": history(100, 10, 50), "short": history(40)}
    for n, (name, rows) in enumerate(sweep.items()):
        write_checkpoint(tmp_path / name, rows)
        write_trainer_events(tmp_path / name, rows, start=T + 1000 * n)
    assert [(run.name, losses(run), run.start) for run in logbridge.read(tmp_path)] == [
        (name, curve(rows), T + 1000 * n) for n, (name, rows) in enumerate(sweep.items())
    ]


def test_loose_twins_of_a_sweep_go_with_their_own_run(tmp_path):
    for name, rows in {"long": history(100), "short": history(40)}.items():
        write_state(tmp_path, rows).rename(tmp_path / f"{name}.json")
        write_console(tmp_path / f"job-{len(rows)}.log", rows)
    runs = logbridge.read(tmp_path, options=logbridge.Options(attach=True))
    assert [[file.name for file in run.attachments] for run in runs] == [
        ["long.json", "job-10.log"],
        ["short.json", "job-4.log"],
    ]


def imported(*paths):
    """The one run that the tracker holds after importing each path in turn."""
    target = logbridge.Target("tensorboard", logdir="tracker")
    for path in paths:
        report = logbridge.import_runs(path, to=target)
        assert report.ok, report.results
    for path in paths:
        assert logbridge.verify(path, to=target).ok
        assert [r.action for r in logbridge.import_runs(path, to=target).results] == ["unchanged"]
    (run,) = logbridge.read("tracker")
    return run


@pytest.mark.parametrize("order", [1, -1], ids=["file first", "folder first"])
@pytest.mark.parametrize("file", ["checkpoint", "state", "console", "events"])
def test_a_file_and_its_folder_are_one_run(out, whole_folder, file, order):
    run = imported(*[whole_folder[file], out][::order])
    assert [len(series) for series in run.series.values()] == [10] * 4
    assert losses(run) == [(step, pytest.approx(value)) for step, value in curve(history(100))]


@pytest.mark.parametrize("order", [1, -1], ids=["file first", "folder first"])
@pytest.mark.parametrize("case", ["keras-fit", "pytorch-charts", "pytorch-resumed"])
def test_any_event_file_and_its_folder_are_one_run(case, order):
    folder = FIXTURES / "tfevents" / case
    (whole,) = logbridge.read(folder)
    for file in set(folder.rglob("*tfevents*")) - set(folder.glob("*.v2")):  # that has no points
        shutil.rmtree("tracker", ignore_errors=True)
        run = imported(*[file, folder][::order])
        assert {name: sorted(one) for name, one in run.series.items()} == {
            name: sorted(one) for name, one in whole.series.items()
        }


def test_a_live_folder_grows_into_the_same_run(out):
    uri = f"sqlite:///{Path('mlflow.db').absolute()}"
    target = logbridge.Target("mlflow", tracking_uri=uri)
    for saved, logged, action in (
        (30, 50, "created"),
        (60, 80, "appended"),
        (100, 100, "appended"),
    ):
        write_checkpoint(out, history(saved))
        write_trainer_events(out, history(logged))
        assert [r.action for r in logbridge.import_runs(out, to=target).results] == [action]
        assert logbridge.verify(out, to=target).ok
    (run,) = logbridge.read("mlflow.db")
    assert losses(run) == [(step, pytest.approx(value)) for step, value in curve(history(100))]
    assert list(run.series["loss"].times) == [T + 7 * n for n in range(1, 11)]


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/x/bert/checkpoint-500/trainer_state.json", "bert"),
        ("/x/bert/logging.jsonl", "bert"),
        ("/x/bert/logs/train.log.gz", "bert"),
        ("/x/bert/tensorboard", "bert"),
        ("/x/bert/lightning_logs/version_3/metrics.csv", "bert-version_3"),
        ("/x/resnet/20240102_030405", "resnet-20240102_030405"),
        ("/x/lr-0.1.csv", "lr-0.1"),
        ("/x/slurm-1234.out", "slurm-1234"),
    ],
)
def test_default_names(path, name):
    assert default_name(LocalPath.of(path)) == name


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        (0.33, 1 / 3, True),
        (0.1, 0.10000000149, True),
        (1.235e5, 123456.0, True),
        (-1.48e3, -1477.53, True),
        (0.0034023, 0.00340224989, True),
        (0.000997027027, 0.0009970299433916807, True),
        (1480.0, 1486.0, False),
        (float("nan"), float("nan"), True),
        (0.3331, 0.3333, False),
        (1e-5, 2e-5, False),
        (float("inf"), 1e300, False),
    ],
)
def test_values_agree_as_far_as_they_were_rounded(a, b, same):
    assert agree(a, b) is same
