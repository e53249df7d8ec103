"""Input is untrusted: it is refused by name or is harmless, and credentials stay out of sight."""

import bz2
import csv
import gzip
import io
import json
import lzma
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from shutil import copytree

import pytest
import zstandard

import logbridge as library
from command_line import logbridge, write_log
from fixture_logs import FIXTURES
from logbridge import InputError
from logbridge.reading.compression import decompressed
from logbridge.secrets import redact

TABLE = "step,loss\n1,0.5\n2,0.4\n3,0.3\n"
RECORDS = "".join(f'{{"step": {step}, "loss": {1 / step}}}\n' for step in range(1, 400))
SECRET = "hunter2hunter2"
TENSORBOARD = ("--to", "tensorboard")
CODECS = [gzip.compress, bz2.compress, lzma.compress, zstandard.compress]


def saved(content, name="run.log"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def with_yaml(text):
    Path(saved(TABLE, "metrics.csv")).with_name("config.yaml").write_text(text)
    return library.read("metrics.csv")[0]


def with_python(text):
    next(Path(copytree(FIXTURES / "mmengine-scalars/resnet", "a")).rglob("*.py")).write_text(text)
    return library.read("a")[0]


def aliases(first, levels):
    """Each level holds the one before it nine times."""
    rest = (f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(levels))
    return "\n".join([f"a0: &a0 {first}", *rest])


def everything_written(*folders):
    files = (file for folder in folders for file in [Path(folder), *Path(folder).rglob("*")])
    return b"".join(file.read_bytes() for file in files if file.is_file()).decode("latin-1")


LOGS = {
    "deep record": ('{"a":' * 150 + "1" + "}" * 150 + "\n" + RECORDS, "limit of 100 levels"),
    "deep document": ('{\n"loss": [1, 2], "a":' + "[" * 9000 + "]" * 9000 + "}", "100 levels"),
    "long prefix": (RECORDS + json.dumps({"k" * 2000: {"a": 1}}), "1,000 characters"),
    "long first line": ("a" * 5 * 2**20, "its first line is longer than"),
}


@pytest.mark.parametrize("kind", LOGS)
def test_a_log_beyond_a_limit_is_refused_by_name(kind):
    text, limit = LOGS[kind]
    result = logbridge("dump", saved(text))
    assert result.exit_code == 1
    assert limit in result.stderr


def test_an_endless_line_is_refused(monkeypatch):
    monkeypatch.setattr("logbridge.reading.lines.MAX_LINE_CHARACTERS", 2**20)
    with pytest.raises(InputError, match="a line is longer than the limit"):
        library.read(saved(TABLE + "a" * 3 * 2**20))


NAMES = [f"loss{number}" for number in range(30)]
WIDE = {
    "csv": f"step,{','.join(NAMES)}\n1{',0.5' * 30}\n",
    "json": json.dumps({name: [1, 2] for name in NAMES}),
    "jsonl": "".join(f'{{"step": {step}, "{name}": 1}}\n' for step, name in enumerate(NAMES)),
}


@pytest.mark.parametrize("format", WIDE)
def test_too_many_series_are_refused(format, monkeypatch):
    monkeypatch.setattr("logbridge.limits.MAX_SERIES", 20)
    assert (
        "more than 20 series" in logbridge("dump", saved(WIDE[format]), "--format", format).stderr
    )


def test_too_many_runs_are_refused(monkeypatch):
    monkeypatch.setattr("logbridge.assembly.draft.MAX_RUNS", 20)
    log = write_log("run.jsonl", 0.5).read_text()
    assert len(library.read(saved(log * 20))) == 20
    assert "more than 20 runs" in logbridge("dump", saved(log * 21)).stderr


SETTINGS = {
    "deep YAML": (with_yaml, "a: " + "[" * 150 + "]" * 150, "100 levels"),
    "very deep YAML": (with_yaml, "a: " + "{a: " * 900 + "}" * 900, "100 levels"),
    "YAML that holds itself": (with_yaml, "a: &a [*a]", "100 levels"),
    "aliases of lists": (with_yaml, aliases("[x]", 12), "aliases expand past the limit"),
    "aliases of a text": (with_yaml, aliases("x" * 10_000, 3), "aliases expand past the limit"),
    "long YAML": (with_yaml, f"a: {[0] * 2000}", "limit of 1,000 values"),
    "deep Python": (with_python, "a = " + "[" * 150 + "]" * 150, "100 levels"),
    "long Python": (with_python, f"a = {[0] * 2000}", "limit of 1,000 values"),
}


@pytest.mark.parametrize("kind", SETTINGS)
def test_settings_beyond_a_limit_cost_a_warning_and_not_the_run(kind, monkeypatch):
    monkeypatch.setattr("logbridge.limits.MAX_SETTINGS_VALUES", 1000)
    read, text, limit = SETTINGS[kind]
    run = read(text)
    assert run.points and not run.params
    assert any(limit in note.text for note in run.notes if note.warning)


def test_a_number_too_long_to_print_is_elided():
    huge = "0x" + "f" * 5000
    assert with_python(f"a = {huge}\nb = {{{huge}: 1}}").params == {"a": "...", "b/...": 1}


def test_yaml_is_only_data():
    huge = "0x" + "f" * 5000
    run = with_yaml(f"a: !!python/object/apply:os.mkdir [made]\nb: {huge}\nc: 0x10")
    assert run.params == {"a": '["made"]', "b": huge, "c": 16}
    assert not Path("made").exists()


def test_a_deep_config_is_wrong_usage():
    config = saved("include = " + "[" * 5000 + "]" * 5000, "deep.toml")
    assert logbridge("dump", saved(TABLE), "--config", config).exit_code == 2


@pytest.mark.parametrize("compress", CODECS, ids=lambda codec: codec.__module__)
def test_a_bomb_is_refused_before_it_is_parsed_and_a_small_one_is_read(compress, monkeypatch):
    monkeypatch.setattr("logbridge.reading.compression.EXPANSION_ALLOWANCE_BYTES", 2**23)
    megabyte = compress(b"\n" * 2**20)
    assert decompressed(io.BytesIO(megabyte * 7)).read() == b"\n" * 7 * 2**20
    with pytest.raises(InputError, match="expands more than 500 times"):
        decompressed(io.BytesIO(megabyte * 9)).read(2**19)


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_whose_expansion_has_no_bound_is_refused(method):
    with zipfile.ZipFile("old.zip", "w", method) as archive:
        archive.writestr("metrics.csv", TABLE)
    with pytest.raises(InputError, match="unpack the archive first"):
        library.read("old.zip")


def test_a_tar_may_repeat_a_name_any_number_of_times():
    member = tarfile.TarInfo("n" * 65_000 + "/metrics.csv")  # a zip's names end at 65,535
    member.size = len(TABLE)
    entry = member.tobuf() + TABLE.encode().ljust(512, b"\0")
    packed = gzip.compress(entry * 300 + bytes(1024), 1)
    assert [run.points for run in library.read(saved(packed, "old.tgz"))] == [3]


def test_a_linked_artifact_folder_is_not_attached():
    Path("private").mkdir()
    saved(SECRET, "private/key")
    Path("run/metrics").mkdir(parents=True)
    saved("artifact_uri: x\nexperiment_id: '0'\nstatus: 3\nrun_id: a\n", "run/meta.yaml")
    saved("1700000000000 0.5 1\n", "run/metrics/loss")
    Path("run/artifacts").symlink_to("../private")
    assert logbridge("import", "run", *TENSORBOARD, "--attach").exit_code == 0
    assert SECRET not in everything_written("runs")


def named(name):
    row = {"step": 1, "values": {name: 0.5}}
    note = {"event": "note", "text": name, "warning": True}
    return write_log("run.jsonl", row, note, name=name, group=name, id=name)


@pytest.mark.parametrize("name", ["../../up", "/top", "..", "a\\..\\b", "n" * 5000], ids=len)
def test_a_name_stays_inside_the_log_directory(name):
    assert logbridge("import", named(name), *TENSORBOARD, "--logdir", "a/b/c").exit_code == 0
    (events,) = Path().rglob("events.*")
    assert events.parents[2] == Path("a/b/c")


def test_a_name_is_no_part_of_a_trackers_filter():
    log, to = named("x' OR name LIKE '%"), ("--to", "mlflow", "--tracking-uri", "mlruns")
    assert "created" in logbridge("import", write_log("other.jsonl", 1, 2), *to).stdout
    assert "created" in logbridge("import", log, *to).stdout
    assert "unchanged" in logbridge("import", log, *to).stdout


@pytest.mark.parametrize(
    "command", ["inspect --plot", "inspect --json", "dump", "dump --csv", "import --to tensorboard"]
)
def test_a_name_cannot_steer_the_terminal(command):
    controls = "\x1b\x07\x9b\r\u202e\u2028"
    result = logbridge(*command.split(), named(f"mine{controls}"))
    assert "mine" in result.stdout
    assert set(controls).isdisjoint(result.stdout + result.stderr)


def test_a_dump_keeps_the_names_that_it_escapes():
    dump = logbridge("dump", named("é\x9b\u202e")).stdout
    assert list(library.read(saved(dump))[0].series) == ["é\x9b\u202e"]


def test_a_name_is_no_markdown():
    name = "<img src=x> [a](http://b) | `c` www.d.example\n# e"
    logbridge("import", named(name), *TENSORBOARD, env={"GITHUB_STEP_SUMMARY": "summary.md"})
    row = Path("summary.md").read_text().strip().splitlines()[-1]
    assert "img" in row and row.count("|") == 7
    assert not any(markup in row for markup in ("<", "[", "://", "`", "www."))


@pytest.mark.parametrize("name", ["=1+1", "+a", "-a", "@a", "a;=1+1"])
def test_a_name_is_no_formula_and_is_read_back(name):
    rows = [{"step": step, "values": {name: step / 8, "loss": 1 / step}} for step in (1, 2, 3)]
    table = logbridge("dump", "--csv", write_log("run.jsonl", *rows, name=name)).stdout
    for separator in ",;":
        cells = [
            cell for row in csv.reader(io.StringIO(table), delimiter=separator) for cell in row
        ]
        assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert set(library.read(saved(table))[0].series) == {name, "loss"}


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://me:@@db/x",
        "https://@@git.example/x",
        "https://host/a.log?X-Amz-Signature=@&b=1",
        "+ export HF_TOKEN=@",
        "python train.py --token @ --lr 1",
        "Namespace(lr=0.1, hub_token='@')",
        '{"lr": 1, "apiKey": "@"}',
        "step 1 token=@",
        "Authorization: Basic @",
    ],
)
def test_a_secret_in_text_is_redacted(text):
    assert redact(text.replace("@", SECRET, 1)) == text.replace("@", "[redacted]", 1)


@pytest.mark.parametrize(
    "text",
    [
        "abfs://container@account/logs",
        "loss per token=0.53",
        "eos_token='</s>', hub_token=None, token=<HUB_TOKEN>",
        "--use_auth_token --lr 1",
        "step {step} token={token}",
        "password authentication failed",
    ],
)
def test_other_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "config",
    [
        "hub_token: @",
        "db_pass: @",
        "secrets: {wandb: @}",
        "argv: [train.py, --api-key, @]",
        'hub_token: "@',
        "hub_token: @: x",
        "hub_token: !!float @",
    ],
)
def test_a_secret_in_a_config_reaches_nothing(config):
    with_yaml(config.replace("@", SECRET))
    result = logbridge("import", "metrics.csv", *TENSORBOARD, "--attach", "--report", "out.json")
    assert "redacted" in result.stdout or "not valid YAML" in result.stderr
    assert SECRET not in result.stdout + result.stderr + everything_written("runs", "out.json")


@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.encode("utf-16"))])
def test_an_attached_log_is_redacted_only_if_it_has_to_be(pack):
    for name, line in (("clean", "# seed=1\n"), ("leaky", f"# HF_TOKEN={SECRET}\n")):
        log = saved(pack(line + TABLE), name)
        logbridge("import", log, *TENSORBOARD, "--attach", "--logdir", f"{name}-runs")
    assert next(Path().glob("*/*/attachments/clean")).read_bytes() == Path("clean").read_bytes()
    (copy,) = Path("leaky-runs").glob("*/attachments/*")
    assert (copy.name, copy.read_text()) == (
        "leaky.redacted.txt",
        f"# HF_TOKEN=[redacted]\n{TABLE}",
    )


@pytest.mark.parametrize("flag", ["--config", "--manifest"])
@pytest.mark.parametrize("text", ["a" + ".a" * 20_000 + " = 1", "a = " + "[" * 20_000], ids=len)
def test_deep_toml_is_refused_by_name(flag, text):
    Path("deep.toml").write_text(text)
    result = logbridge("inspect", write_log("a", 1.0), flag, "deep.toml")
    assert (result.exit_code, "100 levels" in result.stderr) == (2, True)


@pytest.mark.parametrize("flag", ["--to", "--format"])
def test_a_password_in_a_mistyped_option_is_not_echoed_even_by_debug(flag):
    arguments = ["import", write_log("a", 1.0), "--to", "tensorboard", "--debug"]
    command = [sys.executable, "-m", "logbridge", *arguments, flag, "tcp://me:hunter2@127.0.0.1:x"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode and "hunter2" not in done.stdout + done.stderr
