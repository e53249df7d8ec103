import io
import json
import os
import stat
import tarfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

import logbridge
from backfill.trees import (
    BROKEN_STATE,
    START,
    log_text,
    losses,
    losses_in,
    run,
    state_text,
    write,
    write_log,
)
from logbridge import InputError, Options, Target
from logbridge.discovery import archives, window
from logbridge.locations import LocalPath

TENSORBOARD = Target("tensorboard", logdir="out")


def names(*paths, **options):
    return sorted(one.name for one in logbridge.read(*paths, options=Options(**options)))


def test_clutter_gives_no_run_and_weights_are_never_opened(monkeypatch):
    write_log("logs/good", 1)
    for path in [
        "README.md",
        "good/train.py",
        "good/model.safetensors",
        "good/last.pth.tar",
        ".git/metrics.jsonl",
        "env/lib/metrics.jsonl",
        "node_modules/x/metrics.jsonl",
        "data/train/metrics.jsonl",
        "cache/metrics.jsonl",
    ]:
        write(f"logs/{path}", log_text(2))
    for mark in ["env/pyvenv.cfg", "data/dataset_dict.json", "cache/CACHEDIR.TAG"]:
        write(f"logs/{mark}", "")
    opened, real_open = set(), LocalPath.open
    monkeypatch.setattr(LocalPath, "open", lambda self: opened.add(self.name) or real_open(self))
    assert names("logs") == ["good"]
    assert opened == {"metrics.jsonl"}
    assert names("logs/README.md", "logs/env") == ["README", "lib"]


def test_an_event_file_may_end_in_any_host_name():
    from event_files import scalar, write_events

    file = write_events(Path("logs/a"), START, [scalar("loss", 1, 0.5, START)])
    file.rename(f"{file}.cluster.pt")
    assert names("logs") == ["a"]


def test_links_are_followed_once_and_loops_end():
    write_log("logs/a", 1)
    write_log("elsewhere/b", 2)
    for link, target in [
        ("logs/a/up", ".."),
        ("logs/a/top", "../.."),
        ("logs/latest", "a"),
        ("logs/self", "self"),
        ("logs/gone", "nowhere"),
        ("logs/more", "../elsewhere"),
        ("elsewhere/back", "../logs"),
    ]:
        os.symlink(target, link)
    os.mkfifo("logs/pipe.log")
    assert names("logs") == ["a", "b"]


def test_an_unreadable_folder_and_a_broken_log_fail_without_stopping_the_rest(monkeypatch):
    write_log("logs/a-locked", 1)
    write("logs/b/trainer_state.json", BROKEN_STATE)
    write_log("logs/c", 3)
    listdir = os.listdir

    def refusing(path):  # file modes do not bind the superuser
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return listdir(path)

    monkeypatch.setattr(os, "listdir", refusing)
    report = logbridge.import_runs("logs", to=TENSORBOARD)
    assert [result.action for result in report.results] == ["failed", "failed", "created"]
    assert report.results[0].message == "Permission denied"
    assert not report.ok
    assert losses_in("out") == {"c": losses(3)}


def test_a_fault_in_logbridge_costs_only_the_log_that_meets_it(monkeypatch):
    from logbridge import loading

    write_log("logs/a", 1)
    write_log("logs/b", 2)
    real = loading.apply_options
    monkeypatch.setattr(
        loading, "apply_options", lambda run, o: real(run, o) if run.name == "b" else 1 / 0
    )
    first, second = logbridge.import_runs("logs", to=TENSORBOARD).results
    assert "ZeroDivisionError" in first.message
    assert second.action == "created"


def test_possible_logs_that_were_not_recognised_are_listed_and_fail_nothing():
    for number in range(4):
        write_log(f"logs/job{number}", number)
    write("logs/slurm-7.out", "loading modules\nall done\n")
    write("logs/notes.txt", "nothing to see\n")
    for command in (["inspect"], ["import", "--to", "tensorboard", "--dry-run"]):
        shown = run(*command, "logs")
        assert shown.exit_code == 0
        rows = [line for line in shown.stdout.splitlines() if "jsonl" in line]
        assert [f"job{number} " in row for number, row in enumerate(rows)] == [True] * 4
        assert "logs/slurm-7.out" in shown.stdout
        assert "notes.txt" not in shown.stdout
    assert not Path("runs").exists()
    report = json.loads(run("import", "logs", "--to", "tensorboard", "--json").stdout)
    assert report["ok"]
    assert [Path(one["source"]).name for one in report["unrecognised"]] == ["slurm-7.out"]
    strict = run("inspect", "logs", "--strict")
    assert (strict.exit_code, "slurm-7.out" in strict.stderr) == (1, True)


@pytest.mark.parametrize("text", ["", '{\n  "best_metric": null,\n  "best_mo'])
def test_a_frameworks_own_file_that_is_not_recognised_is_a_broken_log(text):
    write_log("logs/good", 1)
    write("logs/bad/trainer_state.json", text)
    results = logbridge.import_runs("logs", to="tensorboard").results
    assert sorted(one.action for one in results) == ["created", "failed"]


def test_our_own_output_is_passed_over_unless_it_is_named():
    write_log("a", 1)
    write_log("b", 2)
    trackers = [
        TENSORBOARD,
        Target("wandb", offline=True),
        Target("mlflow", tracking_uri="store"),
    ]
    options = Options(report="report.json", group="all")
    assert logbridge.import_runs(".", to=trackers, options=options).ok
    again = logbridge.import_runs(".", to=trackers, options=options)
    assert [result.action for result in again.results] == ["unchanged"] * 6
    assert not again.unrecognised
    assert [Path(one.source).name for one in logbridge.read(".")] == ["metrics.jsonl"] * 2
    assert names("out") == names("out/all") == ["a", "b"]


def test_a_logdir_can_be_imported_into_itself_without_feeding_on_its_output():
    write_log("out/logs/a", 1)
    for action in ("created", "unchanged"):
        assert [one.action for one in logbridge.import_runs("out", to=TENSORBOARD).results] == [
            action
        ]


def test_globs():
    for number, folder in enumerate(["x/a1", "x/a2", "x/b1", "y/deep/a3", "odd[1]"]):
        write_log(f"logs/{folder}", number)
    write("logs/x/a-note.txt", "no log")
    assert names("logs/x/a*") == ["a1", "a2"]
    assert names("logs/**/a?/*.jsonl", name="{dir}") == ["x/a1", "x/a2", "y/deep/a3"]
    assert len(names("logs/**")) == 5
    assert names("logs/odd[1]") == names("logs/odd[1]/*.jsonl") == ["odd[1]"]
    with pytest.raises(InputError, match="no file or folder matches"):
        names("logs/z*")


def test_path_filters_and_since():
    for number, folder in enumerate(["vision/a", "vision/debug", "text/b", "text/debug/c"]):
        write_log(f"logs/{folder}", number)
    assert names("logs", exclude_paths=["debug"]) == ["a", "b"]
    assert names("logs", include_paths=["vision/*"], exclude_paths=["*/deb*"]) == ["a"]
    write("logs/hf/checkpoint-2/trainer_state.json", state_text(9, 2))
    os.utime(write("logs/hf/checkpoint-4/trainer_state.json", state_text(9, 4)))
    [recent] = logbridge.read("logs", options=Options(since=datetime(2024, 1, 1, tzinfo=UTC)))
    assert Path(recent.source).name == "hf"
    assert run("import", "logs/text", "--to", "tensorboard", "--since", "2d").exit_code == 0
    assert not Path("runs").exists()


def test_a_small_window_bundles_as_a_whole_walk_does(monkeypatch):
    for number in range(8):
        for step in range(2, 2 + 3 * number + 1):
            write(f"logs/hf{number}/checkpoint-{step}/trainer_state.json", state_text(number, step))
        write(f"logs/flat/{number}.jsonl", log_text(30 + number))

    def runs():
        return [(one.source, one.points) for one in logbridge.read("logs")]

    whole = runs()
    monkeypatch.setattr(window, "_WINDOW", 2)
    assert len(whole) == 16
    assert sorted(runs()) == sorted(whole)


MEMBERS = {
    "exp/a/metrics.jsonl": log_text(1),
    "exp/hf/checkpoint-2/trainer_state.json": state_text(2, 2),
    "exp/hf/checkpoint-4/trainer_state.json": state_text(2, 4),
    "exp/hf/checkpoint-4/model.bin": log_text(3),
    "../escaped/metrics.jsonl": log_text(4),
    "/absolute/metrics.jsonl": log_text(5),
}


def write_tar(path, mode, members=MEMBERS):
    with tarfile.open(path, mode) as tar:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(text), START
            tar.addfile(member, io.BytesIO(text.encode()))
        link = tarfile.TarInfo("exp/linked/metrics.jsonl")
        link.type, link.linkname = tarfile.SYMTYPE, str(write_log("outside", 6).absolute())
        tar.addfile(link)


def write_zip(path, members=MEMBERS):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
        link = zipfile.ZipInfo("exp/linked/metrics.jsonl")
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        archive.writestr(link, str(write_log("outside", 6).absolute()))


@pytest.mark.parametrize("kind", ["zip", "", "gz", "bz2", "xz"])
def test_an_archive_is_walked_like_a_folder_and_nothing_leaves_it(kind):
    Path("in").mkdir()
    write_zip("in/old") if kind == "zip" else write_tar("in/old", f"w:{kind}")
    before = set(Path().rglob("*"))
    report = logbridge.import_runs("in/old", to=TENSORBOARD)
    assert report.ok
    assert losses_in("out") == {"a": losses(1), "hf": losses(2, 4), "absolute": losses(5)}
    assert list(report.unrecognised.values()) == ["its path leads out of the archive"]
    assert {path.parts[0] for path in set(Path().rglob("*")) - before} == {"out"}


def test_a_tar_is_decompressed_once_and_keeps_its_dates(monkeypatch):
    write_tar("old.tar.gz", "w:gz", {f"job{n}/metrics.jsonl": log_text(n) for n in range(20)})
    calls, repack = [], archives._repack
    monkeypatch.setattr(archives, "_repack", lambda *given: calls.append(repack(*given)))
    runs = logbridge.read("old.tar.gz")
    assert (len(runs), len(calls), {one.end for one in runs}) == (20, 1, {START})


def test_of_two_members_with_one_name_the_later_counts():
    write_tar("old.tar", "w", {"a/metrics.jsonl": log_text(1, 3)})
    write_tar("old.tar", "a", {"a/metrics.jsonl": log_text(1, 7)})
    assert [one.points for one in logbridge.read("old.tar")] == [7]


def test_archives_in_a_folder_are_opened_unless_they_seem_to_hold_a_model():
    Path("logs").mkdir()
    write_zip("logs/2023.zip", {"a/metrics.jsonl": log_text(1)})
    write_tar("logs/model.tar.gz", "w:gz", {"b/metrics.jsonl": log_text(2)})
    assert names("logs", name="{path}") == ["2023/a/metrics.jsonl"]
    assert names("logs/model.tar.gz") == ["b"]


@pytest.mark.parametrize("name", ["old.zip", "old.tar", "old.tar.gz"])
def test_a_cut_archive_is_refused(name):
    members = {f"job{n}/metrics.jsonl": log_text(n, 400) for n in range(9)}
    mode = "w:gz" if name.endswith("gz") else "w"
    write_zip(name, members) if name == "old.zip" else write_tar(name, mode, members)
    os.truncate(name, os.path.getsize(name) // 2)
    with pytest.raises(InputError, match="damaged or cut off"):
        logbridge.read(name)


def test_archives_that_expand_too_far_are_refused(monkeypatch):
    for module in ("discovery.archives", "reading.compression"):
        monkeypatch.setattr(f"logbridge.{module}.EXPANSION_ALLOWANCE_BYTES", 2**20)
    members = {f"{n}.log": "0" * 2**19 for n in range(40)}
    write_zip("large.zip", members)
    write_tar("large.tar.bz2", "w:bz2", members)
    for name in ("large.zip", "large.tar.bz2"):
        with pytest.raises(InputError, match="expands more than 500 times"):
            logbridge.read(name)
