"""A real server behind a proxy that fails."""

import json
import re
from email.utils import formatdate
from itertools import count, islice
from pathlib import Path
from time import time

import pytest

from faults.evidence import write_log
from servers.fault_proxy import Fault

pytestmark = pytest.mark.slow

POINTS = '"metrics"'
IMPATIENT = {"MLFLOW_HTTP_REQUEST_TIMEOUT": 5}


def attached(server, run, name):
    folder = run.info.artifact_uri.removeprefix("mlflow-artifacts:/")
    return (server.folder / "artifacts" / folder / name).read_text()


def refusal(code, message):
    return json.dumps({"error_code": code, "message": message})


@pytest.mark.parametrize("effect", [408, 429, 500, 502, 503, "reset", "lose", "cut", "504"])
def test_a_passing_fault_is_shown_and_leaves_no_trace(proxy, proxied, effect):
    points = write_log()
    proxy.faults = [Fault(POINTS, effect, times=2, after=1)]
    assert proxied.send(batch_points=30).count("trying again in") >= len(proxy.failed) == 2
    proxied.holds(points)


def test_faults_among_requests_that_go_at_once(proxy, proxied):
    points = write_log(rows=1_100, clock=False)
    proxy.faults = [Fault('"val/acc"', "lose"), Fault('"lr"', 503, after=1)]
    assert "trying again" in proxied.send()
    proxied.holds(points)


def test_a_run_that_is_deleted_in_mid_import_stays_deleted(proxied):
    write_log()
    importer = proxied.start(batch_points=30, stepped=True)
    assert list(islice(importer.writes(), 4))[-1] == "append"
    proxied.client.delete_run(proxied.entities()[0].info.run_id)
    importer.proceed()
    assert importer.wait().status == 0
    assert "the run was deleted in the tracker" in importer.output
    assert proxied.runs() == []


@pytest.mark.parametrize("effect", ["hang", "stall"])
def test_a_request_that_hangs_is_given_up(proxy, proxied, effect):
    points = write_log()
    proxy.faults = [Fault(POINTS, effect, after=1)]
    assert "does not answer" in proxied.send(batch_points=30, env=IMPATIENT)
    proxied.holds(points)


def test_a_lost_reply_to_create_makes_no_twin(proxy, proxied):
    points = write_log()
    proxy.faults = [Fault("experiments/create", "lose"), Fault("runs/create", "lose")]
    assert "created run in mlflow" in proxied.send()
    assert sum("runs/create" in exchange.path for exchange in proxy.exchanges) == 1
    proxied.holds(points)


def test_the_reply_to_any_request_may_be_lost(proxy, proxied):
    for position in count():
        points = write_log(rows=9, clock=False, group="sweep")
        proxied.renew()
        proxy.faults = [fault := Fault("", "lose", after=position)]
        proxied.send("run.jsonl", "--attach")
        runs = {run.name: (run.points, run.finished) for run in proxied.runs()}
        assert (runs, len(proxied.entities())) == ({"run": (points, True), "sweep": ({}, True)}, 2)
        if fault.times:
            break
    assert position > 10


@pytest.mark.parametrize("header", [lambda: "2", lambda: formatdate(time() + 4, usegmt=True)])
def test_retry_after_is_obeyed(proxy, proxied, header):
    points = write_log()
    proxied.send()
    proxy.exchanges.clear()
    began = time()
    proxy.faults = [Fault("", 429, retry_after=header())]
    proxied.send()
    assert time() - began >= 2
    assert [exchange.effect for exchange in proxy.exchanges[:2]] == [429, None]
    proxied.holds(points)


def test_a_pause_beyond_retry_for_is_not_waited_for(proxy, proxied):
    write_log()
    proxy.faults = [Fault(POINTS, 429, times=-1, retry_after="3600")]
    assert "a pause of 3600 s, beyond --retry-for" in proxied.send(status=1)
    assert len(proxy.failed) == 1


def test_a_lasting_fault_says_what_is_stored_and_the_next_import_resumes(proxy, proxied):
    points = write_log()
    busy = refusal("TEMPORARILY_UNAVAILABLE", "down for repairs")
    proxy.faults = [Fault(POINTS, 503, times=-1, after=2, body=busy)]
    output = proxied.send("run.jsonl", "--retry-for", 2, batch_points=30, status=1)
    assert re.search(r"error: .*503.*down for repairs.*gave up", output)
    assert "60 of 120 points are stored; run the command again to resume" in output
    assert [(run.points.total(), run.finished) for run in proxied.runs()] == [(60, False)]
    proxy.faults = []
    assert "60 new of 120 points" in proxied.send()
    proxied.holds(points)


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (400, refusal("INVALID_PARAMETER_VALUE", "never this"), "never this"),
        (400, refusal("BAD_REQUEST", "nor this"), "nor this"),
        (400, "<html>bad</html>", "400"),
        (404, "<html>no such page</html>", "404"),
        (401, "who?", "MLFLOW_TRACKING_USERNAME"),
        (403, "not you", "MLFLOW_TRACKING_USERNAME"),
    ],
)
def test_a_permanent_error_is_not_retried(proxy, proxied, status, body, cause):
    write_log()
    proxy.faults = [Fault(POINTS, status, times=-1, body=body)]
    assert cause in proxied.send(status=1)
    assert len(proxy.failed) == 1


def test_batches_shrink_and_excess_parameters_are_attached(server, proxy, proxied):
    params = {f"p{number:03}": number for number in range(230)}
    points = write_log(rows=400, params=params)
    proxy.values_a_write, proxy.params_a_run = 250, 200
    output = proxied.send("run.jsonl", "--retry-for", 0)
    assert "the other 30 are only in the attached parameters.json" in output
    proxied.holds(points)
    (run,) = proxied.entities()
    assert len(run.data.params) == 200
    assert "parameters.json" in run.data.tags["logbridge.notes"]
    assert json.loads(attached(server, run, "parameters.json")) == params
    assert "unchanged" in proxied.send()


def test_a_long_parameter_is_cut_to_what_the_server_takes(proxy, proxied):
    write_log(params={"a": 1, "long": "x" * 900, "z": 2})
    too_long = refusal("INVALID_PARAMETER_VALUE", "Over the size limit. Limit=500, Size=900")
    proxy.faults = [Fault("x" * 501, 400, times=-1, body=too_long)]
    assert "cut to the tracker's 500 characters" in proxied.send()
    assert proxied.entities()[0].data.params == {"a": "1", "long": "x" * 497 + "...", "z": "2"}
    assert "unchanged" in proxied.send(Path("run.jsonl").rename("moved.jsonl"))


def test_a_full_run_does_not_shrink_the_batches_of_the_next(proxy, proxied):
    write_log("full.jsonl", rows=1)
    write_log("next.jsonl")
    quota = refusal("RESOURCE_LIMIT_EXCEEDED", "the run's quota is used up")
    proxy.faults = [Fault(POINTS, 400, times=2, body=quota)]
    assert "quota is used up" in proxied.send("full.jsonl", "next.jsonl", status=1)
    assert sum(POINTS.encode() in exchange.body for exchange in proxy.exchanges) == 3


@pytest.mark.parametrize("effect", [503, "lose"])
def test_an_attachment_arrives_through_a_failing_server(server, proxy, proxied, effect):
    write_log()
    proxy.faults = [Fault("mlflow-artifacts/artifacts/", effect)]
    assert "trying again" in proxied.send("run.jsonl", "--attach")
    (run,) = proxied.entities()
    assert attached(server, run, "run.jsonl") == Path("run.jsonl").read_text()
