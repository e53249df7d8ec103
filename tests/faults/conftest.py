"""Servers are shared by all tests; each test has an experiment of its own."""

import sys
from importlib import import_module

import pytest

import logbridge
from faults.evidence import Mlflow, TensorBoard, write_log
from servers import postgres as postgresql
from servers.fault_proxy import FaultProxy
from servers.mlflow_server import MLFLOW2_PYTHON, PASSWORD, USER, MlflowServer


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """On SQLite. It is a 2.x server if MLFLOW2_PYTHON is set."""
    folder = tmp_path_factory.mktemp("server")
    with MlflowServer(folder, python=MLFLOW2_PYTHON or sys.executable) as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    if not postgresql.BINARIES:
        pytest.skip("PostgreSQL is not installed")
    with postgresql.Postgres() as postgres:
        yield postgres


@pytest.fixture(scope="session")
def guarded_server(tmp_path_factory, postgres):
    """On PostgreSQL, with basic authentication and two workers."""
    folder = tmp_path_factory.mktemp("guarded")
    with MlflowServer(folder, postgres.new_database(), auth=True, workers=2) as server:
        yield server


@pytest.fixture
def login(monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_USERNAME", USER)
    monkeypatch.setenv("MLFLOW_TRACKING_PASSWORD", PASSWORD)


@pytest.fixture
def proxy(server):
    with FaultProxy(server.url) as proxy:
        yield proxy


@pytest.fixture
def proxied(server, proxy):
    return Mlflow(proxy.url, read_from=server.url)


@pytest.fixture(scope="session")
def sqlite_uri(tmp_path_factory):
    uri = f"sqlite:///{tmp_path_factory.mktemp('sqlite')}/mlflow.db"
    Mlflow(uri).runs()
    return uri


@pytest.fixture
def tracker(request, tmp_path):
    """The kind of tracker that the test is parametrized with."""
    given = request.getfixturevalue
    match request.param:
        case "tensorboard":
            return TensorBoard(tmp_path / "runs")
        case "file-store":
            return Mlflow(tmp_path / "mlruns")
        case "new-sqlite":
            return Mlflow(f"sqlite:///{tmp_path}/mlflow.db")
        case "sqlite":
            return Mlflow(given("sqlite_uri"))
        case "new-postgres":
            return Mlflow(given("postgres").new_database())
        case "postgres":
            return Mlflow(given("guarded_server").backend)
        case "server":
            return Mlflow(given("server").url)
        case "guarded-server":
            given("login")
            return Mlflow(given("guarded_server").url)


@pytest.fixture(scope="session", autouse=True)
def _imported_once_for_every_fork(tmp_path_factory):
    from logbridge_adapters._mlflow_client import quiet_environment

    with quiet_environment():
        for module in ("mlflow.sink", "mlflow.sql_store", "mlflow.file_store", "tensorboard.sink"):
            import_module(f"logbridge_adapters.sinks.{module}")
    import_module("logbridge.cli.importing")
    write_log(log := tmp_path_factory.mktemp("warm") / "run.jsonl")
    logbridge.read(log)
