"""Backfill generated run folders into a real MLflow server on PostgreSQL, with a kill half-way.

    python benchmarks/backfill.py --runs 5000 --jobs 2

The folders hold six formats, checkpoints and clutter, and 1% are broken. What arrived is checked
twice: by `logbridge verify`, and in the database against what the generator wrote. Exit status 1
means that a run is missing, doubled or wrong, or that the further pass was not ten times quicker.
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import sqlalchemy

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from event_files import scalar, write_events
from servers.mlflow_server import MlflowServer
from servers.postgres import Postgres

TEAMS, STEPS, BROKEN_EVERY = 10, 30, 100


def trainer(folder, losses, start):
    history = [{"loss": v, "epoch": n / STEPS, "step": n} for n, v in enumerate(losses, 1)]
    for step in (10, 20, STEPS):
        checkpoint = folder / f"checkpoint-{step}"
        checkpoint.mkdir()
        state = {"global_step": step, "max_steps": STEPS, "log_history": history[:step]}
        (checkpoint / "trainer_state.json").write_text(json.dumps(state, indent=2))
        (checkpoint / "model.safetensors").write_bytes(bytes(64))


def trainer_console(folder, losses, start):
    rows = ({"loss": v, "learning_rate": 1e-4, "epoch": n / 10} for n, v in enumerate(losses, 1))
    (folder / "train.log").write_text("".join(f"{row}\n" for row in rows))


def events(folder, losses, start):
    write_events(folder, start, [scalar("loss", n, v, start + n) for n, v in enumerate(losses, 1)])


def table(folder, losses, start):
    rows = "".join(f"{n // 10},{n},{v}\n" for n, v in enumerate(losses, 1))
    (folder / "metrics.csv").write_text(f"epoch,step,loss\n{rows}")
    (folder / "hparams.yaml").write_text("lr: 0.001\nbatch_size: 32\n")


def json_lines(folder, losses, start):
    rows = ({"step": n, "loss": v, "timestamp": start + n} for n, v in enumerate(losses, 1))
    (folder / "metrics.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def home_made(folder, losses, start):
    rows = (f"step {n} | loss {v:.6f} | lr 0.001\n" for n, v in enumerate(losses, 1))
    (folder / "nohup.out").write_text("".join(rows))


def broken(folder, losses, start):
    text = '{"best_metric": null, "global_step": 30, "log_history": [{"loss": }}}, ]]'
    (folder / "trainer_state.json").write_text(text)


def generate(root, runs):
    """The sum of each good run's losses, by the run's name."""
    rng, sums = random.Random(0), {}
    writers = [trainer, trainer_console, events, table, json_lines, home_made]
    for number in range(runs):
        folder = root / f"team{number * TEAMS // runs}" / f"job{number:05}"
        folder.mkdir(parents=True)
        losses = [round(3 * math.exp(-n / 15) + rng.random(), 6) for n in range(STEPS)]
        if number % BROKEN_EVERY == BROKEN_EVERY // 2:
            broken(folder, losses, 0)
        else:
            writers[number % len(writers)](folder, losses, 1_700_000_000 + 3600 * number)
            sums[folder.name] = sum(losses)
        (folder / "README.md").write_text("Step 1: loss 0.5 is the target.\n")
        (folder / "config.json").write_text('{"hidden_size": 768, "layers": 12}')
        (folder / "model.pt").write_bytes(bytes(64))
    return sums


class Pass(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    actions: Counter

    def __str__(self):
        actions = ", ".join(f"{count:,} {action}" for action, count in self.actions.items())
        return f"{self.seconds:7.1f} s {self.megabytes:5.0f} MB  {actions}"


def logbridge(title, arguments, report, kill_when=lambda: False):
    began = time.monotonic()
    command = [sys.executable, "-m", "logbridge", *map(str, arguments), "--report", report]
    with report.with_suffix(".txt").open("ab") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        if kill_when():
            os.kill(process.pid, 9)
        time.sleep(0.25)
    process.returncode, usage = ended[1], ended[2]
    actions = Counter(result["action"] for result in json.loads(report.read_text())["results"])
    done = Pass(time.monotonic() - began, usage.ru_maxrss / 1024, actions)
    print(f"{title:22}{done}  (load {os.getloadavg()[1]:.1f})", flush=True)
    return done


def faults_in_database(database, sums):
    query = """
        SELECT runs.name, status, count(value), sum(value) FROM runs
        JOIN experiments USING (experiment_id)
        LEFT JOIN metrics ON metrics.run_uuid = runs.run_uuid AND key = 'loss'
        WHERE experiments.name = 'history' AND runs.lifecycle_stage = 'active'
        GROUP BY runs.run_uuid"""
    rows = database.execute(sqlalchemy.text(query)).all()
    names = Counter(name for name, *_ in rows)
    yield from (f"{name} is there {names[name]} times" for name in sums if names[name] != 1)
    for name, status, count, total in rows:
        if status == "RUNNING" or count != STEPS or abs(total - sums.get(name, 0)) > 1e-3:
            yield f"{name} is {status}, with {count} losses that sum to {total}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=5000)
    parser.add_argument("--jobs", type=int, default=2)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Postgres() as postgres:
        work, uri = Path(scratch), postgres.new_database()
        sums = generate(work / "logs", given.runs)
        engine = sqlalchemy.create_engine(uri, isolation_level="AUTOCOMMIT")
        with MlflowServer(work / "server", uri, workers=2) as server, engine.connect() as database:
            to = ["--to", "mlflow", "--tracking-uri", server.url, "--jobs", given.jobs]
            job = [work / "logs", *to, "--name", "{dir[1]}", "--experiment", "history"]
            report = work / "report.json"

            def half_way():
                count = database.scalar(sqlalchemy.text("SELECT count(*) FROM runs"))
                return count >= given.runs // 2

            killed = logbridge("killed half-way", ["import", *job], report, half_way)
            resumed = logbridge("resumed", ["import", *job], report)
            further = logbridge("a further pass", ["import", *job], report)
            report_megabytes = report.stat().st_size / 2**20
            verified = logbridge("verify", ["verify", *job], work / "verify.json")
            faults = list(faults_in_database(database, sums))
            tenth = ["import", work / "logs" / "team0", *to, "--experiment", "tenth"]
            small = logbridge("a tenth, for memory", tenth, work / "tenth.json")

    share = further.seconds / (killed.seconds + resumed.seconds)
    growth = max(resumed.megabytes, further.megabytes) - small.megabytes
    print(f"A further pass takes {share:.1%} of the first.")
    print(f"Ten times the runs take {growth:+.0f} MB; the report is {report_megabytes:.1f} MB.")
    bad = given.runs - len(sums)
    for one, action in ((further, "unchanged"), (verified, "verified")):
        if one.actions != Counter({action: len(sums), "failed": bad}):
            faults.append(f"expected {len(sums)} {action} and {bad} failed")
    print("\n".join(faults) or f"All {len(sums):,} good runs are there exactly once.")
    sys.exit(1 if faults or share >= 0.1 else 0)


if __name__ == "__main__":
    main()
