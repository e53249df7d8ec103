import json
import shutil
import signal
import time
from collections import Counter
from pathlib import Path

import pytest
from mlflow import MlflowClient

import logbridge
from backfill.trees import losses, losses_in, run, start_process, write, write_log
from logbridge import Options, Target, UsageError
from logbridge.cli import meter
from logbridge.errors import TrackerUnavailableError
from logbridge.sync import pace
from logbridge_adapters.sinks.tensorboard import folders
from logbridge_adapters.sinks.tensorboard.sink import TensorBoardSink
from servers.process import free_port

TARGETS = [
    Target("tensorboard"),
    Target("mlflow", tracking_uri="store"),
    Target("wandb", offline=True),
]


def write_logs(count):
    for number in range(count):
        write_log(f"logs/job{number:02}", number)


def actions(report):
    return Counter(result.action for result in report.results)


def spy(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or real(*given))
    return calls


def test_a_second_pass_lists_the_tracker_once_and_searches_only_for_what_changed(monkeypatch):
    write_logs(20)
    logbridge.import_runs("logs", to="tensorboard")
    finds, locks = (spy(monkeypatch, TensorBoardSink, name) for name in ("find", "lock"))
    assert actions(logbridge.import_runs("logs", to="tensorboard")) == {"unchanged": 20}
    assert ([keys for _, keys in finds], locks) == ([None], [])
    write_log("logs/job07", 7, steps=9)
    assert actions(logbridge.import_runs("logs", to="tensorboard")) == {
        "unchanged": 19,
        "appended": 1,
    }
    assert len(locks) == 1
    assert losses_in("runs")["job07"] == losses(7, 9)


def test_a_logdir_is_not_scanned_again_for_each_run(monkeypatch):
    write_logs(20)
    scans = spy(monkeypatch, folders.RunFolders, "__iter__")
    assert actions(logbridge.import_runs("logs", to="tensorboard")) == {"created": 20}
    assert len(scans) == 2


def test_an_open_logdir_sees_what_others_add_and_what_the_user_moves():
    write_log("a", 1)
    sink = TensorBoardSink("runs")
    keys = logbridge.read("a")[0]._identity.keys
    assert not list(sink.find(keys))
    logbridge.import_runs("a", to="tensorboard")
    assert [Path(one.link).name for one in sink.find(keys)] == ["a"]
    Path("runs/a").rename("runs/best")
    assert [Path(one.link).name for one in sink.find(keys)] == ["best"]
    shutil.rmtree("runs")
    assert not list(sink.find(keys))


def test_a_tracker_that_is_down_fails_once_and_spares_the_others():
    write_logs(12)
    down = Target("mlflow", tracking_uri=f"http://kim:hunter2@127.0.0.1:{free_port()}")
    options = Options(retry_for=0, report="report.json")
    report = logbridge.import_runs("logs", to=[down, "tensorboard"], options=options)
    assert (actions(report), report.complete) == ({"failed": 1, "created": 12}, False)
    assert actions(logbridge.import_runs("logs", to=down, options=options)) == {"failed": 1}
    assert "hunter2" not in Path("report.json").read_text()
    with pytest.raises(UsageError, match="give --tracking-uri"):
        logbridge.undo("report.json")
    with pytest.raises(TrackerUnavailableError):
        logbridge.undo("report.json", to=down, options=Options(retry_for=0))


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.tracker)
def test_undo_removes_just_what_the_job_created_and_has_not_grown(target):
    write_logs(4)
    logbridge.import_runs("logs/job00", to=target)
    write_log("logs/job00", 0, steps=7)
    logbridge.import_runs("logs", to=target, options=Options(report="report.json"))
    write_log("logs/job01", 1, steps=8)
    logbridge.import_runs("logs/job01", to=target)

    plan = logbridge.undo("report.json", options=Options(dry_run=True))
    assert actions(logbridge.verify("logs", to=target)) == {"verified": 4}
    for report in (plan, logbridge.undo("report.json")):
        assert {result.name: (result.action, result.message) for result in report.results} == {
            "job01": ("skipped", "it has grown by 3 points since the import"),
            "job02": ("removed", None),
            "job03": ("removed", None),
        }
    again = logbridge.import_runs("logs", to=target)
    assert [one.action for one in again.results] == ["unchanged"] * 2 + ["created"] * 2
    assert actions(logbridge.undo("report.json")) == {"skipped": 1}


def test_undo_keeps_a_run_to_which_the_user_logged_and_one_that_replaced_another(monkeypatch):
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    write_logs(1)
    report = logbridge.import_runs("logs", to=TARGETS[1])
    MlflowClient(Path("store").absolute().as_uri()).log_metric(report.results[0].run_id, "f1", 1)
    assert actions(logbridge.undo(report)) == {"skipped": 1}
    replaced = logbridge.import_runs("logs", to=TARGETS[1], options=Options(replace=True))
    assert actions(logbridge.undo(replaced)) == {"skipped": 1}


def test_undo_asks_first_and_works_from_any_folder(monkeypatch, tmp_path):
    write_logs(2)
    run("import", "logs", "--to", "tensorboard", env={"LOGBRIDGE_REPORT": "report.json"})
    report, logdir = Path("report.json").absolute(), Path("runs").absolute()
    monkeypatch.chdir(tmp_path)
    refused, unattended = run("undo", report, input="n\n"), run("undo", report, input="")
    assert "Remove 2 runs?" in refused.stderr
    assert (refused.exit_code, unattended.exit_code, len(losses_in(logdir))) == (1, 2, 2)
    assert run("undo", report, input="y\n").exit_code == 0
    assert not losses_in(logdir)


def test_a_report_is_continued_only_by_the_same_paths_and_overwrites_nothing_else():
    write_logs(2)
    options = Options(report="report.json")
    for path in ("logs/job00", "logs/job01", "logs/job01"):
        logbridge.import_runs(path, to="tensorboard", options=options)
    logbridge.undo("report.json")
    assert list(losses_in("runs")) == ["job00"]
    precious = write("notes.json", '{"version": 1}')
    with pytest.raises(UsageError, match="not a report"):
        logbridge.import_runs("logs", to="tensorboard", options=Options(report=precious))
    assert precious.read_text() == '{"version": 1}'


@pytest.mark.parametrize(("stop", "jobs"), [(signal.SIGTERM, 2), (signal.SIGKILL, 1)])
def test_an_interrupted_job_leaves_a_report_and_one_undo_covers_both_passes(stop, jobs):
    write_logs(40)
    command = ["import", "logs", "--to", "tensorboard", "--report", "report.json"]
    with start_process(*command, "--max-rate", 10, "--jobs", jobs) as process:
        while len(list(Path("runs").glob("job*"))) < 3:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    report = json.loads(Path("report.json").read_text())
    assert (report["version"], report["ok"], report["complete"]) == (1, False, False)
    assert run(*command).exit_code == 0
    assert losses_in("runs") == {f"job{number:02}": losses(number) for number in range(40)}
    assert actions(logbridge.undo("report.json")) == {"removed": 40}
    assert not losses_in("runs")


def test_max_rate_spaces_the_writes(monkeypatch):
    class Clock:
        now = 100.0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds

    monkeypatch.setattr(pace, "time", clock := Clock())
    appends = spy(monkeypatch, TensorBoardSink, "append")
    write_log("logs/a", 1, steps=30)
    write_log("logs/b", 2, steps=30)
    logbridge.import_runs("logs", to="tensorboard", options=Options(max_rate=10))
    assert [len(samples) for *_, samples in appends] == [10] * 6
    assert clock.now == 105


def test_progress_shows_runs_rate_and_time_left(monkeypatch):
    monkeypatch.setattr(meter, "_PLAIN_LINE_SECONDS", 0)
    write_logs(3)
    lines = run("import", "logs", "--to", "tensorboard").stderr.splitlines()
    assert lines[-1].startswith("2 of 3 logs, 2 runs, ")
    assert "points/s, 0:0" in lines[-1]
    assert lines[-1].endswith(" left")
