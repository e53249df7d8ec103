"""A full disk, a read-only folder, and databases that logbridge must not touch."""

import ctypes
import os
import resource
import sqlite3
import subprocess
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from faults.evidence import Mlflow, write_log
from servers.mlflow_server import MLFLOW2_PYTHON

pytestmark = pytest.mark.slow

LOCAL = ["tensorboard", "file-store", "new-sqlite"]
_CAPABILITY_VERSION = 0x20080522


def files_end_at(size):
    return partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))


def drop_privileges():
    """Without its capabilities, root too must heed a file's mode."""
    if os.geteuid() == 0:
        header, none = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, none) == 0


def chmod(folder, mode):
    subprocess.run(["chmod", "-R", mode, folder], check=True)


@pytest.mark.parametrize("tracker", LOCAL, indirect=True)
def test_a_full_disk_says_what_is_stored_and_the_next_import_resumes(tracker, tmp_path):
    points = write_log(rows=1_000)
    assert "trying again" not in tracker.send(prepare=files_end_at(100), status=1)
    tracker.runs()  # it still opens; a new database is now as large as an empty one is
    room = 20_000 + sum(5 * 20_000 + path.stat().st_size for path in tmp_path.glob("*.db"))
    output = tracker.send(prepare=files_end_at(room), batch_points=150, status=1)
    assert "of 3,000 points are stored; run the command again to resume" in output
    assert "trying again" not in output
    (run,) = tracker.runs()
    assert 0 < run.points.total() < 3_000
    tracker.send()
    tracker.holds(points)


@pytest.mark.parametrize("tracker", LOCAL, indirect=True)
def test_a_read_only_folder(tracker, tmp_path):
    def refused(log):
        chmod(tmp_path, "a-w")
        before = sorted(tmp_path.rglob("*"))
        output = tracker.send(log, prepare=drop_privileges, status=1)
        chmod(tmp_path, "u+w")
        assert str(tmp_path) in output
        assert "Permission denied" in output or "readonly" in output
        assert "trying again" not in output
        assert sorted(tmp_path.rglob("*")) == before

    points = write_log()
    write_log("other.jsonl")
    refused("run.jsonl")
    tracker.send()
    refused("other.jsonl")
    tracker.holds(points)


def assert_left_alone(path):
    write_log()
    before = path.read_bytes()
    output = Mlflow(f"sqlite:///{path}").send(status=1)
    assert path.read_bytes() == before
    return output


@pytest.mark.skipif(not MLFLOW2_PYTHON, reason="MLFLOW2_PYTHON is not set")
def test_a_database_of_mlflow_2_is_never_migrated(server, tmp_path):
    with closing(sqlite3.connect(server.folder / "mlflow.db")) as original:
        original.execute("VACUUM INTO ?", [str(tmp_path / "old.db")])
    output = assert_left_alone(tmp_path / "old.db")
    assert "logbridge never migrates a database. Serve it with its own `mlflow server`" in output


def test_a_file_that_is_no_database_is_left_alone():
    Path("notes.db").write_text("not a database\n" * 100)
    assert "file is not a database" in assert_left_alone(Path("notes.db").absolute())


@pytest.mark.skipif(MLFLOW2_PYTHON is not None, reason="that database cannot be opened")
def test_files_for_a_servers_experiment_need_that_server(server):
    write_log()
    direct = Mlflow(server.backend)
    Mlflow(server.url).client.create_experiment(direct.experiment)
    assert "give that server's URL" in direct.send("run.jsonl", "--attach", status=1)
    assert "updated" in direct.send()
