"""The suite that every sink passes, for W&B online and offline."""

import shutil
import tempfile
import uuid
from datetime import datetime
from pathlib import Path

import pytest

from logbridge.testing import HeldRun, SinkConformance
from logbridge_adapters.sinks.wandb import TRACKER
from logbridge_adapters.sinks.wandb.place import find_place
from standin.wandb_setting import charted
from standin.wandb_setting import server_fixture as server_fixture

pytestmark = pytest.mark.slow


class OnlinePlace:
    remembers_deletions = False

    def __init__(self, server):
        self.server, self.project = server, uuid.uuid4().hex

    def open(self):
        return TRACKER.open(project=self.project)

    def uploaded(self):
        return [run for run in self.server.runs if run.project == self.project]

    def runs(self):
        return list(map(held, self.uploaded()))

    def delete_runs(self):
        for run in self.uploaded():
            run.deleted = True


class OfflinePlace(OnlinePlace):
    """A user sees what the SDK makes of the files, so copies of them are synced."""

    def open(self):
        return TRACKER.open(project=self.project, offline=True)

    def folders(self):
        entries = Path("wandb").glob("offline-run-*/logbridge.json")
        return [entry.parent for entry in entries if self.project in entry.read_text()]

    def runs(self):
        from logbridge_adapters.sinks.wandb.sdk import Client

        self.server.backend.runs.clear()
        client = Client(find_place(self.project, None))
        for folder in self.folders():
            with tempfile.TemporaryDirectory() as scratch:
                for file in shutil.copytree(folder, Path(scratch, "run")).glob("*.wandb"):
                    client.upload(file)
        return super().runs()

    def delete_runs(self):
        for folder in self.folders():
            shutil.rmtree(folder)


def held(run):
    series = {}
    for (step, values), row in zip(charted(run), run.rows(), strict=True):
        for name, value in values.items():
            series.setdefault(name, []).append((step, float(value), row["_timestamp"]))
    config = run.dump()["config"]
    return HeldRun(
        name=run.fields["displayName"],
        series=series,
        params={key: config[key] for key in config.keys() - {"logbridge", "_wandb"}},
        tags=config["logbridge"]["tags"],
        failed=run.exit_code == 1,
        start=datetime.fromisoformat(config["logbridge"]["start"]).timestamp(),
    )


class TestOnline(SinkConformance):
    examples = 5

    @pytest.fixture
    def new_place(self, server):
        return lambda: OnlinePlace(server)


class TestOffline(SinkConformance):
    examples = 5

    @pytest.fixture
    def new_place(self, server):
        return lambda: OfflinePlace(server)
