"""`--follow`, as a real process beside a log that grows."""

import json
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from command_line import logbridge
from logbridge.live.spool import thinned
from logbridge.live.tail import Tail
from places import MlflowPlace, TensorBoardPlace


@contextmanager
def following(*arguments):
    command = [sys.executable, "-m", "logbridge", "import", "--follow", *map(str, arguments)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def curves():
    runs = TensorBoardPlace("runs").runs()
    return sorted([point[:2] for point in run.series.get("loss", ())] for run in runs)


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, curves()
        time.sleep(0.1)


def append(path, text):
    with open(path, "a", newline="") as stream:
        stream.write(text)


def rows(*steps):
    return "".join(f'{{"step": {step}, "loss": {step}.5}}\n' for step in steps)


def points(*steps):
    return [(step, step + 0.5) for step in steps]


def bar(step, total=40):
    return f"\r{100 * step // total:3}%|##| {step}/{total} [00:{step:02}<00:10,  1.00it/s]"


def trainer_dict(step):
    return f"{{'loss': {step}.5, 'learning_rate': 0.0001, 'epoch': {step / 40}}}\n"


CLOSING = (
    "{'train_runtime': 40.0, 'train_steps_per_second': 1.0, 'train_loss': 2.0, 'epoch': 1.0}\n"
)


def test_a_half_written_line_waits_and_a_signal_ends_cleanly():
    append("log.csv", "step,loss\n1,1.5\n2,2.5\n3,3.5\n4,4")
    with following("log.csv", "--to", "tensorboard") as process:
        until(lambda: curves() == [points(1, 2, 3)])
        append("log.csv", ".5\n5,5")
        until(lambda: curves() == [points(1, 2, 3, 4)])
        process.send_signal(signal.SIGTERM)
        assert process.communicate()[0].startswith(b"created ")
    assert (process.returncode, curves()) == (0, [points(1, 2, 3, 4)])
    append("log.csv", ".5\n")
    assert logbridge("import", "log.csv", "--to", "tensorboard").stdout.startswith("appended")
    assert curves() == [points(1, 2, 3, 4, 5)]


def test_it_waits_for_the_file_and_ends_with_the_training():
    with following("run.log", "--to", "tensorboard") as process:
        for step in (10, 20, 30, 40):
            append("run.log", "".join(map(bar, range(step - 10, step + 1))))
            append("run.log", f"\r{trainer_dict(step)}{bar(step)}\r")
            until(lambda step=step: curves() == [points(*range(10, step + 1, 10))])
        append("run.log", CLOSING)
        assert process.wait(90) == 0
    assert logbridge("import", "run.log", "--to", "tensorboard").stdout.startswith("unchanged")
    assert logbridge("verify", "run.log", "--to", "tensorboard").exit_code == 0


def test_steps_that_are_not_settled_are_held_back():
    append("run.log", "".join(map(trainer_dict, (10, 20, 30))))
    append("other.jsonl", rows(1, 2, 3))
    with following("run.log", "other.jsonl", "--to", "tensorboard") as process:
        until(lambda: curves() == [points(1, 2, 3)])
        append("run.log", trainer_dict(40) + CLOSING)
        until(lambda: curves() == [points(1, 2, 3), points(10, 20, 30, 40)])
        process.send_signal(signal.SIGINT)
        assert b"anew" not in process.communicate()[1]


@pytest.mark.parametrize("how", ["rename", "copy and truncate"])
def test_rotation_loses_and_doubles_nothing(how):
    log, old = Path("logs/train.jsonl"), Path("logs/train.jsonl.1")
    log.parent.mkdir()
    append(log, rows(1, 2, 3))
    with following("logs", "--to", "tensorboard") as process:
        for last in (3, 7):
            until(lambda last=last: curves() == [points(*range(1, last + 1))])
            append(log, rows(last + 1))
            log.replace(old) if how == "rename" else old.write_bytes(log.read_bytes())
            log.write_text(rows(last + 2, last + 3, last + 4))
        until(lambda: curves() == [points(*range(1, 12))])
        process.terminate()
        assert process.wait(90) == 0
    assert logbridge("verify", "logs", "--to", "tensorboard").exit_code == 0
    append(log, rows(12))
    assert logbridge("import", "logs", "--to", "tensorboard").exit_code == 0
    assert curves() == [points(*range(1, 13))]


def test_a_new_run_at_the_same_path_is_a_new_run():
    append("log.jsonl", rows(1, 2, 3))
    # It ends by itself: a signal could land between a write and the counting of it.
    with following("log.jsonl", "--to", "tensorboard", "--json", "--idle-timeout", 10) as process:
        until(lambda: curves() == [points(1, 2, 3)])
        Path("log.jsonl").write_text(rows(0, 4, 8))
        until(lambda: curves() == [points(0, 4, 8), points(1, 2, 3)])
        results = json.loads(process.communicate()[0])["results"]
    assert [(one["action"], one["written"]) for one in results] == [("created", 3)] * 2
    Path("log.jsonl").write_text(rows(1, 2, 3))
    assert logbridge("verify", "log.jsonl", "--to", "tensorboard").exit_code == 0


def test_the_last_line_of_a_killed_job_settles_when_the_next_begins():
    def launch(*steps):
        lines = (f"epoch {step} loss {step}.5 ok" for step in steps)
        return "nohup: ignoring input\n" + "\n".join(lines)

    append("nohup.out", launch(1, 2, 3, 4) + launch(5, 6) + "\n")
    with following("nohup.out", "--to", "tensorboard"):
        until(lambda: curves() == [points(1, 2, 3, 4, 5, 6)])


def test_one_id_continues_a_run_across_piped_jobs():
    for steps in ((1, 2, 3), (4, 5, 6)):
        with following("-", "--to", "tensorboard", "--id", "k") as process:
            process.communicate(rows(*steps).encode())
            assert process.returncode == 0
    assert curves() == [points(1, 2, 3, 4, 5, 6)]


@pytest.mark.parametrize("wrong", [["--timezone", "Mars"], ["--format", "none"], ["--dry-run"]])
def test_a_wrong_option_does_not_cost_the_job_its_reader(wrong):
    with following("-", "--to", "tensorboard", *wrong) as process:
        assert process.wait(90) == 2
        assert process.communicate(b"training goes on\n")[0] == b"training goes on\n"


def test_new_checkpoints_extend_one_run_that_shows_as_running():
    def save(step):
        history = [{"step": n, "loss": n + 0.5} for n in range(1, step + 1)]
        state = {"global_step": step, "max_steps": 9, "log_history": history}
        Path(f"out/checkpoint-{step}").mkdir(parents=True)
        Path(f"out/checkpoint-{step}/trainer_state.json").write_text(
            json.dumps(state, indent=2) + "\n"
        )

    place = MlflowPlace(f"sqlite:///{Path('mlflow.db').absolute()}", "Default")
    save(2)
    with following(
        "out", "--to", "mlflow", "--tracking-uri", place.uri, "--to", "tensorboard"
    ) as process:
        until(lambda: curves() == [points(1, 2)])
        save(4)
        Path("out/checkpoint-2/trainer_state.json").unlink()
        until(lambda: curves() == [points(1, 2, 3, 4)])
        assert [run.info.status for run in place.raw_runs()] == ["RUNNING"]
        process.terminate()
        assert process.wait(90) == 0
    assert [run.info.status for run in place.raw_runs()] == ["KILLED"]
    assert [point[:2] for point in place.runs()[0].series["loss"]] == points(1, 2, 3, 4)


def test_an_idle_log_ends_with_its_last_line():
    append("log.jsonl", rows(1, 2, 3).rstrip())
    result = logbridge(
        "import", "log.jsonl", "--to", "tensorboard", "--follow", "--idle-timeout", 0.1, "--json"
    )
    (one,) = json.loads(result.stdout)["results"]
    assert (one["action"], one["written"], curves()) == ("created", 3, [points(1, 2, 3)])


def test_a_pipe_is_passed_through_and_each_line_is_timed():
    sent, times = b"", []
    with following("-", "--to", "tensorboard") as process:
        for steps in ([1, 2, 3], [4], [5]):
            text = b"\xff\x1b[0m\n" + rows(*steps).encode()
            before = time.time()
            process.stdin.write(text)
            sent += text
            until(lambda steps=steps: curves() == [points(*range(1, steps[-1] + 1))])
            times += [(before - 0.01, time.time())] * len(steps)
        output, errors = process.communicate()
    assert (process.returncode, output) == (0, sent)
    assert b"created stdin" in errors
    (run,) = TensorBoardPlace("runs").runs()
    assert all(a <= point[2] <= b for point, (a, b) in zip(run.series["loss"], times, strict=True))


def test_a_dead_tracker_neither_blocks_the_job_nor_loses_its_output(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    text = rows(*range(1, 20_001)).encode()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        uri = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with following("-", "--to", "mlflow", "--tracking-uri", uri) as process:
            output, errors = process.communicate(text)
    assert (process.returncode, output) == (1, text)
    kept = re.search(r"import (\S+) to try again", errors.decode())[1]
    assert logbridge("import", kept, "--to", "tensorboard").exit_code == 0
    assert curves() == [points(*range(1, 20_001))]


def test_the_job_keeps_its_reader_after_we_have_gone():
    with following("-", "--to", "tensorboard") as process:
        process.stdin.write(rows(1, 2, 3).encode())
        until(lambda: curves() == [points(1, 2, 3)])
        process.terminate()
        assert process.wait(90) == 0
        assert process.communicate(b"saving a checkpoint\n")[0].endswith(b"saving a checkpoint\n")


def test_only_new_bytes_are_read():
    Path("log").write_bytes(b"a" * 9_999 + b"\n")
    tail = Tail(Path("log").absolute(), Path("copy"))
    tail.catch_up()
    Path("log").write_bytes(b"a" * 5_000 + b"?" + b"a" * 4_998 + b"\nnew\n")
    tail.catch_up()
    assert Path("copy").read_bytes() == b"a" * 9_999 + b"\nnew\n"


def test_thinning_keeps_every_state_that_has_values():
    plain = "".join(map(bar, range(1, 41))).encode()
    assert thinned(plain) == "".join(map(bar, (1, 2, 3, 39, 40))).encode()
    with_values = "".join(f"{bar(n)[:-1]}, loss={n}]" for n in range(1, 41)).encode()
    assert thinned(with_values) == with_values
