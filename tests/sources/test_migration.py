"""From one tracker to another, with nothing lost on the way."""

import math
import os
import socket
import subprocess
import sys
import time
import urllib.request
from array import array
from pathlib import Path

import pytest
from mlflow.artifacts import download_artifacts

import logbridge
from event_files import scalar, write_events
from logbridge import Options, Target
from standin.wandb_setting import server_fixture  # noqa: F401

T = 1_700_000_000
ATTACH = Options(attach=True)


def migrate(source, target, options=None, actions=("created",)):
    report = logbridge.import_runs(source, to=target, options=options)
    assert sorted(result.action for result in report.results) == sorted(actions), report.results
    again = logbridge.import_runs(source, to=target, options=options)
    assert {result.action for result in again.results} <= {"unchanged", "skipped"}
    assert logbridge.verify(source, to=target, options=options).ok


def database(name):
    return Target("mlflow", tracking_uri=f"sqlite:///{Path(name).absolute()}")


def points(run):
    return {
        name: [(step, repr(value), round(time, 3)) for step, value, time in series]
        for name, series in run.series.items()
    }


@pytest.mark.parametrize("offline", [False, True], ids=["server", "files"])
def test_tensorboard_to_mlflow_to_wandb_and_back(server, offline):
    values = [0.1, math.nan, math.inf, -math.inf, 1e-30, 3e38, 0.0]
    steps = [0, 10, 20, 30, 20, 30, 2**33]  # with a restart
    written = {
        "train/loss": list(zip(steps, array("f", values), strict=True)),
        "epoch": [(0, 0.0), (10, 0.5), (20, 1.0)],
        "val/acc": [(1, 0.25), (2, 0.75)],
    }
    events = [
        scalar(name, step, value, T + 60 * n + len(name) / 1000)
        for name, series in written.items()
        for n, (step, value) in enumerate(series, 1)
    ]
    write_events(Path("resnet"), T, sorted(events, key=lambda event: event.wall_time))
    labels = Options(params={"lr": 0.5}, tags={"team": "vision"}, status="failed")

    migrate("resnet", database("mlflow.db"), labels)
    migrate("mlflow.db", Target("wandb", project="p", offline=offline))
    migrate("wandb" if offline else "wandb://standin/p", Target("tensorboard", logdir="back"))

    (run,) = logbridge.read("back")
    assert points(run) == {
        name: [
            (step, repr(value), round(T + 60 * n + len(name) / 1000, 3))
            for n, (step, value) in enumerate(series, 1)
        ]
        for name, series in written.items()
    }
    assert (run.name, run.outcome, run.time_kind) == ("resnet", "failed", "recorded")
    assert (run.params, run.tags["team"]) == ({"lr": "0.5"}, "vision")
    assert not any(name.startswith("logbridge") for name in run.tags)
    assert (run.start, round(run.end)) == (T, T + 420)


def test_made_up_times_never_pass_as_recorded():
    Path("log.csv").write_text("step,loss\n1,0.5\n2,0.25\n3,0.125\n")
    migrate("log.csv", Target("tensorboard", logdir="one"), ATTACH)
    migrate("one", Target("wandb", project="p", offline=True))
    assert [(run.time_kind, run.points) for run in logbridge.read("wandb")] == [("unknown", 3)]


def fill(uri):
    """A search with two trials, a run nested in a trial, and a deleted run."""
    from mlflow import MlflowClient

    client = MlflowClient(uri)
    location = None if uri.startswith("http") else Path("artifacts").absolute().as_uri()
    experiment = client.create_experiment("team/search", location)
    ids = {}
    family = {"search": None, "a": "search", "b": "search", "fold": "a", "mistake": None}
    for n, (name, parent) in enumerate(family.items()):
        tags = {"mlflow.parentRunId": ids[parent]} if parent else {}
        id = ids[name] = client.create_run(experiment, 1000 * (T + n), tags, name).info.run_id
        client.log_param(id, "own", name)
        for step in range(3 if parent else 0):
            client.log_metric(id, "loss", [n, 0.5, math.inf][step], 1000 * (T + 10 + step), step)
        client.set_terminated(id, "KILLED" if name == "b" else "FINISHED", 1000 * (T + 99))
    client.log_text(ids["a"], "step,loss\n1,3\n2,2\n3,1\n", "tables/history.csv")
    client.delete_run(ids["mistake"])


def check_copy_of(source):
    from mlflow import MlflowClient

    migrate(source, database("copy.db"), ATTACH, ["created"] * 4 + ["skipped"])
    client = MlflowClient(f"sqlite:///{Path('copy.db').absolute()}")
    found = client.search_runs(["0"])
    names = {run.info.run_id: run.info.run_name for run in found}
    assert sorted(
        (
            run.info.start_time // 1000 - T,
            run.info.end_time // 1000 - T,
            run.data.params["own"],
            names.get(run.data.tags.get("mlflow.parentRunId")),
            run.info.status,
        )
        for run in found
    ) == [
        (0, 99, "search", None, "FINISHED"),
        (1, 99, "a", "search", "FINISHED"),
        (2, 99, "b", "search", "KILLED"),
        (3, 99, "fold", "a", "FINISHED"),
    ]
    (a,) = (id for id, name in names.items() if name == "a")
    history = client.get_metric_history(a, "loss")
    assert [(m.step, m.value, m.timestamp // 1000 - T) for m in history] == [
        (0, 1, 10),
        (1, 0.5, 11),
        (2, sys.float_info.max, 12),
    ]
    copy = download_artifacts(
        f"{client.get_run(a).info.artifact_uri}/tables/history.csv", dst_path="."
    )
    assert Path(copy).read_text() == "step,loss\n1,3\n2,2\n3,1\n"


def test_mlflow_database_to_mlflow():
    fill(f"sqlite:///{Path('old.db').absolute()}")
    check_copy_of("old.db")


def test_mlflow_file_store_to_mlflow(monkeypatch):
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    fill(Path("store").absolute().as_uri())
    for folder in Path("artifacts").iterdir():  # where a file store keeps them by default
        (folder / "artifacts").rename(next(Path("store").glob(f"*/{folder.name}")) / "artifacts")
    check_copy_of("store")


@pytest.fixture
def mlflow_server():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "mlflow", "server", "--port", str(port), "--workers", "1"]
    command += ["--host", "127.0.0.1", "--backend-store-uri", "sqlite:///served.db"]
    environment = {**os.environ, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with subprocess.Popen(command, env=environment, start_new_session=True) as process:
        try:
            while process.poll() is None and not _answers(f"{url}/health"):
                time.sleep(0.5)
            yield url
        finally:
            os.killpg(process.pid, 15)


def _answers(url):
    try:
        return urllib.request.urlopen(url, timeout=5).status == 200
    except OSError:
        return False


@pytest.mark.slow
def test_mlflow_server_to_mlflow(mlflow_server):
    fill(mlflow_server)
    check_copy_of(f"mlflow+{mlflow_server}/team%2Fsearch")
    migrate("served.db", database("copy.db"), ATTACH, ["unchanged"] * 4 + ["skipped"])
    with pytest.raises(logbridge.InputError, match="no experiment called 'absent'"):
        logbridge.read(f"mlflow+{mlflow_server}/absent")


def test_a_server_that_is_down_is_an_input_error():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(logbridge.InputError, match="does not answer"):
            logbridge.read(f"mlflow+http://127.0.0.1:{closed.getsockname()[1]}/Default")
