"""Small trees of logs, and what a tracker holds after their import."""

import json
import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from logbridge.cli import cli

START = 1_700_000_000


def losses(seed, steps=5):
    """The first is the same for every seed that ends in .5, as in a sweep with one seed."""
    return [8.0 if n == 0 and seed % 1 else seed + 1 / 2 ** (n % 20) for n in range(steps)]


def log_text(seed, steps=5, start=None):
    rows = [{"step": n, "loss": loss} for n, loss in enumerate(losses(seed, steps), 1)]
    if start:
        rows = [row | {"timestamp": start + 60 * row["step"]} for row in rows]
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    os.utime(path, (START, START))
    return path


def write_log(folder, seed, steps=5, start=None):
    return write(Path(folder, "metrics.jsonl"), log_text(seed, steps, start))


def state_text(seed, steps):
    history = [{"loss": v, "epoch": n / 8, "step": n} for n, v in enumerate(losses(seed, steps), 1)]
    return json.dumps({"global_step": steps, "max_steps": 1000, "log_history": history})


BROKEN_STATE = '{"best_metric": null, "global_step": 3, "log_history": [{"loss": }}}'


def awkward_tree(root):
    """Runs whose import depends on its order. It gives the losses to expect, by name."""
    expected = {}
    for number in range(6):
        write_log(root / f"plain{number}", number)
        write_log(root / "sweep" / f"alike{number}", number + 0.5)
        expected |= {f"plain{number}": losses(number), f"alike{number}": losses(number + 0.5)}
    for number in range(4):
        write_log(root / "zcopies" / f"copy{number}", 1)
    write(root / "early" / "checkpoint-4" / "trainer_state.json", state_text(20, 4))
    write(root / "late" / "checkpoint-9" / "trainer_state.json", state_text(20, 9))
    write(root / "later" / "checkpoint-6" / "trainer_state.json", state_text(20, 6))
    return expected | {"early": losses(20, 9)}


def run(*arguments, **settings):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False, **settings)


def start_process(*arguments):
    command = [sys.executable, "-m", "logbridge", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def in_logdir(logdir):
    """Each run's (step, loss, time), by its folder, as TensorBoard reads them."""
    folders = {file.parent for file in Path(logdir).rglob("*tfevents*")}
    return {
        folder.relative_to(logdir).as_posix(): [
            (event.step, event.value, event.wall_time)
            for event in EventAccumulator(str(folder), {"scalars": 0}).Reload().Scalars("loss")
        ]
        for folder in folders
    }


def losses_in(logdir):
    return {name: [loss for _, loss, _ in points] for name, points in in_logdir(logdir).items()}
