"""MLflow's stores as sources."""

import gzip
import shutil
import sqlite3
from contextlib import closing

import pytest

import logbridge
from fixture_logs import FIXTURES, points

ATTACH = logbridge.Options(attach=True)
TAGS = {"team": "vision", "source_experiment": "demo"}


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "a #store" / "mlflow.db"
    path.parent.mkdir()
    path.write_bytes(gzip.decompress((FIXTURES / "mlflow-db/mlflow-1.30.db.gz").read_bytes()))
    return path


@pytest.fixture
def mlruns(tmp_path):
    return shutil.copytree(FIXTURES / "mlflow-store/nested", tmp_path / "mlruns")


def sql(database, script):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(script)


def trial(store, options=None):
    (run,) = (run for run in logbridge.read(store, options=options) if run.name == "trial-1")
    return run


def trial_folder(mlruns):
    return next(mlruns.glob("*/*/metrics/train")).parent.parent


@pytest.mark.parametrize("store", ["database", "mlruns"])
def test_labels_and_dates_are_the_runs_own(store, request):
    run = trial(request.getfixturevalue(store))
    assert (run.group, run.tags) == ("search", TAGS)
    assert (run.start, run.end) == (1_700_000_001, 1_700_000_009)
    assert list(run.series["train/loss"].times) == [1_700_000_002 + n / 2 for n in range(4)]


@pytest.mark.parametrize("store", ["database", "mlruns"])
def test_deleted_runs_are_skipped_and_counted(store, request, tmp_path):
    target = logbridge.Target("tensorboard", logdir=str(tmp_path / "out"))
    report = logbridge.import_runs(request.getfixturevalue(store), to=target)
    assert sorted(result.action for result in report.results) == ["created", "created", "skipped"]
    assert report.ok


def test_a_deleted_experiment_gives_no_runs(database, mlruns):
    sql(database, "UPDATE experiments SET lifecycle_stage = 'deleted'")
    experiment = next(mlruns.iterdir())
    shutil.move(experiment, mlruns / ".trash" / experiment.name)
    assert logbridge.read(database) == []
    assert logbridge.read(mlruns / ".trash") == []


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_the_database_is_left_as_it_was(database, journal):
    sql(database, f"PRAGMA journal_mode = {journal}")
    before = database.read_bytes(), database.stat().st_mtime_ns
    assert trial(database).points == 5
    assert (database.read_bytes(), database.stat().st_mtime_ns) == before
    assert list(database.parent.iterdir()) == [database]


def test_what_a_live_writer_has_committed_is_read(database):
    with closing(sqlite3.connect(database)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; DELETE FROM metrics WHERE step > 0")
        assert trial(database).points == 2


def test_a_schema_from_before_steps(database):
    sql(
        database,
        """CREATE TABLE plain AS SELECT key, value, timestamp, run_uuid FROM metrics WHERE step = 0;
        DROP TABLE metrics; ALTER TABLE plain RENAME TO metrics""",
    )
    assert points(trial(database)) == {"train/loss": [[0, "2.0"]], "top 1": [[0, "0.5"]]}


def test_a_damaged_database_is_an_input_error(database):
    database.write_bytes(database.read_bytes()[:100_000])
    with pytest.raises(logbridge.InputError, match="cannot be read"):
        logbridge.read(database)


def test_another_programs_database_is_no_log(tmp_path):
    sql(tmp_path / "app.db", "CREATE TABLE runs (id); CREATE TABLE metrics (value)")
    with pytest.raises(logbridge.InputError, match="binary file"):
        logbridge.read(tmp_path / "app.db")


def test_metric_lines_of_every_age_and_a_cut_one(mlruns):
    lines = "1700000002000 4.0\n1700000003000 3.0 7 data a1b2\r\nrubbish\n1700000004000 2.0 1"
    (trial_folder(mlruns) / "metrics/top 1").write_bytes(lines.encode())
    run = trial(mlruns)
    assert points(run)["top 1"] == [[0, "4.0"], [7, "3.0"]]
    assert [(note.line, note.warning) for note in run.notes] == [(3, True), (None, False)]


def test_our_own_bookkeeping_is_dropped(mlruns):
    (trial_folder(mlruns) / "tags/logbridge.time_kind").write_text("estimated")
    run = trial(mlruns)
    assert (run.tags, run.time_kind) == (TAGS, "estimated")


def test_artifacts_are_attachments_and_never_runs(mlruns):
    (trial_folder(mlruns) / "artifacts/tables").mkdir(parents=True)
    table = trial_folder(mlruns) / "artifacts/tables/history.csv"
    table.write_text("step,loss\n1,0.5\n2,0.4\n3,0.3\n")
    assert len(logbridge.read(mlruns)) == 2
    assert "--attach" in str(trial(mlruns).notes)
    (attachment,) = trial(mlruns, ATTACH).attachments
    with attachment.open() as stream:
        assert (attachment.name, stream.read()) == ("tables/history.csv", table.read_bytes())


@pytest.mark.parametrize(("tail", "found"), [("{id}/artifacts", ["a.txt"]), ("elsewhere", [])])
def test_a_database_can_name_only_the_runs_own_artifact_folder(database, tmp_path, tail, found):
    folder = tmp_path / tail.format(id=trial(database)._identity.own_id.removeprefix("mlflow:"))
    folder.mkdir(parents=True)
    (folder / "a.txt").write_text("a")
    sql(database, f"UPDATE runs SET artifact_uri = '{folder.as_uri()}'")
    assert [one.name for one in trial(database, ATTACH).attachments] == found


def test_an_address_needs_an_experiment():
    with pytest.raises(logbridge.UsageError, match="HOST/EXPERIMENT"):
        logbridge.read("mlflow+http://127.0.0.1")
