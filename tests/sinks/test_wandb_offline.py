"""Offline W&B runs, and what the real `wandb sync` makes of them."""

import io
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import logbridge
from logbridge.events import Attachment
from logbridge.sinks import Description, Sample
from logbridge_adapters import _wandb_file
from logbridge_adapters.sinks.wandb import TRACKER
from logbridge_adapters.sinks.wandb.place import find_place
from standin.wandb_setting import START, charted, check, curve, python, send, write_log
from standin.wandb_setting import server_fixture as server_fixture

DESCRIPTION = Description(record="open", keys=["ab"], start=START)


@pytest.fixture(autouse=True)
def _no_settings_of_the_developer(monkeypatch, tmp_path):
    monkeypatch.setenv("WANDB_CONFIG_DIR", str(tmp_path))


def wandb_sync():
    assert python("-m", "wandb", "sync", "wandb").wait() == 0


def run_files():
    return sorted(Path("wandb").glob("*/*.wandb"))


def test_sync_uploads_each_row_once_with_its_time_as_the_log_grows(server):
    rows = [*curve(2000), (5, {"val": 1.5})]
    assert send(write_log(rows[:900]), offline=True, tags={"a": "b"}).action == "created"
    assert send(write_log(rows[:1000]), offline=True).action == "appended"
    assert (len(run_files()), server.backend.requests) == (1, [])
    wandb_sync()
    assert charted(server.run) == rows[:1000]
    assert send(log := write_log(rows), offline=True).written == 2001
    wandb_sync()
    assert charted(server.run) == rows
    clocks = [(row["_timestamp"], row["_runtime"]) for row in server.run.rows()]
    assert clocks == [(START + 2 * n, 2 * n) for n in range(len(rows))]
    run = server.run.dump()
    assert (run["state"], run["tags"], run["summary"]["_runtime"]) == ("finished", ["a=b"], 4000)
    assert (send(log).action, check(log).action) == ("unchanged", "verified")


@pytest.mark.slow
def test_an_online_import_completes_a_sync_that_failed(server):
    send(log := write_log(curve(5)), offline=True)
    server.fail("history:400")
    wandb_sync()
    assert server.run.rows() == []
    assert send(log).written == 10
    assert charted(server.run) == curve(5)


@pytest.mark.slow
def test_attachments_are_synced(server):
    with closing(TRACKER.open(project="p", offline=True)) as sink:
        run = sink.create(DESCRIPTION)
        for name in ("a/first.txt", "second.txt"):
            sink.update(run, DESCRIPTION)
            sink.attach(run, Attachment(name, lambda: io.BytesIO(b"abc")))
            sink.seal(run, None, START, "sealed")
    wandb_sync()
    assert server.run.files.items() >= {"source/a/first.txt": 3, "source/second.txt": 3}.items()


def test_a_second_import_writes_nothing():
    send(log := write_log(curve(5)), offline=True)
    before = {file: file.stat().st_mtime_ns for file in Path("wandb").rglob("*")}
    assert send(log, offline=True).action == "unchanged"
    assert {file: file.stat().st_mtime_ns for file in Path("wandb").rglob("*")} == before


def test_an_interrupted_import_leaves_nothing_to_sync():
    with closing(TRACKER.open(offline=True)) as sink:
        run = sink.create(DESCRIPTION)
        sink.update(run, DESCRIPTION)
        sink.append(run, [Sample(START, 1, {"loss": 2.0})])
        assert run_files() == []
    assert [file.name for file in Path(run.link).iterdir()] == ["logbridge.json"]


def test_a_damaged_file_fails_verify_and_is_replaced():
    send(log := write_log(curve(5)), offline=True)
    (file,) = run_files()
    file.write_bytes(file.read_bytes().replace(b"0.25", b"0.26"))
    assert "is damaged" in check(log, offline=True).message
    assert send(log, offline=True, replace=True).action == "replaced"
    assert len(list(Path("wandb").glob("[!.]*"))) == 1
    assert check(log, offline=True).action == "verified"


def test_a_folder_that_cannot_be_written_is_a_plain_failure():
    Path("wandb").write_text("a file in the way")
    assert "cannot use" in send(write_log(curve(2)), offline=True).message


def test_offline_imports_do_not_load_the_sdk():
    script = (
        "import logbridge, sys; assert logbridge.import_runs(sys.argv[1], to='wandb').ok;"
        "assert 'wandb' not in sys.modules"
    )
    assert python("-c", script, write_log(curve(2))).wait() == 0
    assert len(run_files()) == 1


def test_options_beat_variables_which_beat_settings_files(monkeypatch, tmp_path):
    (tmp_path / "settings").write_text("[default]\nproject = global\nentity = us\n")
    monkeypatch.setenv("WANDB_DIR", "out")
    Path("out/wandb").mkdir(parents=True)
    Path("out/wandb/settings").write_text("[default]\nproject = local\n")
    assert find_place(None, None)[:4] == ("local", "us", "offline", Path("out/wandb").absolute())
    monkeypatch.setenv("WANDB_PROJECT", "variable")
    assert (find_place(None, None).project, find_place("option", None).project) == (
        "variable",
        "option",
    )
    with pytest.raises(logbridge.UsageError):
        find_place("a/b", None)


@given(st.lists(st.integers(0, 20) | st.integers(32_730, 32_770) | st.just(70_000), max_size=6))
def test_records_of_any_size_read_back(sizes):
    stream = io.BytesIO()
    writer = _wandb_file.Writer(stream)
    written = [bytes([n + 1]) * size for n, size in enumerate(sizes)]
    for record in written:
        writer.write(record)
    assert list(_wandb_file.records(io.BytesIO(stream.getvalue()))) == written
