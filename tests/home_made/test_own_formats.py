"""`--pattern`, `logbridge.toml` and `inspect --explain`."""

import json
import pickle
import shlex
import tomllib

import pytest
from click.testing import CliRunner

import logbridge
from fixture_logs import points
from logbridge.cli import cli

LOG = "tick 10 -> wobble 1.5\ncheck: wobble 2.5\ntick 20 -> wobble 0.5\ncheck: wobble 2.25\n"
PATTERN = "tick {step} -> wobble {wobble}"
WOBBLE = [[10, "1.5"], [20, "0.5"]]
FORMAT = f"""
[[format]]
name = "wobbler"
lines = ['{PATTERN}']
validation = ['check: wobble {{wobble}}']
samples = [{{ line = 'tick 3 -> wobble 7', step = 3, values = {{ wobble = 7 }} }}]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run.log").write_text(LOG)
    return tmp_path


def inspect(*arguments, env=None):
    return CliRunner().invoke(cli, ["inspect", "run.log", *arguments], env=env)


def inspected(*arguments, env=None):
    result = inspect("--json", *arguments, env=env)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["runs"][0]


def read_points(path, options):
    return points(logbridge.read(path, options=options)[0])


@pytest.mark.parametrize("pattern", [PATTERN, r"tick (?P<step>\d+) .* (?P<wobble>\S+)$"])
def test_a_template_or_a_regex_reads_a_log(pattern):
    assert read_points("run.log", logbridge.Options(pattern=[pattern])) == {"wobble": WOBBLE}


def test_a_pattern_with_no_counter_numbers_its_lines():
    options = logbridge.Options(pattern=["check: wobble {w}"])
    assert read_points("run.log", options) == {"w": [[1, "2.5"], [2, "2.25"]]}


def test_options_with_formats_can_be_sent_to_a_worker():
    options = logbridge.Options(formats=tomllib.loads(FORMAT)["format"])
    assert read_points("run.log", pickle.loads(pickle.dumps(options)))["wobble"] == WOBBLE


def test_patterns_add_up():
    run = inspected("--pattern", PATTERN, "--pattern", "check: wobble {check}")
    assert run["series"]["check"]["last"] | {"time": 0} == {"step": 20, "value": 2.25, "time": 0}


@pytest.mark.parametrize(
    ("pattern", "status", "message"),
    [
        ("tock {step} {x}", 1, "no line matches --pattern"),
        ("(?P<step>", 2, "is not valid"),
        ("tick {step}", 2, "has no values"),
    ],
)
def test_a_wrong_pattern_is_explained(pattern, status, message):
    result = inspect("--pattern", pattern)
    assert (result.exit_code, message in result.output) == (status, True)


def test_a_slow_pattern_times_out(folder, monkeypatch):
    monkeypatch.setattr("logbridge.user_formats._PATIENCE_SECONDS", 0.05)
    (folder / "run.log").write_text("1" * 5000 + "!\n")
    result = inspect("--pattern", r"^(?P<step>(\d|\d\d)+)+(?P<x>\d)$")
    assert (result.exit_code, "timed out" in result.output) == (2, True)


def test_a_format_in_the_working_directory_is_found(folder):
    (folder / "logbridge.toml").write_text(FORMAT)
    run = inspected()
    assert (run["format"], list(run["series"])) == ("wobbler", ["wobble", "val/wobble"])
    assert inspected("--format", "wobbler")["format"] == "wobbler"
    assert "wobbler" in CliRunner().invoke(cli, ["formats"]).output


def test_flags_beat_variables_which_beat_the_file(folder):
    defaults = 'name = "file"\nto = ["mlflow"]\non_restart = "last"\ntag = { team = "vision" }\n'
    (folder / "mine.toml").write_text(defaults + FORMAT)
    config, variable = ("--config", "mine.toml"), {"LOGBRIDGE_NAME": "variable"}
    assert (inspected(*config)["name"], inspected(*config)["tags"]) == ("file", {"team": "vision"})
    assert inspected(*config, env=variable)["name"] == "variable"
    assert inspected(*config, "--name", "flag", env=variable)["name"] == "flag"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('experimnt = "x"', "did you mean 'experiment'?"),
        ("name = ", "logbridge.toml: Invalid value"),
        ('strict = "yes"', "strict must be true or false"),
        ('timezone = "Mars/Base"', "logbridge.toml: timezone:"),
        ('name = ["a"]', "takes a single value"),
        ('[format]\nname = "x"', "[[format]]"),
        (FORMAT.replace("wobble = 7", "wobble = 8"), "gives {'wobble': 7.0} at step 3"),
        (FORMAT.replace("lines", "line"), "unknown key 'line'"),
        (FORMAT * 2, "the same name"),
    ],
)
def test_a_wrong_file_is_a_usage_error(folder, text, message):
    (folder / "logbridge.toml").write_text(text)
    result = inspect()
    assert result.exit_code == 2
    assert message in result.output


def test_a_missing_file_is_a_usage_error():
    assert inspect("--config", "absent.toml").exit_code == 2


def test_explain_says_which_lines_gave_which_series(folder):
    lines = (f"step {n} loss 0.{n}\nsaved 1{n} files\nval acc {n}.5\n" for n in (1, 2, 3))
    (folder / "run.log").write_text("".join(lines))
    [shapes] = json.loads(inspect("--explain", "--json").stdout)["shapes"]
    assert [(s["line"], s["count"], s["series"], s["steps"]) for s in shapes["read"]] == [
        (1, 3, ["loss"], [1, 3]),
        (3, 3, ["val acc"], [1, 3]),
    ]
    assert [shape["example"] for shape in shapes["unread"]] == ["saved 11 files"]


@pytest.mark.parametrize(
    ("template", "steps"),
    [
        ("tick {n}0/90 -> wobble {x}", [10, 20, 30]),
        ("2024-01-02 10:00:0{n} - INFO - it's step {n} {{'q': {x}}}", [1, 2, 3]),
        ("{n}\t{x}", [1, 2, 3]),
        ("step {n} 10:00:0{n} {x}", [1, 2, 3]),
        ("step {n} wobble tensor({x}, device='cuda:0')", [1, 2, 3]),
        ("queue depth={x}ms", [1, 2, 3]),
    ],
)
def test_the_pattern_for_a_refused_log_can_be_pasted(folder, template, steps):
    values = [4.5, 3.25, 2.125]
    text = "".join(template.format(n=n, x=x) + "\n" for n, x in enumerate(values, 1))
    (folder / "run.log").write_text(text)
    refused = inspect("--explain", "--pattern", "nothing {step} {x}")
    assert refused.exit_code == 1
    [line] = [line for line in refused.stdout.splitlines() if "--pattern" in line]
    flag, pattern = shlex.split(line)
    assert inspect(flag, pattern).exit_code == 0
    [run] = logbridge.read("run.log", options=logbridge.Options(pattern=[pattern]))
    assert [(list(one.steps), list(one.values)) for one in run.series.values()] == [(steps, values)]


def test_explain_shows_no_secret_and_its_pattern_still_reads_the_line(folder):
    line = "tick {0}/9 api_key=sesame wobble 0.{0}5 hf_" + 34 * "q" + " gain 1.{0}\n"
    (folder / "run.log").write_text("".join(map(line.format, (1, 2, 3))))
    printed = inspect("--explain", "--json").stdout
    assert "sesame" not in printed
    assert "qqq" not in printed
    [shape] = json.loads(printed)["shapes"][0]["unread"]
    [run] = logbridge.read("run.log", options=logbridge.Options(pattern=[shape["pattern"]]))
    assert list(run.series["wobble"].values) == [0.15, 0.25, 0.35]
