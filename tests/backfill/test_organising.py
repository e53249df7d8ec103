import logging
from datetime import UTC, datetime
from pathlib import Path

import pytest
from mlflow import MlflowClient

import logbridge
from backfill.trees import START, losses_in, state_text, write, write_log
from logbridge import InputError, Options, Target, UsageError

STORE = Target("mlflow", tracking_uri="store")


@pytest.fixture
def client(monkeypatch):
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    return lambda: MlflowClient(Path("store").absolute().as_uri())


def runs_in(client, experiment="Default"):
    id = client().get_experiment_by_name(experiment).experiment_id
    runs = client().search_runs([id])
    assert len({one.info.run_name for one in runs}) == len(runs)
    return {one.info.run_name: one for one in runs}


def name_from(template, path="logs"):
    params = {"lr": 0.0003, "optim/name": "adam", "sly": "{name}"}
    options = Options(name=template, params=params, timezone=UTC)
    return logbridge.read(path, options=options)[0].name


@pytest.mark.parametrize(
    ("template", "name"),
    [
        ("{dir[0]}/{params.lr}", "vision/0.0003"),
        ("{dir[-1]} {dir} {path}", "a vision/a vision/a/metrics.jsonl"),
        ("{name} {file} {stem} {format}", "a metrics.jsonl metrics jsonl"),
        ("{params.lr:.0e} {params.optim.name} {params.optim/name}", "3e-04 adam adam"),
        ("{params.seed|none}-{dir[7]|}-{group|solo}", "none--solo"),
        ("{params.sly}", "{name}"),
        ("{{name}} {} {0} { x }", "{name} {} {0} { x }"),
        ('{"a": {"b": 1}}', '{"a": {"b": 1}}'),
    ],
)
def test_templates(template, name):
    write_log("logs/vision/a", 1)
    assert name_from(template) == name


def test_a_template_reaches_nothing_but_its_fields():
    write_log("logs/vision/a", 1)
    for template in ("{name.__class__}", "{dir[0].upper}", "{name!r}", "{name:>99999999}", "{x}"):
        with pytest.raises(UsageError, match="no template field"):
            name_from(template)
    for template in ("{params.lr.real}", "{params.__class__}", "{dir[2]}"):
        with pytest.raises(InputError, match=r"the run has no .*give a default"):
            name_from(template)


def test_a_run_folder_gives_the_same_fields_whatever_checkpoints_it_has():
    for step in (2, 4):
        write(f"logs/text/hf/checkpoint-{step}/trainer_state.json", state_text(1, step))
        assert name_from("{path} {dir[-1]}") == "text/hf hf"
    assert name_from("{dir[0]}", "logs/text/hf") == "hf"


def test_a_templated_experiment_is_one_target_for_each_value(client):
    for number, folder in enumerate(["vision/a", "vision/b", "text/c"]):
        write_log(f"logs/{folder}", number)
    target = Target("mlflow", tracking_uri="store", experiment="team-{dir[0]}")
    report = logbridge.import_runs("logs", to=target, options=Options(tags={"at": "{dir}"}))
    assert [result.place for result in report.results] == ["team-text", *["team-vision"] * 2]
    assert runs_in(client, "team-vision").keys() == {"a", "b"}
    assert runs_in(client, "team-text")["c"].data.tags["at"] == "text/c"
    assert logbridge.verify("logs", to=target).ok
    assert [result.action for result in logbridge.undo(report).results] == ["removed"] * 3


def test_copies_do_not_take_turns_at_renaming_their_run():
    write_log("logs/a", 1)
    write_log("logs/b", 1)

    def actions(name):
        report = logbridge.import_runs("logs", to="tensorboard", options=Options(name=name))
        return [result.action for result in report.results], list(losses_in("runs"))

    assert actions("x-{dir[0]}") == (["created", "unchanged"], ["x-a"])
    assert actions("x-{dir[0]}") == (["unchanged", "unchanged"], ["x-a"])
    assert actions("y-{dir[0]}") == (["updated", "unchanged"], ["y-a"])


CSV = """path,name,owner,date,experiment,tags,params.seed
vision/*,,kim,,cv,kind=image; gpu=a100,
logs/vision/a,baseline,lee,2021-03-04T05:06Z,,,7
gone,,,,,,
"""
TOML = """
[[run]]
path = "vision/*"
owner = "kim"
experiment = "cv"
tags = { kind = "image", gpu = "a100" }

[[run]]
path = "logs/vision/a"
name = "baseline"
owner = "lee"
start_time = 2021-03-04T05:06:00Z
params = { seed = 7 }

[[run]]
path = "gone"
"""


@pytest.mark.parametrize(("file", "text"), [("runs.csv", CSV), ("runs.toml", TOML)])
def test_a_manifest_labels_run_by_run(client, caplog, monkeypatch, file, text):
    monkeypatch.setattr(logging.getLogger("logbridge"), "propagate", True)
    for number, folder in enumerate(["vision/a", "vision/b", "text/c"]):
        write_log(f"logs/{folder}", number)
    options = Options(manifest=write(file, text), tags={"gpu": "unknown"})
    assert logbridge.import_runs("logs", to=STORE, options=options).ok
    runs = runs_in(client, "cv") | runs_in(client)
    labels = {
        name: [one.data.tags.get(key) for key in ("owner", "kind", "gpu")]
        for name, one in runs.items()
    }
    assert labels == {
        "baseline": ["lee", "image", "a100"],
        "b": ["kim", "image", "a100"],
        "c": [None, None, "unknown"],
    }
    baseline = runs["baseline"]
    assert (baseline.info.user_id, baseline.data.params) == ("lee", {"seed": "7"})
    assert baseline.info.start_time == datetime(2021, 3, 4, 5, 6, tzinfo=UTC).timestamp() * 1000
    assert "no log was found at gone" in caplog.text
    again = logbridge.import_runs("logs", to=STORE, options=options)
    assert {result.action for result in again.results} == {"unchanged"}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("path,nmae\na,b\n", "line 2: there is no column 'nmae'"),
        ("path,date\na,2021-01-01\nb,last May\n", "line 3: .*last May"),
        ("path,name\n,b\n", "no path"),
        ("path,name\na,b,c\n", "beyond the header"),
        ("path,status\na,great\n", "status 'great'"),
    ],
)
def test_a_wrong_manifest_is_refused_before_anything_is_written(text, complaint):
    write_log("a", 1)
    with pytest.raises(UsageError, match=complaint):
        logbridge.import_runs("a", to="tensorboard", options=Options(manifest=write("m.csv", text)))
    assert not Path("runs").exists()


def test_sweeps_are_recognised_and_can_be_named_or_dissolved():
    write("logs/multirun/2024-03-01/12-00-00/multirun.yaml", "hydra: {}")
    write_log("logs/multirun/2024-03-01/12-00-00/0", 1)
    write_log("logs/search/trial_07/logs", 2)
    write_log("logs/solo", 3)

    def groups(**options):
        return [one.group for one in logbridge.read("logs", options=Options(**options))]

    assert groups() == ["multirun-2024-03-01-12-00-00", "search", None]
    assert groups(group="{dir[0]}") == ["multirun", "search", "solo"]
    assert groups(group="") == [None] * 3


def test_a_groups_parent_spans_its_children_and_goes_with_the_last(client):
    def add(folder, day):
        write_log(f"logs/{folder}", day, start=START + 86400 * day)

    def assert_spans(*children):
        runs = runs_in(client)
        parent = runs.pop("sweep").info
        assert sorted(runs) == sorted(children)
        assert {one.data.tags["mlflow.parentRunId"] for one in runs.values()} == {parent.run_id}
        assert parent.start_time == min(one.info.start_time for one in runs.values())
        assert parent.end_time == max(one.info.end_time for one in runs.values())
        assert parent.status == "FINISHED"

    for folder, day in [("a", 5), ("b", 3), ("c", 7)]:
        add(folder, day)
    first = logbridge.import_runs("logs", to=STORE, options=Options(group="sweep"))
    assert_spans("a", "b", "c")
    add("d", 1)
    add("e", 9)
    second = logbridge.import_runs("logs", to=STORE, options=Options(group="sweep"))
    assert_spans(*"abcde")
    logbridge.undo(second)
    assert_spans("a", "b", "c")
    logbridge.undo(first)
    assert not runs_in(client)


def test_a_parent_in_which_the_user_nested_a_run_stays(client):
    write_log("a", 1)
    report = logbridge.import_runs("a", to=STORE, options=Options(group="sweep"))
    parent = runs_in(client)["sweep"].info.run_id
    client().create_run("0", run_name="mine", tags={"mlflow.parentRunId": parent})
    logbridge.undo(report)
    assert runs_in(client).keys() == {"sweep", "mine"}


@pytest.mark.parametrize("shards", [None, 3])
def test_parents_are_stored_before_the_runs_nested_in_them(client, shards):
    source, parent = MlflowClient(Path("old").absolute().as_uri()), {}
    for level in range(4):
        id = source.create_run("0", 10_000 - level, parent, f"level{level}").info.run_id
        source.log_metric(id, "loss", level)
        parent = {"mlflow.parentRunId": id}
    for shard in [(n + 1, shards) for n in range(shards)] if shards else [None]:
        assert logbridge.import_runs("old", to=STORE, options=Options(shard=shard)).ok
    runs = runs_in(client)
    assert len(runs) == 4
    for level in range(1, 4):
        above = runs[f"level{level - 1}"].info.run_id
        assert runs[f"level{level}"].data.tags["mlflow.parentRunId"] == above
