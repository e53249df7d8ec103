import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import logbridge as library
from command_line import logbridge, write_log
from logbridge.cli import cli
from places import MlflowPlace, TensorBoardPlace


@pytest.mark.parametrize("name", cli.list_commands(None))
def test_every_commands_help_has_an_example(name):
    result = logbridge(name, "--help")
    assert result.exit_code == 0
    assert f"logbridge {name}" in result.stdout.partition("Example")[2]


def test_version_and_completion():
    assert logbridge("--version").stdout == f"logbridge {library.__version__}\n"
    assert "_LOGBRIDGE_COMPLETE" in logbridge("completion", "zsh").stdout
    words = {
        "_LOGBRIDGE_COMPLETE": "bash_complete",
        "COMP_WORDS": "logbridge import --to te",
        "COMP_CWORD": "3",
    }
    assert logbridge(env=words).stdout == "plain,tensorboard\n"


@pytest.mark.parametrize("arguments", [["--help"], ["import", "--help"], ["inspect", "a.jsonl"]])
def test_no_tracker_is_imported_until_it_is_needed(arguments):
    write_log("a.jsonl", 1.0)
    command = [sys.executable, "-X", "importtime", "-m", "logbridge", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    names = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in names
    assert not names & {"mlflow", "tensorboard", "wandb", "fsspec", "pandas", "numpy"}


@pytest.mark.parametrize("tracker", ["mlflow", "tensorboard"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (bytes(range(256)) * 4, "binary"),
        (None, "no such file"),
        (b"Dear reader,\nhello.\n", "no training metrics"),
    ],
)
def test_a_bad_file_gives_one_message_and_creates_nothing(tracker, content, cause):
    if content is not None:
        Path("bad").write_bytes(content)
    result = logbridge("import", "bad", "--to", tracker)
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.startswith("error: bad: ")
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
    assert set(os.listdir()) <= {"bad"}


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--to", "nowhere"],
        *(
            ["--to", "tensorboard", *wrong]
            for wrong in (
                ["--format", "nope"],
                ["--tag", "x"],
                ["--timezone", "Mars/Olympus"],
                ["--start-time", "yesterday"],
                ["--encoding", "hex"],
                ["--experiment", "e"],
            )
        ),
    ],
)
def test_wrong_usage_exits_2(arguments):
    result = logbridge("import", write_log("a.jsonl", 1.0), *arguments)
    assert result.exit_code == 2
    assert os.listdir() == ["a.jsonl"]


@pytest.mark.parametrize("command", [["import", "--dry-run"], ["verify"]])
def test_looking_creates_nothing(command):
    result = logbridge(*command, write_log("a.jsonl", 1.0), "--to", "mlflow", "--to", "tensorboard")
    assert result.exit_code == (command == ["verify"])
    assert os.listdir() == ["a.jsonl"]


def test_the_default_places_are_where_the_viewers_look():
    log = write_log("baseline.jsonl", 2.0, 1.0, {"event": "end", "outcome": "killed"})
    result = logbridge(
        "import", log, "--to", "mlflow", "--to", "tensorboard", "--attach", "--param", "n=8"
    )
    assert result.exit_code == 0
    assert result.stdout.endswith("View: tensorboard --logdir runs\n")
    ask = [sys.executable, "-c", "import mlflow; print(mlflow.get_tracking_uri())"]
    default = subprocess.check_output(ask, text=True).strip()  # older releases use ./mlruns
    if default.startswith("sqlite"):
        assert "View: mlflow ui\n" in result.stdout
        default = f"sqlite:///{Path('mlflow.db').absolute()}"
    (run,) = MlflowPlace(default, "Default").raw_runs()
    assert (run.info.run_name, run.info.status, run.data.params) == (
        "baseline",
        "KILLED",
        {"n": "8"},
    )
    assert run.info.end_time == pytest.approx(log.stat().st_mtime * 1000, abs=2, rel=0)
    assert (
        Path(run.info.artifact_uri.removeprefix("file://"), log.name).read_bytes()
        == log.read_bytes()
    )
    assert TensorBoardPlace("runs").runs()[0].params == {"n": 8}
    assert Path("runs/baseline/attachments/baseline.jsonl").read_bytes() == log.read_bytes()


def test_one_bad_log_does_not_stop_the_rest():
    result = logbridge(
        "import", "missing", write_log("a.jsonl", 1.0), "--to", "tensorboard", "--json"
    )
    report = json.loads(result.stdout)
    assert (result.exit_code, report["version"], report["ok"]) == (1, 1, False)
    assert sorted(one["action"] for one in report["results"]) == ["created", "failed"]


def test_options_come_from_the_environment():
    variables = {
        "LOGBRIDGE_TO": "tensorboard",
        "LOGBRIDGE_LOGDIR": "out",
        "LOGBRIDGE_TAG": "'a=b c' d=e",
    }
    assert logbridge("import", write_log("a.jsonl", 1.0), env=variables).exit_code == 0
    assert {"a": "b c", "d": "e"}.items() <= TensorBoardPlace("out").runs()[0].tags.items()


def test_another_start_time_is_a_change_of_stored_points():
    command = ["import", write_log("a.jsonl", 1.0), "--to", "tensorboard", "--start-time"]
    assert [
        logbridge(*command, day).exit_code for day in ("2020-01-01", "2020-01-01", "2021-01-01")
    ] == [0, 0, 1]
    assert logbridge(*command, "2021-01-01T00:00Z", "--replace").exit_code == 0
    assert [run.start for run in TensorBoardPlace("runs").runs()] == [1609459200]
    assert os.listdir("runs/a")


def test_a_dump_feeds_an_import_and_is_the_same_run():
    log = write_log("a.jsonl", 2.0, float("nan"), {"event": "params", "values": {"lr": 0.1}})
    dump = logbridge("dump", log).stdout
    for line in dump.splitlines():
        json.loads(line, parse_constant=pytest.fail)
    assert logbridge("import", "-", "--to", "tensorboard", input=dump).stdout.startswith(
        "created a "
    )
    assert logbridge("import", log, "--to", "tensorboard").stdout.startswith("unchanged")
    assert (
        json.loads(logbridge("inspect", "-", "--json", input=dump).stdout)["runs"][0]["time_kind"]
        == "unknown"
    )


def test_a_newer_dump_is_refused():
    result = logbridge("inspect", "-", input='{"logbridge": 2}\n')
    assert (result.exit_code, "version 2" in result.stderr) == (1, True)


def test_a_logs_text_stays_text():
    row = {"step": 1, "time": 1e9, "values": {"=cmd()": -1.5, "\x1b[2J[bold]": 1}}
    log = write_log("a.jsonl", row, name="../../\x1b]0;x\x07")
    table = list(csv.DictReader(io.StringIO(logbridge("dump", log, "--csv").stdout)))
    assert (table[0]["name"], table[0]["value"], table[0]["time"]) == (
        "'=cmd()",
        "-1.5",
        "2001-09-09T01:46:40.000+00:00",
    )
    shown = (
        logbridge("inspect", log).stdout + logbridge("import", log, "--to", "tensorboard").stdout
    )
    assert r"\x1b[2J[bold]" in shown
    assert "\x07" not in shown
    assert [folder.parent for folder in TensorBoardPlace("runs").folders()] == [Path("runs")]


def test_inspect_fits_80_columns_and_draws_the_curve():
    log = write_log(
        "a.jsonl", *(8.0 - n for n in range(8)), {"step": 9, "values": {"n" * 70: float("nan")}}
    )
    shown = logbridge("inspect", log, "--plot", env={"COLUMNS": "80"}).stdout
    assert "█▇▆▅▄▃▂▁" in shown
    assert "8 │" in shown
    assert max(map(len, shown.splitlines())) <= 80


def test_the_library_does_what_the_commands_do():
    log, target = write_log("a.jsonl", 2.0, 1.0), library.Target("tensorboard", logdir="out")
    assert not library.verify(log, to=target).ok
    report = library.import_runs(log, to=target, options=library.Options(name="mine"))
    assert [(one.action, one.name, one.written) for one in report.results] == [
        ("created", "mine", 2)
    ]
    assert library.verify(log, to=[target]).ok
    table = library.read(log)[0].to_pandas()
    assert table[["name", "step", "value"]].values.tolist() == [["loss", 1, 2.0], ["loss", 2, 1.0]]
    with pytest.raises(library.UsageError, match="no setting 'folder'"):
        library.Target("tensorboard", folder="x")


@pytest.mark.parametrize("command", [["inspect"], ["import", "--to", "tensorboard", "--dry-run"]])
def test_a_table_of_runs_fits_a_terminal_and_keeps_one_line_a_run_in_a_pipe(command):
    logs = [write_log(f"experiments/vision/resnet-seed{n}/metrics.jsonl", n, 0.5) for n in range(4)]
    reader, terminal = os.openpty()
    subprocess.run(
        [sys.executable, "-m", "logbridge", *command, "experiments"],
        env={**os.environ, "COLUMNS": "80", "NO_COLOR": "1"},
        stdout=terminal,
        check=True,
    )
    screen = os.read(reader, 65_536).decode()
    os.close(reader), os.close(terminal)
    assert max(map(len, screen.splitlines())) <= 80
    assert all(str(log) in screen for log in logs)
    rows = logbridge(*command, "experiments").stdout.splitlines()[1:-1]
    assert [row.split()[-1] for row in rows] == list(map(str, logs))


@pytest.mark.parametrize(
    "wrong",
    [{"on_restart": "x"}, {"status": "ok"}, {"start_time": "2020-01-01"}, {"include": "loss"}],
)
def test_the_library_refuses_wrong_options_by_name(wrong):
    with pytest.raises(library.UsageError, match=next(iter(wrong))):
        library.Options(**wrong)


def test_tags_of_the_settings_file_and_of_the_command_add_up():
    Path("logbridge.toml").write_text('tag = { team = "vision", stage = "old" }')
    result = logbridge("inspect", write_log("a", 1.0), "--tag", "stage=new", "--json")
    assert json.loads(result.stdout)["runs"][0]["tags"] == {"team": "vision", "stage": "new"}
