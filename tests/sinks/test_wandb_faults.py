"""No fault of the server, and no kill, gives a false success or a doubled point."""

import dataclasses
import time
from contextlib import closing

import pytest

from logbridge.errors import TransientError
from logbridge.sinks import Description, Sample
from logbridge_adapters.sinks.wandb import TRACKER
from logbridge_adapters.sinks.wandb.history import LIMITS
from standin.wandb_setting import START, charted, check, curve, python, send, write_log
from standin.wandb_setting import server_fixture as server_fixture
from standin.wandb_standin import HttpError

slow = pytest.mark.slow  # the SDK waits a second or two before its one retry

IMPORTER = """
import dataclasses, sys, logbridge
from logbridge_adapters.sinks.wandb.online import OnlineSink
OnlineSink.limits = dataclasses.replace(OnlineSink.limits, batch_points=20)
assert logbridge.import_runs("train.jsonl", to=logbridge.Target("wandb", project="p")).ok
"""


@pytest.fixture(autouse=True)
def _small_batches(server, monkeypatch):
    limits = dataclasses.replace(LIMITS, batch_points=20)
    monkeypatch.setattr("logbridge_adapters.sinks.wandb.online.OnlineSink.limits", limits)


def assert_clean(server, count, axis="_step"):
    assert charted(server.run) == curve(count)
    clocks = [(row[axis], row["_timestamp"]) for row in server.run.rows()]
    assert clocks == [(10 * n, START + 2 * n) for n in range(count)]
    assert server.run.state == "finished"
    assert check("train.jsonl").action == "verified"


@pytest.mark.parametrize(
    "fault",
    [
        "RunResumeStatus:stale:-1",
        "history:429:2:1:0.1",
        pytest.param("history:drop:2:1", marks=slow),
        pytest.param("history:500:3:1", marks=slow),
        pytest.param("history:reset:2", marks=slow),
        pytest.param("UpsertBucket:drop:2", marks=slow),
        pytest.param("UpsertBucket:503:4:3", marks=slow),
        pytest.param("RunResumeStatus:502:2:1", marks=slow),
        pytest.param("Runs:500:2:1", marks=slow),
    ],
)
def test_a_passing_fault_gives_the_clean_result(server, fault):
    server.fail(fault)
    assert send(write_log(curve(30))).action == "created"
    assert any(request["fault"] for request in server.backend.requests)
    assert_clean(server, 30)
    assert server.run.dump()["summary"]["loss"] == 1 / 30


@pytest.mark.parametrize("fault", ["history:lose:1:1", "file_stream:lose:2:2"])
def test_rows_that_the_server_accepted_and_lost_are_sent_again(server, fault):
    server.fail(fault)
    assert send(log := write_log(curve(30))).action == "created"
    assert sorted(charted(server.run), key=lambda row: row[0]) == curve(30)
    assert check(log).action == "verified"


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("history:400:-1:1", "HTTP 400"),
        ("history:413:-1:1", "HTTP 413"),
        ("history:401:-1:1", "wandb login"),
        ("history:lose:-1:1", "does not show exactly"),
        pytest.param("history:500:-1:1", "HTTP 500", marks=slow),
    ],
)
def test_a_lasting_fault_fails_and_the_next_import_resumes(server, fault, cause):
    server.fail(fault)
    result = send(log := write_log(curve(30)), retry_for=0)
    assert result.action == "failed"
    assert cause in result.message
    assert "of 60 points are stored" in result.message
    server.fail()
    assert check(log).action == "differs"
    missing = 60 - 2 * len(server.run.rows())
    assert send(log).written == missing
    # The lost rows' summary can arrive in a request of its own, and the SDK resumes after its step.
    assert_clean(server, 30, "original_step" if ":lose:" in fault else "_step")


@pytest.mark.parametrize(
    ("fault", "cause"), [("graphql:401:-1", "login"), ("history:400:-1", "400")]
)
def test_a_refusal_is_not_retried(server, fault, cause):
    server.fail(fault)
    assert cause in send(write_log(curve(3))).message
    assert sum(bool(request["fault"]) for request in server.backend.requests) == 1


def test_an_error_inside_a_reply_is_a_refusal(server, monkeypatch):
    def refuse(args):
        raise HttpError(200, "permission denied")

    monkeypatch.setattr(server.backend, "upsert", refuse)
    assert "permission denied" in send(write_log(curve(3))).message
    assert server.asked("UpsertBucket") == 1


def test_a_seal_counts_only_once_the_server_has_the_outcome(server):
    description = Description(record="open", keys=["ab"], start=START)
    with closing(TRACKER.open(project="p")) as sink:
        run = sink.create(description)
        sink.update(run, description)
        server.fail("file_stream:lose:-1")
        with pytest.raises(TransientError):
            sink.seal(run, "finished", START, "sealed")
        assert [found.record for found in sink.find(["ab"])] == ["open"]


def test_rows_from_another_machine_are_not_sent_again(server):
    description = Description(record="open", keys=["ab"], start=START)
    rows = [Sample(START, 1, {"loss": 2.0})]
    with closing(TRACKER.open(project="p")) as ours, closing(TRACKER.open(project="p")) as theirs:
        run = ours.create(description)
        theirs.append(run, rows)
        with pytest.raises(TransientError, match="something else is writing"):
            ours.append(run, rows)
    assert len(server.run.rows()) == 1


@pytest.mark.parametrize(
    "moment",
    ["history:delay:1:1:30"]
    + [pytest.param(f"UpsertBucket:delay:1:{n}:30", marks=slow) for n in (0, 1, 2, 5, 8, 9)]
    + [pytest.param(f"file_stream:delay:1:{n}:30", marks=slow) for n in range(4)],
)
def test_a_kill_and_another_import_give_the_clean_result(server, moment):
    log = write_log(curve(30))
    server.fail(moment)
    with python("-c", IMPORTER) as importer:
        while not any(request["fault"] for request in server.backend.requests):
            assert importer.poll() is None
            time.sleep(0.01)
        importer.kill()
    assert send(log).ok
    assert_clean(server, 30)


@slow
def test_four_importers_on_one_machine_make_one_run(server):
    write_log(curve(30))
    importers = [python("-c", IMPORTER) for _ in range(4)]
    assert [importer.wait() for importer in importers] == [0] * 4
    assert_clean(server, 30)
