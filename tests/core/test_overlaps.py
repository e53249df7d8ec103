"""Logs and stored runs that are not one to one, and imports in an awkward order."""

import json
import shutil
from pathlib import Path

import pytest

from command_line import logbridge, write_log
from event_files import scalar, write_events
from logbridge import Options, import_runs, read, verify
from places import TensorBoardPlace

START = 1_700_000_000


def send(path, **options):
    (result,) = import_runs(path, to="tensorboard", options=Options(**options)).results
    return result


def verifies(path, **options):
    return verify(path, to="tensorboard", options=Options(**options)).ok


def stored():
    return TensorBoardPlace("runs").runs()


def job(path, steps, seed=1, *more, **start):
    rows = ({"step": n, "values": {"loss": seed / n}, "time": START + n} for n in steps)
    return write_log(path, *rows, *more, **start)


def test_the_logs_of_a_requeued_job_are_one_run_under_one_id():
    first = job("slurm-1.out", [1, 2, 3], 1, {"event": "end", "outcome": "killed"})
    second = job("slurm-2.out", [3, 4], 2)
    assert [send(log, id="k").action for log in (first, second)] == ["created", "appended"]
    assert send(job(second, [3, 4, 5], 2), id="k").written == 1
    for log in (first, second, first):
        assert send(log, id="k").action == "unchanged"
        assert verifies(log, id="k")
    (run,) = stored()
    assert [(step, time - START) for step, _, time in run.series["loss"]] == [
        (step, step) for step in (1, 2, 3, 3, 4, 5)
    ]


@pytest.mark.parametrize("requeued", [False, True])
def test_other_numbers_from_the_beginning_are_no_sequel(requeued):
    send(job("a", [1, 2, 3]), id="k")
    if requeued:
        send(job("b", [4, 5]), id="k")
    assert "--replace" in send(job("c", [1, 2, 3], seed=2), id="k").message


def test_without_an_id_a_log_that_begins_later_is_another_run():
    assert [send(job("a", steps)).action for steps in ([1, 2, 3], [3, 4])] == ["created"] * 2


def test_a_later_launch_with_the_same_seed_and_then_the_folder():
    Path("exp").mkdir()
    for start in (START, START + 100):
        write_events(Path("exp"), start, [scalar("loss", n, 1 / n, start + n) for n in (1, 2, 3)])
    send(max(Path("exp").iterdir()))
    assert send("exp").written == 3
    (run,) = stored()
    assert sorted(time - START for _, _, time in run.series["loss"]) == [1, 2, 3, 101, 102, 103]


def test_a_folder_whose_files_are_separate_runs_is_refused_until_replaced():
    for part, seed in (("train", 1), ("validation", 2)):
        Path("exp", part).mkdir(parents=True)
        events = [scalar("epoch_loss", n, seed / n, START + 10 * n + seed) for n in (1, 2, 3)]
        write_events(Path("exp", part), START + seed, events)
        send(f"exp/{part}")
    before = stored()
    assert "one by one" in send("exp").message
    assert stored() == before
    assert send("exp", replace=True).action == "replaced"
    assert [sorted(run.series) for run in stored()] == [["epoch_loss", "val/epoch_loss"]]


def test_a_twin_finds_the_run_once_their_folder_was_imported():
    Path("exp").mkdir()
    history = [{"loss": round(1 / n, 4), "epoch": n / 10, "step": n} for n in range(1, 6)]
    state = {"global_step": 5, "max_steps": 9, "log_history": history}
    Path("exp/trainer_state.json").write_text(json.dumps(state))
    Path("exp/metrics.csv").write_text(
        "step,loss\n" + "".join(f"{row['step']},{row['loss']}\n" for row in history)
    )
    for path in ("exp/trainer_state.json", "exp", "exp/metrics.csv"):
        send(path)
    assert len(stored()) == 1
    assert send("exp").action == "unchanged"


def test_reading_an_earlier_series_does_not_make_another_run():
    """As when inference, or a later logbridge, finds more lines."""
    short = job("log", [2, 3]).read_text()
    send("log")
    header, rows = job("log", [2, 3, 4]).read_text().split("\n", 1)
    warm_up = json.dumps({"step": 1, "values": {"acc": 0.1}, "time": START + 1})
    Path("log").write_text(f"{header}\n{warm_up}\n{rows}")
    assert send("log").written == 2
    Path("log").write_text(short)
    assert send("log").action == "unchanged"
    assert len(stored()) == 1


def test_a_narrower_import_does_not_forget_a_renaming():
    def log(rows):
        return write_log("m", *({"step": n, "values": {"loss": n, "acc": n}} for n in range(rows)))

    send(log(3), rename={"acc": "A"})
    send(log(4), include=["loss"])
    assert "--replace" in send(log(4)).message
    assert send(log(4), rename={"acc": "A"}).written == 1


def test_a_finished_run_is_resumed_imported_half_way_and_finishes_again():
    def state(steps, finished):
        history = [{"loss": 1 / n, "epoch": n / 10, "step": n} for n in range(1, steps + 1)]
        history += [{"train_runtime": steps, "train_loss": 1 / steps, "step": steps}] * finished
        Path("trainer_state.json").write_text(
            json.dumps({"global_step": steps, "log_history": history})
        )
        return "trainer_state.json"

    for steps, finished in ((3, True), (5, False), (6, False), (8, True)):
        assert send(state(steps, finished)).ok
        assert verifies("trainer_state.json")
    (run,) = stored()
    assert [point[0] for point in run.series["train_runtime"]] == [3, 8]


def test_a_short_and_a_long_log_that_both_exist_get_a_warning_whose_remedy_works():
    short, long = write_log("ep2/log", 3.0, 2.0), write_log("ep3/log", 3.0, 2.0, 1.0)
    send(short)
    (warning,) = send(long).warnings
    assert "ep2" in warning and "--status finished --replace" in warning
    send(short, status="finished", replace=True)
    assert [send(log).warnings for log in (long, short, long)] == [[], [], []]
    assert sorted(len(run.series["loss"]) for run in stored()) == [2, 3]


def test_a_log_that_was_moved_and_grew_gets_no_warning():
    send(write_log("a/log", 3.0, 2.0))
    shutil.rmtree("a")
    result = send(write_log("b/log", 3.0, 2.0, 1.0))
    assert (result.action, result.warnings) == ("appended", [])


def test_a_made_up_date_is_no_template_field():
    log = write_log("a", 3.0)
    assert "no date of its own" in logbridge("inspect", log, "--name", "{date}").stderr
    assert read(log, options=Options(name="{date|undated}"))[0].name == "undated"
    dated = logbridge("inspect", log, "--name", "{date}", "--start-time", "2020-01-02T12:00")
    assert dated.stdout.startswith("2020-01-02\n")
