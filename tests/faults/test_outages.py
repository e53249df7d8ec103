"""Servers that are down, silent or restarted, and logins."""

import re
import socket
from itertools import islice

import pytest

from faults.evidence import Mlflow, write_log
from servers import mlflow_server, postgres
from servers.process import free_port

pytestmark = pytest.mark.slow

SCHEMES = ["http", "postgresql+psycopg2"]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_server_that_is_down_ends_the_whole_job(scheme):
    write_log("a.jsonl"), write_log("b.jsonl")
    tracker = Mlflow(f"{scheme}://me:hunter2@127.0.0.1:{free_port()}/x")
    output = tracker.send("a.jsonl", "b.jsonl", "--retry-for", 3600, status=1)
    assert output.count("gave up") == 1
    assert "Connection refused" in output
    assert "No point was written; run the command again" in output
    assert "hunter2" not in output


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_silent_server_gets_one_short_chance(scheme):
    write_log()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        output = Mlflow(f"{scheme}://127.0.0.1:{silent.getsockname()[1]}/x").send(status=1)
    assert re.search("timed out|timeout expired", output), output
    assert "trying again" not in output


@pytest.mark.parametrize(
    ("tracker", "backend"), [("server", "server"), ("postgres", "postgres")], indirect=["tracker"]
)
def test_a_server_is_restarted_in_mid_import(request, tracker, backend):
    points, process = write_log(), request.getfixturevalue(backend)
    importer = tracker.start("run.jsonl", "--retry-for", 600, batch_points=30, stepped=True)
    assert list(islice(importer.writes(), 4)) == ["create", "update", "append", "append"]
    process.stop()
    importer.proceed()
    warning = importer.next_output()
    process.start()
    assert "trying again" in warning
    assert importer.wait().status == 0, importer.output
    assert "Traceback" not in warning + importer.output
    tracker.holds(points)


@pytest.mark.parametrize("password", [None, "wrong-password"])
def test_a_refused_login_is_explained_and_not_retried(guarded_server, password):
    write_log()
    env = {"MLFLOW_TRACKING_USERNAME": "admin", "MLFLOW_TRACKING_PASSWORD": password}
    output = Mlflow(guarded_server.url).send(status=1, env=env if password else {})
    assert "refused the login (401); set MLFLOW_TRACKING_USERNAME" in output
    assert "trying again" not in output
    assert "wrong-password" not in output


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_password_in_the_uri_works_and_is_never_shown(guarded_server, flags):
    write_log()
    login = f"//{mlflow_server.USER}:{mlflow_server.PASSWORD}@"
    for tracker in Mlflow(guarded_server.url.replace("//", login)), Mlflow(guarded_server.backend):
        shown = tracker.send("run.jsonl", "--attach", *flags) + str(tracker.entities())
        assert "created" in shown
        assert mlflow_server.PASSWORD not in shown
        assert postgres.PASSWORD not in shown


@pytest.mark.parametrize("password", ["hunter2", "hunter/2", "hunter 2", "hunter[2", "hunter%402"])
def test_a_wrong_database_password_is_never_shown(guarded_server, password):
    write_log()
    output = Mlflow(guarded_server.backend.replace(postgres.PASSWORD, password)).send(status=1)
    assert "password authentication failed" in output
    assert "hunter" not in output
    assert "trying again" not in output
