"""Add to the data that later releases must keep opening. Nothing that is there is rewritten.

python tests/stored/keep.py              # pin the digests of new fixtures
python tests/stored/keep.py version-2    # also store what this release writes
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

import logbridge  # noqa: E402
from fixture_logs import CASES, FIXTURES, case_id  # noqa: E402

DIGESTS = HERE / "digests.json"
LOGS = {
    "dated.csv": "csv/dated.csv",
    "mlp/scalars.json": "mmengine-scalars/mmengine-lite-0.10.7-by-iteration.json",
    "gpt/nohup.out": "hf-console/transformers-5.27.1-by-epoch.log",
}
SETTINGS = """\
timezone = "UTC"
tag = { team = "vision" }

[[format]]
name = "my-trainer"
lines = ['iter {step}: loss {loss}']
samples = [{ line = 'iter 20: loss 1.5', step = 20, values = { loss = 1.5 } }]
"""


def identities(case):
    return [run._identity for run in logbridge.read(case, options=logbridge.Options(timezone=UTC))]


def digests(identity):
    witnesses = identity.history.witnesses()
    return {
        "openings": identity.openings,
        "part": identity.part,
        "wall": identity.wall,
        "witnesses": witnesses,
        "marks": identity.history.marks(witnesses[0]) if witnesses else "",
    }


def pin_new_fixtures():
    pinned = json.loads(DIGESTS.read_text()) if DIGESTS.exists() else {}
    for case in CASES:
        pinned.setdefault(case_id(case), list(map(digests, identities(case))))
    lines = (f"{json.dumps(id)}: {json.dumps(runs)}" for id, runs in sorted(pinned.items()))
    DIGESTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def store(folder):
    """Import the first two thirds of each log, so that the tests can also let it grow."""
    from mlflow import MlflowClient

    def run(*arguments):
        command = [sys.executable, "-m", "logbridge", *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout

    Path("logbridge.toml").write_text(SETTINGS)
    for name, fixture in LOGS.items():
        lines = (FIXTURES / fixture).read_bytes().split(b"\n")
        Path("logs", name).parent.mkdir(parents=True, exist_ok=True)
        Path("logs", name).write_bytes(b"\n".join(lines[: len(lines) * 2 // 3]) + b"\n")
    run("import", "logs", "--to", "tensorboard", "--report", "report.json")
    run("import", "logs", "--to", "mlflow", "--to", "wandb", "--offline")
    Path("dump.jsonl").write_bytes(run("dump", "logs"))

    # As data: a database file would tie the tests to one revision of MLflow's schema.
    client = MlflowClient("sqlite:///mlflow.db")
    runs = [
        {
            "start": one.info.start_time,
            "end": one.info.end_time,
            "status": one.info.status,
            "tags": one.data.tags,
            "params": one.data.params,
            "metrics": [
                [point.key, point.value, point.timestamp, point.step]
                for name in one.data.metrics
                for point in client.get_metric_history(one.info.run_id, name)
            ],
        }
        for one in client.search_runs(["0"])
    ]
    Path("mlflow.json").write_text(json.dumps(runs))
    shutil.copytree(".", folder, ignore=shutil.ignore_patterns(".*", "mlflow.db*", "mlruns"))


if __name__ == "__main__":
    pin_new_fixtures()
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory(prefix="stored-") as scratch:
            os.chdir(scratch)
            os.environ["LOGNAME"] = "user"
            store(HERE / name)
