"""The W&B sink, through the real SDK, against the stand-in."""

import dataclasses
import io
import json
import math
import os
import sys
import uuid
from contextlib import closing
from pathlib import Path

import pytest

import logbridge
from logbridge.events import Attachment
from logbridge.sinks import Description
from logbridge_adapters.sinks.wandb import TRACKER
from standin.wandb_setting import START, charted, check, curve, send, write_log
from standin.wandb_setting import server_fixture as server_fixture
from standin.wandb_standin import HISTORY

FAILED = {"event": "end", "outcome": "failed"}


def described(key="ab12", **more):
    return Description(record="open", keys=[key], start=START, **more)


def test_a_run_arrives_with_its_own_steps_times_and_labels(server):
    log = write_log(curve(3), {"event": "params", "values": {"opt": {"lr": 0.5}}}, FAILED)
    result = send(log, tags={"team": "vision", "why": "long " * 20})
    run = server.run.dump()
    assert (result.action, result.link) == (
        "created",
        f"{server.url}/standin/p/runs/{result.run_id}",
    )
    assert charted(server.run) == curve(3)
    clocks = [(r["_step"], r["_timestamp"], r["_runtime"], r["elapsed"]) for r in run["history"]]
    assert clocks == [(0, START, 0, 0), (10, START + 2, 2, 2), (20, START + 4, 4, 4)]
    assert (run["displayName"], run["state"], run["tags"]) == ("tiny", "failed", ["team=vision"])
    assert run["config"]["opt/lr"] == 0.5
    ours = run["config"]["logbridge"]
    assert ours["start"] == "2023-11-14T22:13:20+00:00"
    assert (ours["tags"]["why"], ours["tags"]["logbridge.format"]) == ("long " * 20, "logbridge")
    assert [run["summary"][key] for key in ("loss", "_step", "_runtime")] == [1 / 3, 20, 4]


def test_nothing_of_the_importing_machine_arrives(server, monkeypatch):
    for name in ("TAGS", "RUN_GROUP", "NAME", "NOTES", "RUN_ID", "JOB_TYPE", "SWEEP_ID"):
        monkeypatch.setenv(f"WANDB_{name}", "leak")
    Path("config-defaults.yaml").write_text("leak: {value: 1}")
    send(write_log(curve(2)))
    run = server.run.dump()
    assert "leak" not in json.dumps(server.backend.requests)
    assert (run["system"], run["console"], run["files"], run.get("host")) == ([], [], {}, None)
    assert sorted(os.listdir()) == ["config-defaults.yaml", "train.jsonl"]


def test_steps_that_go_back_arrive_whole_also_after_a_resume(server):
    steps = [-5, 100, 200, 1, 300, 150, 200, 2**40, 2]
    rows = [(step, {"loss": n + 0.5}) for n, step in enumerate(steps)]
    send(write_log(rows[:5]))
    assert send(write_log(rows)).written == 4
    assert charted(server.run) == rows
    expected = [0, 100, 200, 201, 300, 301, 302, 2**40, 2**40 + 1]
    assert [row["_step"] for row in server.run.rows()] == expected
    server.backend.requests.clear()
    assert check("train.jsonl").action == "verified"
    assert server.asked("HistoryPage") < 10


def test_a_step_beyond_wandbs_range_is_refused(server):
    result = send(write_log([(2**63 - 1, {"loss": 1.0})]))
    assert result.action == "failed"
    assert "no room" in result.message


def test_reading_is_unsampled_where_rows_are_dense_after_a_gap(server, monkeypatch):
    monkeypatch.setattr("logbridge_adapters.sinks.wandb.project._PAGE_ROWS", 12)
    steps = [*range(30), *range(10**6, 10**6 + 100), *range(10**9, 10**9 + 5000, 100)]
    log = write_log([(step, {"loss": step / 3}) for step in steps])
    send(log)
    assert check(log).action == "verified"


def test_awkward_names_and_values_survive(server):
    values = {"a.b": 1e-320, "a": 1e308, "x*": -math.inf, "é, /": 0.1 + 0.2, "_private": 3.0}
    taken = {"_step": 7.0, "elapsed": 8.0, "original_step": 9.0, "_timestamp": 1.0}
    log = write_log([(4, values | taken), (5, {"a": math.nan})])
    send(log)
    (step, first), (_, second) = charted(server.run)
    assert (step, first) == (4, values | {f"{name}_": value for name, value in taken.items()})
    assert math.isnan(second["a"])
    assert check(log).action == "verified"


def test_parameters_that_a_config_cannot_hold_are_kept(server):
    params = {"clip": math.inf, "seed": 2**70 + 1, "logbridge": 1, "_wandb": "x", "on": True}
    with closing(TRACKER.open(project="p")) as sink:
        run = sink.create(described(params=params, group="sweep"))
        sink.update(run, described())
        sink.seal(run, None, START, "sealed")
        (found,) = sink.find(["ab12"])
    assert found.params == params | {"clip": "inf", "seed": str(2**70 + 1)}
    assert (found.record, server.run.fields["groupName"]) == ("sealed", "sweep")


def test_an_unchanged_run_costs_one_search(server):
    send(log := write_log(curve(3)))
    server.backend.requests.clear()
    assert send(log).action == "unchanged"
    assert [request["kind"] for request in server.backend.requests] == ["Viewer", "Runs"]


def test_new_labels_keep_the_axes_and_edits_made_in_wandb(server):
    send(log := write_log(curve(3)), tags={"stage": "one"})
    server.run.fields.update(displayName="renamed", tags=["stage=one", "star"])
    server.run.config["mine"] = {"value": [1]}
    assert send(log, tags={"stage": "two"}, status="killed").action == "updated"
    run = server.run.dump()
    assert (run["displayName"], run["tags"]) == ("renamed", ["star", "stage=two"])
    assert (run["config"]["mine"], run["exit_code"]) == ([1], 255)
    assert charted(server.run) == curve(3)


@pytest.mark.parametrize(
    "tamper",
    [
        lambda lines: lines.pop(2),
        lambda lines: lines.__setitem__(2, json.dumps(json.loads(lines[2]) | {"loss": 9})),
        lambda lines: lines.append(json.dumps({"_step": 99, "_timestamp": START, "loss": 9})),
    ],
    ids=["removed", "changed", "added"],
)
def test_verify_catches_one_point(server, tamper):
    send(log := write_log(curve(5)))
    tamper(server.run.streams[HISTORY])
    result = check(log)
    assert result.action == "differs"
    assert " at step " in result.message


def test_runs_with_one_seed_get_ids_of_their_own(server):
    first = send(write_log([*curve(2), (20, {"loss": 5.0})], path="a.jsonl"))
    second = send(write_log([*curve(2), (20, {"loss": 6.0})], path="b.jsonl"))
    assert (first.run_id[-2:], second.run_id) == ("-1", first.run_id[:-1] + "2")
    assert [charted(run)[-1] for run in server.runs] == [(20, {"loss": 5}), (20, {"loss": 6})]


def test_a_deleted_run_is_imported_anew_with_a_warning(server, caplog):
    first = send(log := write_log(curve(3)))
    server.run.deleted = True
    second = send(log)
    assert (second.action, second.run_id) == ("created", first.run_id[:-1] + "2")
    assert "was deleted in W&B" in caplog.text
    assert send(log).action == "unchanged"


def test_replace_leaves_one_run(server):
    first = send(log := write_log(curve(3)))
    assert send(log, replace=True).action == "replaced"
    assert server.run.name != first.run_id
    assert charted(server.run) == curve(3)


def test_a_run_that_copied_our_config_is_left_alone(server):
    send(log := write_log(curve(3)))
    copy = dataclasses.replace(server.run, name="theirs", streams={})
    server.backend.runs[copy.key] = copy
    assert send(log, replace=True).action == "replaced"
    assert copy in server.runs


def test_a_listing_that_lags_makes_no_twin(server, monkeypatch):
    send(log := write_log(curve(3)))
    monkeypatch.setattr(server.backend, "list_runs", lambda args: None)
    assert send(log).action == "unchanged"
    assert len(server.runs) == 1


def test_every_page_of_a_listing_is_read(server):
    with closing(TRACKER.open(project="p")) as sink:
        made = {sink.create(described(f"a{n}")).id for n in range(60)}
    with closing(TRACKER.open(project="p")) as sink:
        assert {run.id for run in sink.find(None)} == made


def test_an_attachment_counts_only_once_it_has_arrived(server):
    attachment = Attachment("config.yaml", lambda: io.BytesIO(b"a: 1"))
    with closing(TRACKER.open(project="p")) as sink:
        run = sink.create(described())
        sink.update(run, described())
        server.fail("upload:lose:-1")
        with pytest.raises(logbridge.LogbridgeError, match=r"does not show source/config\.yaml"):
            sink.attach(run, attachment)
        server.fail()
        sink.attach(run, attachment)
    assert server.run.files["source/config.yaml"] == 4


def test_a_missing_login_is_refused_without_a_question(server, monkeypatch):
    monkeypatch.delenv("WANDB_API_KEY")
    with pytest.raises(logbridge.LogbridgeError, match="wandb login"):
        TRACKER.open()
    assert server.backend.requests == []


def test_a_missing_sdk_names_the_extra(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "wandb", None)
    monkeypatch.delitem(sys.modules, "logbridge_adapters.sinks.wandb.sdk")
    with pytest.raises(logbridge.LogbridgeError, match=r"logbridge\[wandb\]"):
        TRACKER.open()


@pytest.mark.slow
@pytest.mark.skipif("REAL_WANDB_API_KEY" not in os.environ, reason="needs REAL_WANDB_API_KEY")
def test_a_real_account(monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "online")
    for name in ("API_KEY", "BASE_URL", "ENTITY"):
        if value := os.environ.get(f"REAL_WANDB_{name}"):
            monkeypatch.setenv(f"WANDB_{name}", value)
    target = logbridge.Target("wandb", project="logbridge-test")
    options = logbridge.Options(id=uuid.uuid4().hex, attach=True)
    rows = [*curve(10_000), (7, {"loss": math.nan, "a.b": math.inf}), (2**40, {"loss": 2.0})]

    def act(work, count):
        (result,) = work(write_log(rows[:count]), to=target, options=options).results
        assert result.ok, result.message
        return result

    made = act(logbridge.import_runs, 5_000)
    try:
        assert act(logbridge.import_runs, 5_000).action == "unchanged"
        assert act(logbridge.import_runs, None).action == "appended"
        assert act(logbridge.verify, None).action == "verified"
    finally:
        with closing(TRACKER.open(**target.settings)) as sink:
            (run,) = [run for run in sink.find(None) if run.id == made.run_id]
            sink.remove(run)
