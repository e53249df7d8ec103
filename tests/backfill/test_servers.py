"""Backfills into a real MLflow server, and through the W&B SDK into the stand-in."""

from pathlib import Path

import pytest
from mlflow import MlflowClient

import logbridge
from backfill.trees import START, awkward_tree, losses, start_process, write_log
from logbridge import Options, Target
from servers.fault_proxy import FaultProxy
from servers.mlflow_server import MlflowServer
from standin.wandb_setting import charted
from standin.wandb_setting import server_fixture as server_fixture

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with MlflowServer(tmp_path_factory.mktemp("server")) as server:
        yield server.url


def test_shards_at_the_same_time_with_no_shared_lock_and_one_group(url, monkeypatch):
    expected = awkward_tree(Path("logs"))
    for day in range(6):
        write_log(f"logs/dated{day}", 40 + day, start=START - 86400 * day)
        expected[f"dated{day}"] = losses(40 + day)
    to = ["--to", "mlflow", "--tracking-uri", url, "--experiment", "shards", "--group", "all"]
    shards = []
    for shard in (1, 2, 3):
        (locks := Path(f"machine{shard}").absolute()).mkdir()
        monkeypatch.setenv("TMPDIR", str(locks))
        shards.append(start_process("import", "logs", *to, "--shard", f"{shard}/3"))
    monkeypatch.delenv("TMPDIR")
    for process in shards:
        errors = process.communicate()[1]
        assert process.returncode == 0, errors

    client = MlflowClient(url)
    runs = client.search_runs([client.get_experiment_by_name("shards").experiment_id])
    [parent] = [one.info for one in runs if one.info.run_name == "all"]
    children = [one for one in runs if one.info.run_name != "all"]
    stored = [
        (one.info.run_name, [m.value for m in client.get_metric_history(one.info.run_id, "loss")])
        for one in children
    ]
    assert sorted(stored) == sorted(expected.items())
    assert {one.data.tags["mlflow.parentRunId"] for one in children} == {parent.run_id}
    assert parent.start_time == min(one.info.start_time for one in children)
    assert parent.end_time == max(one.info.end_time for one in children)


def test_a_further_pass_takes_a_few_requests_whatever_the_number_of_runs(url):
    for number in range(12):
        write_log(f"logs/job{number}", number + 0.5)
    with FaultProxy(url) as proxy:
        target = Target("mlflow", tracking_uri=proxy.url, experiment="again")
        assert logbridge.import_runs("logs", to=target).ok
        proxy.exchanges.clear()
        report = logbridge.import_runs("logs", to=target, options=Options(jobs=2))
        assert [result.action for result in report.results] == ["unchanged"] * 12
        requests = [one.path.partition("?")[0].partition("mlflow/")[2] for one in proxy.exchanges]
        assert requests == ["experiments/get-by-name", "runs/search"]


def test_jobs_into_wandb_projects_and_groups_and_back(server, monkeypatch):
    monkeypatch.delenv("WANDB_SERVICE", raising=False)
    for number in range(6):
        write_log(f"logs/team{number % 2}/trial_{number}", number)
    target = Target("wandb", project="{dir[0]}")
    report = logbridge.import_runs("logs", to=target, options=Options(jobs=2))
    assert [(one.action, one.place, one.group) for one in report.results] == [
        ("created", team, team) for team in ["team0"] * 3 + ["team1"] * 3
    ]
    curves = sorted([row["loss"] for _, row in charted(one)] for one in server.runs)
    assert curves == [losses(number) for number in range(6)]
    assert logbridge.undo(report).ok
    assert not server.runs
    again = logbridge.import_runs("logs/team0", to=Target("wandb", project="team0"))
    assert [one.action for one in again.results] == ["created"] * 3
