"""Kill importers with SIGKILL in mid-write, with faults on, and count what that cost.

    python benchmarks/soak.py mlflow tensorboard wandb --kills 300

Each log is imported again and again until one importer gets through. A kill counts only if that
importer had completed a write and had not begun the seal. At the end, the tracker's own library
reads everything back. Exit status 1 means that a point was lost or doubled, or a run has a twin.
"""

import argparse
import os
import random
import resource
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import logbridge
from faults.evidence import Found, Mlflow, TensorBoard, point, write_log
from faults.importer import Importer
from servers.fault_proxy import Fault, FaultProxy
from servers.mlflow_server import MlflowServer
from standin import wandb_standin

ROWS, BATCH_POINTS = 60, 15
LATEST_KILL = 6
"""The latest of an importer's writes at which it is killed."""


class Subject(NamedTuple):
    arguments: list[str]
    read_back: Callable[[], list[Found]]
    faults: Callable[[], int]
    """How many were injected so far."""
    next_trouble: Callable[[], Callable[[], None] | None] = lambda: None
    """Sets up one importer's faults. What it returns runs inside that importer."""


@contextmanager
def mlflow(folder, draw):
    """A server on SQLite, behind a proxy that fails about one request in ten."""
    import_module("logbridge_adapters.sinks.mlflow.sink")
    with MlflowServer(folder) as server, FaultProxy(server.url) as proxy:
        proxy.faults = [
            Fault("runs/create", "lose", -1, chance=0.25),
            Fault("runs/", 429, -1, chance=0.02, retry_after="0"),
            *(Fault("runs/", effect, -1, chance=0.02) for effect in (503, "reset", "lose", "504")),
        ]
        tracker = Mlflow(proxy.url, read_from=server.url)
        yield Subject(tracker.arguments, tracker.runs, lambda: len(proxy.failed))


@contextmanager
def tensorboard(folder, draw):
    """For one importer in three, no file can grow beyond some byte, as on a full disk."""
    import_module("logbridge_adapters.sinks.tensorboard.sink")

    def next_trouble():
        size = draw.randrange(5_000) if draw.random() < 1 / 3 else resource.RLIM_INFINITY
        return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    tracker = TensorBoard(folder)
    yield Subject(tracker.arguments, tracker.runs, lambda: 0, next_trouble)


@contextmanager
def wandb(folder, draw):
    """The real SDK against the stand-in, which has a fault ready for one importer in three."""
    troubles = ["history:drop", "history:500", "history:reset", "history:429", "UpsertBucket:drop"]
    with wandb_standin.StandIn() as server:
        os.environ.update(WANDB_MODE="online", WANDB_BASE_URL=server.url, WANDB_API_KEY="0" * 40)
        os.environ.update(
            {f"WANDB_{kind}_DIR": str(folder) for kind in ("CACHE", "CONFIG", "DATA")}
        )
        import_module("logbridge_adapters.sinks.wandb.online")

        def next_trouble():
            chosen = draw.sample(troubles, draw.random() < 1 / 3)
            server.backend.faults = [wandb_standin.Fault.parse(fault) for fault in chosen]

        def read_back():
            runs = import_module("wandb").Api().runs(f"{wandb_standin.ENTITY}/soak")
            return [Found(run.name, _wandb_points(run), run.state == "finished") for run in runs]

        yield Subject(
            ["--to", "wandb", "--project", "soak"],
            read_back,
            lambda: sum(bool(request["fault"]) for request in server.backend.requests),
            next_trouble,
        )


def _wandb_points(run):
    return Counter(
        point(name, row["original_step"], row[name])
        for row in run.scan_history()
        for name in ("loss", "val/acc", "lr")
        if row.get(name) is not None
    )


def import_until_done(log, subject, draw, seconds, tally):
    """`seconds` holds how long each kind of write last took, so that a kill lands inside one."""
    while True:
        importer = Importer(
            *("import", log, *subject.arguments),
            prepare=subject.next_trouble(),
            batch_points=BATCH_POINTS,
            stepped=True,
        )
        fatal, begun, began = draw.randint(1, LATEST_KILL), [], time.monotonic()
        for write in importer.writes():
            if begun:
                seconds[begun[-1]] = time.monotonic() - began
            begun.append(write)
            began = time.monotonic()
            if len(begun) == fatal:
                importer.kill(after=draw.uniform(0, min(1, seconds.get(write, 0.01))))
                counts = len(begun) > 1 and "seal" not in begun and importer.status < 0
                tally["kills" if counts else "uncounted kills"] += importer.status < 0
                break
        else:
            importer.wait()
        if importer.status == 0:
            return
        if "File too large" in importer.output:
            tally["faults"] += 1
        elif importer.status > 0:
            sys.exit(f"the import of {log} failed:\n{importer.output}")


def soak(setting, kills, seed):
    draw, logs, seconds = random.Random(seed), {}, {}
    tally = Counter({"kills": 0, "uncounted kills": 0, "faults": 0})
    with tempfile.TemporaryDirectory(prefix="soak-", ignore_cleanup_errors=True) as scratch:
        os.environ["TMPDIR"] = scratch
        with setting(Path(scratch, "tracker"), draw) as subject:
            while tally["kills"] < kills:
                log = Path(scratch, f"run{len(logs):04}.jsonl")
                logs[log.stem] = write_log(log, ROWS, clock=len(logs) % 2 == 0)
                logbridge.read(log)  # loads the sources once, for every fork
                import_until_done(log, subject, draw, seconds, tally)
                print(f"{tally['kills']} kills", end="\r", file=sys.stderr)
            tally["faults"] += subject.faults()
            found = subject.read_back()
        del os.environ["TMPDIR"]
    held = {run.name: run.points for run in found}
    damage = {
        "lost": sum((points - held.get(name, Counter())).total() for name, points in logs.items()),
        "doubled": sum(
            (points - logs.get(name, Counter())).total() for name, points in held.items()
        ),
        "twins": len(found) - len(held.keys() & logs.keys()),
        "unfinished": sum(not run.finished for run in found),
    }
    figures = {
        **tally,
        "runs": len(logs),
        "points": sum(map(Counter.total, logs.values())),
    } | damage
    print(f"{setting.__name__}: " + ", ".join(f"{n:,} {what}" for what, n in figures.items()))
    return not any(damage.values())


def main():
    settings = {setting.__name__: setting for setting in (mlflow, tensorboard, wandb)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sinks", nargs="+", choices=settings)
    parser.add_argument("--kills", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(("MLFLOW_", "WANDB_"))]:
        del os.environ[name]
    os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", WANDB_ERROR_REPORTING="false")
    import_module("logbridge.cli.importing")
    # W&B comes last: its SDK cannot be forked once it has read anything.
    chosen = [setting for name, setting in settings.items() if name in given.sinks]
    passed = [soak(setting, given.kills, given.seed) for setting in chosen]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
