"""What a release stored still opens, and its runs are recognised. Never regenerate the data."""

import json
import shutil
from pathlib import Path

import pytest

from command_line import logbridge
from fixture_logs import CASES, FIXTURES, case_id
from logbridge.assembly.history import Relation, Witness
from stored.keep import DIGESTS, HERE, LOGS, identities

PINNED = json.loads(DIGESTS.read_text())
FLAGS = {"tensorboard": [], "mlflow": ["--tracking-uri", "mlflow.db"], "wandb": ["--offline"]}


@pytest.mark.parametrize("case", CASES, ids=case_id)
def test_each_fixture_keeps_its_fingerprint(case):
    assert case_id(case) in PINNED, "run `python tests/stored/keep.py`"
    for identity, pinned in zip(identities(case), PINNED[case_id(case)], strict=True):
        assert set(pinned["openings"]) <= set(identity.openings)
        assert (identity.part, identity.wall) == (pinned["part"], pinned["wall"])
        if witnesses := [Witness(*witness) for witness in pinned["witnesses"]]:
            assert identity.history.relation(witnesses, pinned["marks"]) is Relation.LEVEL


@pytest.fixture(params=sorted(HERE.glob("version-*")), ids=lambda folder: folder.name)
def _stored(request):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


def restore_mlflow():
    from mlflow import MlflowClient
    from mlflow.entities import Metric, Param

    client = MlflowClient(f"sqlite:///{Path('mlflow.db').resolve()}")
    for run in json.loads(Path("mlflow.json").read_text()):
        id = client.create_run("0", run["start"], run["tags"]).info.run_id
        metrics = [Metric(*point) for point in run["metrics"]]
        client.log_batch(id, metrics, [Param(*pair) for pair in run["params"].items()])
        client.set_terminated(id, run["status"], run["end"])


def actions(*arguments):
    done = logbridge(*arguments, "--json")
    assert done.exit_code == 0, done.output
    return [result["action"] for result in json.loads(done.stdout)["results"]]


@pytest.mark.usefixtures("_stored")
@pytest.mark.parametrize("tracker", FLAGS)
def test_stored_runs_are_recognised_and_can_grow(tracker):
    if tracker == "mlflow":
        restore_mlflow()
    job = ["logs", "--to", tracker, *FLAGS[tracker]]
    assert actions("import", *job) == ["unchanged"] * len(LOGS)
    assert actions("verify", *job) == ["verified"] * len(LOGS)
    for name, fixture in LOGS.items():
        shutil.copy(FIXTURES / fixture, Path("logs", name))
    assert actions("import", *job) == ["appended"] * len(LOGS)
    assert actions("verify", *job) == ["verified"] * len(LOGS)


@pytest.mark.usefixtures("_stored")
def test_a_stored_dump_gives_the_points_of_its_logs():
    def points(path):
        rows = logbridge("dump", "--csv", path).stdout.splitlines()
        return sorted(row.rpartition(",")[0] for row in rows)  # some times are the file's own

    assert len(points("dump.jsonl")) > 50
    assert points("dump.jsonl") == points("logs")


@pytest.mark.usefixtures("_stored")
def test_a_stored_report_can_be_undone():
    report = json.loads(Path("report.json").read_text())
    report["targets"][0]["settings"]["logdir"] = str(Path("runs").resolve())
    Path("report.json").write_text(json.dumps(report))
    assert actions("undo", "report.json", "--yes") == ["removed"] * len(LOGS)
    assert list(Path("runs").rglob("*tfevents*")) == []


@pytest.mark.usefixtures("_stored")
def test_stored_settings_still_declare_their_format():
    Path("mine.log").write_text("iter 1: loss 0.5\n")
    assert "my-trainer" in logbridge("inspect", "mine.log").stdout
