"""What the tests of the W&B sink share: a stand-in that the SDK points at, and logs to import."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import logbridge
from standin.wandb_standin import Fault, StandIn

START = 1_700_000_000


class Server(StandIn):
    @property
    def runs(self):
        return [run for run in self.backend.runs.values() if not run.deleted]

    @property
    def run(self):
        (only,) = self.runs
        return only

    def fail(self, *faults):
        self.backend.faults = [Fault.parse(fault) for fault in faults]

    def asked(self, kind):
        return sum(request["kind"] == kind for request in self.backend.requests)


@pytest.fixture(name="server")
def server_fixture(monkeypatch, tmp_path):
    pytest.importorskip("wandb")
    with Server() as server:
        monkeypatch.setenv("WANDB_MODE", "online")
        monkeypatch.setenv("WANDB_BASE_URL", server.url)
        monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
        monkeypatch.setenv("NETRC", os.devnull)
        for kind in ("CACHE", "CONFIG", "DATA"):
            monkeypatch.setenv(f"WANDB_{kind}_DIR", str(tmp_path))
        monkeypatch.setattr("logbridge_adapters.sinks.wandb.online.CONFIRM_SECONDS", 0.2)
        yield server


def python(*arguments):
    """A process with an upload service of its own, and not the one that the tests started."""
    environment = {name: value for name, value in os.environ.items() if name != "WANDB_SERVICE"}
    return subprocess.Popen([sys.executable, *arguments], env=environment)


def curve(count):
    return [(10 * n, {"loss": 1 / (n + 1), "lr": n / 7}) for n in range(count)]


def write_log(rows, *events, path="train.jsonl"):
    """Rows are `(step, values)`, two seconds apart."""
    lines = [{"logbridge": 1, "name": "tiny"}]
    lines += [
        {"step": step, "time": START + 2 * n, "values": values}
        for n, (step, values) in enumerate(rows)
    ]
    Path(path).write_text("".join(json.dumps(line) + "\n" for line in [*lines, *events]))
    return path


def send(log, work=None, offline=None, **options):
    target = logbridge.Target("wandb", project="p", offline=offline)
    report = (work or logbridge.import_runs)(log, to=target, options=logbridge.Options(**options))
    (result,) = report.results
    return result


def check(log, **options):
    return send(log, logbridge.verify, **options)


def charted(run):
    """The rows as `write_log` takes them, each on the axis that W&B is told to chart it on."""
    declared = run.dump()["config"].get("_wandb", {}).get("m", [])
    axes = {one["1"]: declared[one["5"] - 1]["1"] for one in declared if "5" in one}
    rows = []
    for row in run.rows():
        values = {name: row[name] for name in row if name in axes and name != "elapsed"}
        (step,) = {row[axes[name]] for name in values}
        rows.append((step, values))
    return rows
