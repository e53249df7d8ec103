"""W&B as a source: its files, and a project on the loopback stand-in."""

import json
import shutil

import pytest

import logbridge
from fixture_logs import FIXTURES, points
from logbridge_adapters import _wandb_file
from logbridge_adapters._wandb_schema import record_class
from standin.wandb_setting import python, server_fixture  # noqa: F401

T = 1_700_000_000
AXES = FIXTURES / "wandb-run/two-axes.wandb"


def write(path, *records):
    with path.open("wb") as stream:
        writer = _wandb_file.Writer(stream)
        for record in ({"run": {"run_id": b"abc"}}, *records):
            writer.write(record_class()(**record).SerializeToString())
    return path


def rows(*logged):
    for step, values in enumerate(logged):
        row = {"_step": step, "_timestamp": T + step, **values}
        items = [{"key": k.encode(), "value_json": json.dumps(v).encode()} for k, v in row.items()]
        yield {"history": {"item": items}}


def axis(name):
    return {"metric": {"glob_name": b"*", "step_metric": name.encode()}}


def steps(run):
    return {name: list(series.steps) for name, series in run.series.items()}


def test_labels_and_what_is_left_out():
    (run,) = logbridge.read(AXES)
    assert run.group == "sweep-1"
    assert run.tags == {
        "baseline": "",
        "data": "v2",
        "wandb.job_type": "train",
        "wandb.notes": "first try",
    }
    assert run.steps_from == "the step metric `batch` and `epoch`"
    assert {str(note) for note in run.notes} == {
        "histograms were left out",
        "values that are not numbers were left out: phase",
    }


def test_an_axis_counts_though_declared_late_or_left_out_of_a_row(tmp_path):
    logged = rows({"it": 50, "loss": 2}, {"acc": 0.5}, {"it": 100, "loss": 1})
    (run,) = logbridge.read(write(tmp_path / "run", *logged, axis("it")))
    assert steps(run) == {"loss": [50, 100], "acc": [50]}


def test_a_run_that_is_mostly_console_text_is_read_by_its_history(tmp_path):
    printed = "".join(
        f"\nEpoch {n}/99\n50/50 - 1s - loss: 0.{n} - 1s/epoch - 20ms/step\n" for n in range(1, 99)
    )
    logged = rows({"loss": 2}, {"loss": 1})
    (run,) = logbridge.read(write(tmp_path / "run", {"output": printed.encode()}, *logged))
    assert (run.format, steps(run)) == ("wandb-run", {"loss": [0, 1]})


def test_a_fractional_axis_is_a_series_and_no_step(tmp_path):
    logged = rows({"epoch": 1, "loss": 2}, {"epoch": 1.5, "loss": 1})
    (run,) = logbridge.read(write(tmp_path / "run", axis("epoch"), *logged))
    assert steps(run) == {"loss": [0, 1], "epoch": [0, 1]}
    assert "no whole number" in str(run.notes[0])


def test_step_key_overrules(tmp_path):
    path = write(tmp_path / "run", *rows({"tokens": 64, "loss": 2}, {"tokens": 128, "loss": 1}))
    (run,) = logbridge.read(path, options=logbridge.Options(step_key="tokens"))
    assert steps(run) == {"loss": [64, 128]}
    with pytest.raises(logbridge.InputError, match="no row"):
        logbridge.read(path, options=logbridge.Options(step_key="iteration"))


def test_records_span_blocks_and_damage_is_reported(tmp_path):
    path = write(tmp_path / "run", *rows(*({"loss": n, "text": "x" * 20_000} for n in range(6))))
    assert steps(*logbridge.read(path)) == {"loss": [0, 1, 2, 3, 4, 5]}
    data = bytearray(path.read_bytes())
    data[70_000] ^= 1
    path.write_bytes(data)
    (run,) = logbridge.read(path)
    assert steps(run) == {"loss": [0, 1, 2]}
    assert [note.text for note in run.notes if note.warning] == [
        "the file is damaged at byte 65,536; the rest of it was skipped"
    ]


def test_a_file_cut_anywhere_gives_a_prefix(tmp_path):
    data, whole = AXES.read_bytes(), points(*logbridge.read(AXES))
    sizes = set()
    for size in range(6, len(data), 11):
        (tmp_path / "cut").write_bytes(data[:size])
        try:
            (run,) = logbridge.read(tmp_path / "cut")
        except logbridge.InputError:
            assert not sizes
            continue
        sizes.add(run.points)
        assert all(whole[name][: len(some)] == some for name, some in points(run).items())
    assert sizes >= {1, 2, 3, 4, 5, 6, 7}


def test_a_later_version_is_refused(tmp_path):
    (tmp_path / "run").write_bytes(_wandb_file.MAGIC + b"\2" + AXES.read_bytes()[7:])
    with pytest.raises(logbridge.InputError, match="version 2; upgrade"):
        logbridge.read(tmp_path / "run")


def test_a_wandb_folder_gives_each_run_once(tmp_path):
    home = shutil.copytree(FIXTURES / "wandb-run/resumed", tmp_path / "wandb")
    (home / "run-20240101_120000-axes0001").mkdir()
    shutil.copy(AXES, home / "run-20240101_120000-axes0001/run-axes0001.wandb")
    for folder in list(home.iterdir()):
        (folder / "files").mkdir()
        lines = (f"{{'loss': 0.{9 - n}, 'epoch': {n}.0}}\n" for n in range(1, 6))
        (folder / "files/output.log").write_text("".join(lines))
    shutil.copytree(max(home.glob("offline-*")), home / "latest-run")
    assert {run.name: run.points for run in logbridge.read(home)} == {"resume01": 4, "two-axes": 8}
    assert len(logbridge.read(home)) == 2


def test_a_lone_file_does_not_claim_its_neighbours(tmp_path):
    shutil.copy(AXES, tmp_path / "run-axes0001.wandb")
    (tmp_path / "other.csv").write_text("step,loss\n1,0.5\n2,0.4\n3,0.3\n")
    assert {run.name for run in logbridge.read(tmp_path)} == {"two-axes", "other"}


LIVE_RUN = """
import wandb
quiet = wandb.Settings(silent=True, console="off", x_disable_stats=True, x_disable_meta=True)
with wandb.init(project="p", id="abc", name="live", config={"lr": 0.5}, settings=quiet) as run:
    run.define_metric("*", step_metric="train.step")
    for step in (100, 200):
        run.log({"train.step": step, "loss": 100 / step})
    run.summary["best"] = 0.5
"""


def test_a_run_on_the_server_equals_its_file(server, monkeypatch, tmp_path):
    monkeypatch.setenv("WANDB_DIR", str(tmp_path))
    assert python("-c", LIVE_RUN).wait() == 0
    (from_file,) = logbridge.read(tmp_path / "wandb")
    assert steps(from_file) == {"loss": [100, 200], "best": [200]}
    for address in ("wandb://standin/p", "wandb://standin/p/abc"):
        (run,) = logbridge.read(address)
        assert (run.name, run.params, run.outcome) == ("live", {"lr": 0.5}, "finished")
        assert run.series == from_file.series
        assert run._identity.own_id == from_file._identity.own_id


@pytest.mark.parametrize("address", ["wandb://standin/absent", "wandb://standin/absent/run"])
def test_what_the_server_lacks_is_an_input_error(server, address):
    with pytest.raises(logbridge.InputError, match="check the address"):
        logbridge.read(address)


def test_an_address_needs_a_project():
    with pytest.raises(logbridge.UsageError, match="ENTITY/PROJECT"):
        logbridge.read("wandb://standin")
