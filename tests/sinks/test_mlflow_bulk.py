"""The bulk path leaves the rows that MLflow's own code leaves, and knows when to stand aside."""

import json
import math
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path

import pytest
import sqlalchemy
from click.testing import CliRunner
from hypothesis import example, given, settings
from hypothesis import strategies as st
from mlflow import MlflowClient
from mlflow.entities import Metric
from mlflow.exceptions import MlflowException

from logbridge.cli import cli
from logbridge.errors import TransientError
from logbridge.sinks import Sample
from logbridge_adapters._mlflow_client import calling_mlflow
from logbridge_adapters.sinks.mlflow.bulk import Tables
from logbridge_adapters.sinks.mlflow.experiment import open_store
from logbridge_adapters.sinks.mlflow.lanes import send_in_lanes
from servers import postgres
from servers.mlflow_server import MlflowServer

slow = pytest.mark.slow

# Few choices, so that points repeat and tie.
AWKWARD = [math.nan, math.inf, -math.inf, 0.0, -0.0, 1.0, 0.1, 5e-324, sys.float_info.max]
SAMPLES = st.builds(
    Sample,
    time=st.sampled_from([0.001, 1_700_000_000.0, 1_700_000_000.001, 32_000_000_000.5]),
    step=st.sampled_from([-(2**63), -1, 0, 1, 2, 2**63 - 1]),
    values=st.dictionaries(
        st.sampled_from(["loss", "Loss", "val/acc", "größe: 1"]),
        st.sampled_from(AWKWARD) | st.floats(),
        min_size=1,
    ),
)
BATCHES = st.lists(st.lists(SAMPLES, min_size=1, max_size=12), min_size=1, max_size=4)
EVERY_VALUE = [Sample(1.0, 1, {"loss": value}) for value in AWKWARD]
NAN, ZERO = EVERY_VALUE[0], EVERY_VALUE[3]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    path = tmp_path_factory.mktemp("bulk") / "mlflow.db"
    open_store(f"sqlite:///{path}").initialise()
    return path


@pytest.fixture(scope="module", params=["sqlite", pytest.param("postgres", marks=slow)])
def uri(request, template):
    if request.param == "sqlite":
        yield f"sqlite:///{shutil.copy(template, template.with_name('shared.db'))}"
        return
    if not postgres.BINARIES:
        pytest.skip("PostgreSQL is not installed")
    with postgres.Postgres() as server:
        yield server.new_database()


@pytest.fixture(scope="module")
def client(uri):
    client = MlflowClient(uri)
    client.get_experiment("0")
    return client


@pytest.fixture(scope="module")
def store(uri, client):
    with closing(open_store(uri)) as store:
        assert store._tables
        yield store


@pytest.fixture(scope="module")
def served(uri, client, tmp_path_factory):
    """A client of a live server on the same database."""
    with MlflowServer(tmp_path_factory.mktemp("server"), uri) as server:
        yield MlflowClient(server.url)


def execute(uri, statement, **parameters):
    with sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool).begin() as connection:
        result = connection.execute(sqlalchemy.text(statement), parameters)
        return result.all() if result.returns_rows else None


def rows(uri, run):
    """As text, so that types and the sign of zero count."""
    query = "SELECT key, step, timestamp, value, is_nan FROM {} WHERE run_uuid = :run"
    return {
        table: sorted(map(repr, execute(uri, query.format(table), run=run)))
        for table in ("metrics", "latest_metrics")
    }


def new_run(client):
    return client.create_run("0").info.run_id


def log(client, run, samples):
    metrics = [
        Metric(name, value, round(time * 1000), step)
        for time, step, values in samples
        for name, value in values.items()
    ]
    try:
        client.log_batch(run, metrics)
    except MlflowException:  # older releases refuse a NaN or an infinity that they hold already
        for metric in metrics:
            with suppress(MlflowException):
                client.log_batch(run, [metric])


def curve(names, steps):
    return [Sample(1.0 + step, step, dict.fromkeys(names, step / 7)) for step in steps]


@settings(max_examples=40)
@given(BATCHES)
@example([EVERY_VALUE, EVERY_VALUE[::-1]])
@example([[NAN, ZERO]])
@example([[ZERO], [NAN, NAN]])
def test_the_rows_are_mlflows_own(uri, client, store, batches):
    ours, theirs = new_run(client), new_run(client)
    for batch in batches:
        store.append(ours, batch)
        log(client, theirs, batch)
        assert rows(uri, ours) == rows(uri, theirs)

    def points(store):
        # The order of a NaN and a zero at one step and time is the database's whim.
        return {
            name: (list(series.steps), list(series.times), sorted(map(repr, series)))
            for name, series in store.read(theirs).items()
        }

    assert points(store) == points(open_store(uri, bulk=False))


@slow
@settings(max_examples=25)
@given(BATCHES, st.booleans())
def test_taking_turns_with_a_live_server(uri, served, store, batches, ours_first):
    mixed, theirs = new_run(served), new_run(served)
    for turn, batch in enumerate(batches, ours_first):
        store.append(mixed, batch) if turn % 2 else log(served, mixed, batch)
        log(served, theirs, batch)
    assert rows(uri, mixed) == rows(uri, theirs)
    assert repr(sorted(served.get_run(mixed).data.metrics.items())) == repr(
        sorted(served.get_run(theirs).data.metrics.items())
    )


@slow
def test_writing_while_a_live_server_does(uri, served, store):
    mixed, theirs = new_run(served), new_run(served)
    batches = [curve("abc", range(start, start + 100)) for start in range(0, 2_000, 100)]
    store.append(mixed, batches[0])
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(lambda: [log(served, mixed, batch) for batch in batches[1::2]])
        for batch in batches[::2]:
            store.append(mixed, batch)
        sending.result()
    log(served, theirs, chain(*batches))
    assert rows(uri, mixed) == rows(uri, theirs)


def test_equal_points_from_racing_importers_merge(uri, client):
    ours, theirs = new_run(client), new_run(client)
    samples = [*curve("abc", range(300)), NAN]

    def race(size):
        with closing(open_store(uri)) as store:
            for start in range(0, len(samples), size):
                store.append(ours, samples[start : start + size])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(race, [40, 40, 70, 301]))
    log(client, theirs, samples)
    assert rows(uri, ours) == rows(uri, theirs)


def test_a_run_that_is_not_active_takes_nothing(uri, client, store):
    client.delete_run(deleted := new_run(client))
    for run in (deleted, "0" * 32):
        with pytest.raises(TransientError, match="active"), calling_mlflow(uri):
            store.append(run, [ZERO])
        assert rows(uri, run) == {"metrics": [], "latest_metrics": []}


def test_both_tables_change_or_neither(uri, client, store):
    def fail(connection, cursor, statement, *_):
        if "INTO latest_metrics" in statement:
            raise KeyboardInterrupt

    run = new_run(client)
    sqlalchemy.event.listen(sqlalchemy.Engine, "after_cursor_execute", fail)
    try:
        with pytest.raises(KeyboardInterrupt):
            store.append(run, curve("ab", range(5)))
    finally:
        sqlalchemy.event.remove(sqlalchemy.Engine, "after_cursor_execute", fail)
    assert rows(uri, run) == {"metrics": [], "latest_metrics": []}
    store.append(run, curve("ab", range(5)))
    assert [len(table) for table in rows(uri, run).values()] == [10, 2]


@pytest.mark.parametrize("words", [[], ["aa"], ["bb", "cc"], ["dd"], ["ee"]])
def test_a_search_finds_what_mlflows_own_does(uri, client, store, words):
    ours, other = (client.create_experiment(f"{name} {words}") for name in ("ours", "other"))
    for experiment, keys in [(ours, "aa bb"), (other, "aa"), *[(ours, "dd")] * 9, (ours, "cc")]:
        run = client.create_run(experiment, tags={"keys": keys, "else": "ee"})
    client.delete_run(run.info.run_id)
    found, expected = (
        {run.info.run_id for run in one.search(ours, "keys", words)}
        for one in (store, open_store(uri, bulk=False))
    )
    assert found == expected
    assert len(found) == {"": 0, "aa": 1, "bbcc": 2, "dd": 9, "ee": 0}["".join(words)]


def import_without_the_bulk_path(uri, monkeypatch, *flags):
    for method in ("append", "read", "tagged"):
        monkeypatch.delattr(Tables, method)
    lines = (json.dumps({"step": step, "loss": 1 / step}) + "\n" for step in range(1, 1_201))
    Path("run.jsonl").write_text("".join(lines))
    said = ""
    for command in ("import", "verify"):
        arguments = [command, "run.jsonl", "--to", "mlflow", "--tracking-uri", uri, *flags]
        result = CliRunner().invoke(cli, arguments)
        assert result.exit_code == 0, result.output
        said += result.output
    assert execute(uri, "SELECT count(*) FROM metrics") == [(1_200,)]
    return said


def test_no_bulk_turns_it_off(template, tmp_path, monkeypatch):
    uri = f"sqlite:///{shutil.copy(template, tmp_path)}"
    assert "slower" not in import_without_the_bulk_path(uri, monkeypatch, "--no-bulk")


@pytest.mark.parametrize(
    ("table", "known", "other"),
    [
        ("metrics", "value FLOAT NOT NULL,", "value FLOAT NOT NULL, dataset TEXT,"),
        ("metrics", "value FLOAT", "value NUMERIC"),
        ("latest_metrics", 'KEY ("key", run_uuid)', 'KEY ("key", run_uuid, step)'),
    ],
)
def test_another_shape_goes_through_the_client_and_says_so(
    template, tmp_path, monkeypatch, caplog, table, known, other
):
    uri = f"sqlite:///{shutil.copy(template, tmp_path)}"
    ((definition,),) = execute(uri, "SELECT sql FROM sqlite_master WHERE name = :n", n=table)
    execute(uri, f"DROP TABLE {table}")
    execute(uri, definition.replace(known, other))
    said = import_without_the_bulk_path(uri, monkeypatch) + caplog.text
    assert f"the table `{table}` is not in the shape that logbridge knows" in said


@pytest.mark.parametrize("failing", [None, 4, 5, 9])
def test_lanes_overlap_and_leave_a_beginning_of_each_series(failing):
    metrics = [Metric(name, 0.0, 1, step) for step in range(2_500) for name in "abcde"]
    held, together, requests = [], threading.Barrier(4, timeout=60), iter(range(100))

    def send(some):
        assert len(some) <= 1_000
        if (number := next(requests)) < 4:
            together.wait()
        if number == failing:
            raise ConnectionError
        held.extend(some)

    if failing:
        with pytest.raises(ConnectionError):
            send_in_lanes(metrics, send, 4)
    else:
        send_in_lanes(metrics, send, 4)
    assert (len(held) == len(metrics)) == (failing is None)
    for name in "abcde":
        steps = [metric.step for metric in held if metric.key == name]
        assert steps == list(range(len(steps)))
