"""Rows of the "exactly once" table that need a real format's text, and edits in the tracker."""

import json
from datetime import UTC
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from command_line import write_log
from logbridge import Options, Target, import_runs, read, verify
from logbridge.sinks import Limits
from logbridge.sync.plan import Plan
from places import MlflowPlace, TensorBoardPlace


def actions(path, **options):
    return [
        one.action
        for one in import_runs(path, to="tensorboard", options=Options(**options)).results
    ]


def table(rows, day=1):
    lines = [f"{step},2024-03-{day:02} 10:00:{step:02},{1 / step}\n" for step in range(1, rows + 1)]
    Path("metrics.csv").write_text("step,date,loss\n" + "".join(lines))
    return "metrics.csv"


def test_another_time_zone_is_the_same_run_and_appends_on_the_stored_clock():
    tokyo = Options(timezone=ZoneInfo("Asia/Tokyo"))
    assert actions(table(3), timezone=UTC) == ["created"]
    assert actions(table(3), timezone=tokyo.timezone) == ["unchanged"]
    assert actions(table(5), timezone=tokyo.timezone) == ["appended"]
    (run,) = TensorBoardPlace("runs").runs()
    assert [time for _, _, time in run.series["loss"]] == [1709287200 + n for n in range(1, 6)]
    assert verify(table(5), to="tensorboard", options=tokyo).ok


def test_the_same_numbers_exactly_a_day_later_are_another_run():
    assert actions(table(3, day=1)) + actions(table(3, day=2)) == ["created", "created"]


def test_another_step_column_is_refused_rather_than_doubled():
    rows = [{"step": n, "tokens": 1000 * n, "loss": 1 / n} for n in range(1, 5)]
    Path("log.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    assert actions("log.jsonl") + actions("log.jsonl", step_key="tokens") == ["created", "failed"]
    assert actions("log.jsonl", step_key="tokens", replace=True) == ["replaced"]
    assert [run.series["loss"][0][0] for run in TensorBoardPlace("runs").runs()] == [1000]


@pytest.mark.parametrize(("first", "then"), [("keep", "split"), ("split", "keep")])
def test_splitting_later_or_no_longer_is_refused(first, then):
    log = write_log(
        "a.jsonl", *({"step": s, "values": {"loss": 9 - n}} for n, s in enumerate([1, 2, 1, 2]))
    )
    actions(log, on_restart=first)
    before = TensorBoardPlace("runs").runs()
    assert set(actions(log, on_restart=first)) == {"unchanged"}
    assert set(actions(log, on_restart=then)) == {"failed"}
    assert TensorBoardPlace("runs").runs() == before
    actions(log, on_restart=then, replace=True)
    assert sum(len(run.series["loss"]) for run in TensorBoardPlace("runs").runs()) == 4


def test_runs_of_one_file_stay_apart_even_when_they_begin_alike():
    short, long = write_log("a", 3.0, 2.0).read_text(), write_log("b", 3.0, 2.0, 1.0).read_text()
    Path("both.jsonl").write_text(short + long)
    assert actions("both.jsonl") + actions("both.jsonl") == ["created"] * 2 + ["unchanged"] * 2


def test_a_moved_run_folder_is_still_found():
    log = write_log("a.jsonl", 3.0)
    actions(log)
    Path("runs/archive").mkdir()
    Path("runs/a").rename("runs/archive/old")
    assert actions(write_log("a.jsonl", 3.0, 2.0)) == ["appended"]
    assert TensorBoardPlace("runs").folders() == [Path("runs/archive/old")]


def test_edits_in_mlflow_stay_and_foreign_runs_are_untouched():
    place = MlflowPlace(f"sqlite:///{Path('mlflow.db').absolute()}")
    target = Target("mlflow", tracking_uri=place.uri, experiment=place.experiment)
    labels = {"name": "mine", "tags": {"stage": "old"}}
    (result,) = import_runs(write_log("a.jsonl", 3.0), to=target, options=Options(**labels)).results
    client = place.client
    client.update_run(result.run_id, "FAILED", "edited")
    client.set_tag(result.run_id, "stage", "edited")
    foreign = client.create_run(client.get_run(result.run_id).info.experiment_id, run_name="mine")

    labels["tags"] |= {"new": "tag"}
    import_runs("a.jsonl", to=target, options=Options(**labels))
    run = client.get_run(result.run_id)
    assert (run.info.run_name, run.info.status) == ("edited", "FAILED")
    assert (run.data.tags["stage"], run.data.tags["new"]) == ("edited", "tag")

    import_runs("a.jsonl", to=target, options=Options(replace=True))
    assert client.get_run(foreign.info.run_id).info == foreign.info


@pytest.mark.parametrize("first", [0, 1])
def test_native_epochs_count_from_0_whichever_way_the_log_counts(first):
    rows = "".join(f"{first + n},{3 - n},0.{n + 1}\n" for n in range(3))
    Path("results.csv").write_text(f"epoch,train/box_loss,metrics/mAP50(B)\n{rows}")
    (run,) = read("results.csv")
    plan = Plan(run, "mlflow", Limits(), Options(names="native"))
    assert list(plan.series["metrics/mAP50B"].steps) == [0, 1, 2]
