"""The benchmarks. Each runs in an empty folder, and yields lines of the table."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from itertools import chain
from os import environ
from pathlib import Path
from statistics import median
from typing import NamedTuple

import logs
from arrived import check, check_printed, in_mlflow, in_tensorboard, in_wandb
from logs import float32, points_of, rows
from stopwatch import Timing, timed

from servers.mlflow_server import MlflowServer
from servers.postgres import Postgres
from standin import wandb_standin

LOGBRIDGE = [Path(sys.executable).with_name("logbridge")]
SCRIPT = [sys.executable, Path(__file__).with_name("scripts.py")]
TRACKERS = ("mlflow", "tensorboard", "wandb", "sqlalchemy")


class Line(NamedTuple):
    work: str
    ours: Timing
    against: str
    baseline: Timing
    floor: Timing | None = None


def sqlite(scale):
    points = _points(1_000_000, scale)
    log, expected = _json_lines(points), lambda: points_of(rows(points))
    ours, script, floor = (
        _into_mlflow(who, _sqlite(who), [log], expected())
        for who in ("logbridge", "log_batch", "executemany")
    )
    yield Line(f"{points:,} points into SQLite", ours, "`log_batch`", script, floor)

    uri = _sqlite("logbridge")
    verify = timed(*LOGBRIDGE, "verify", log, *_mlflow_flags(uri))
    yield Line("`verify` of them", verify, "the first import", ours)
    grown = points + points // 100
    append = _into_mlflow("logbridge", uri, [_json_lines(grown)], points_of(rows(grown)))
    yield Line("Appending 1% to them", append, "the first import", ours)


def postgres(scale):
    points = _points(1_000_000, scale)
    log = _json_lines(points)
    with Postgres() as server:
        ours, script, floor = (
            _into_mlflow(who, server.new_database(), [log], points_of(rows(points)))
            for who in ("logbridge", "log_batch", "copy")
        )
    yield Line(f"{points:,} points into PostgreSQL", ours, "`log_batch`", script, floor)


def server(scale):
    points = _points(200_000, scale)
    log = _json_lines(points)
    with Postgres() as postgres:
        for workers, on, uri in [(1, "SQLite", None), (4, "PostgreSQL", postgres.new_database())]:
            with MlflowServer(on, uri, workers=workers) as server:
                few = _json_lines(32_000, "few.jsonl")
                for warming in range(workers):  # a worker's first request takes seconds
                    timed(*LOGBRIDGE, "import", few, *_mlflow_flags(server.url, f"warm{warming}"))
                ours, script = (
                    _into_mlflow(who, server.url, [log], points_of(rows(points)), server.backend)
                    for who in ("logbridge", "log_batch")
                )
            work = f"{points:,} points into a {workers}-worker server on {on}"
            yield Line(work, ours, "`log_batch`", script)


def runs(scale):
    seeds = range(max(1, round(1_000 * scale)))
    Path("logs").mkdir()
    files = [logs.write_json_lines(Path(f"logs/run{n}.jsonl"), rows(2_000, n)) for n in seeds]
    ours, script, floor = (
        _into_mlflow(
            who,
            _sqlite(who),
            ["logs"] if who == "logbridge" else files,
            chain.from_iterable(points_of(rows(2_000, seed)) for seed in seeds),
        )
        for who in ("logbridge", "log_batch", "executemany")
    )
    work = f"{len(seeds):,} runs of 2,000 points into SQLite"
    yield Line(work, ours, "`log_batch`", script, floor)


def tensorboard(scale):
    points = _points(1_000_000, scale)
    ours, script, floor = (
        _into_tensorboard(who, points) for who in ("logbridge", "add_scalar", "write_records")
    )
    yield Line(f"{points:,} points into TensorBoard", ours, "`EventFileWriter`", script, floor)


def wandb(scale):
    points = _points(400_000, scale)
    log = _json_lines(points)
    with _stand_in() as url:
        for mode, flags in [("online", []), ("offline", ["--offline"])]:
            ours = timed(*LOGBRIDGE, "import", log, "--to", "wandb", "--project", mode, *flags)
            script = timed(*SCRIPT, "run_log", f"script-{mode}", mode, log)
            for file in Path().glob("wandb/offline-run-*/*.wandb"):
                timed(sys.executable, "-m", "wandb", "sync", file)
            for project in (mode, f"script-{mode}"):
                check(in_wandb(url, project), points_of(rows(points)))
            yield Line(f"{points:,} points into W&B, {mode}", ours, "`run.log`", script)


def events(scale):
    points = _points(1_000_000, scale)
    Path("run").mkdir()
    file = logs.write_event_file(Path("run/events.out.tfevents.0.host"), rows(points))
    ours, script, floor = timings = [
        timed(*SCRIPT, who, path)
        for who, path in [("logbridge_read", "run"), ("tbparse", "run"), ("read_records", file)]
    ]
    for timing in timings:
        check_printed(timing, float32(points_of(rows(points))))
    yield Line(f"Reading {points:,} points of an event file", ours, "tbparse", script, floor)


def jsonl(scale):
    points = _points(1_000_000, scale)
    log = _json_lines(points)
    ours, script = _medians(5, [*SCRIPT, "logbridge_read", log], [*SCRIPT, "json_loads", log])
    check_printed(ours, points_of(rows(points)))
    yield Line(f"Reading {points:,} points of JSON Lines", ours, "`json.loads` alone", script)


def console(scale):
    steps = round(135_000 * scale) * logs.STEPS_A_DICT
    log = logs.write_trainer_console(Path("train.log"), steps)
    ours, script = (timed(*SCRIPT, who, log) for who in ("logbridge_read", "split_and_search"))
    for timing in (ours, script):
        check_printed(timing, points_of(logs.trainer_rows(steps)))
    work = f"Reading {log.stat().st_size / 1e6:,.0f} MB of Trainer's console"
    yield Line(work, ours, "splitting, and one regex", script)


def startup(scale):
    commands = {"`--help`": ["--help"], "`inspect` on 400 points": ["inspect", _json_lines(400)]}
    for work, arguments in commands.items():
        traced = [sys.executable, "-X", "importtime", *LOGBRIDGE, *arguments]
        imports = subprocess.run(traced, capture_output=True, text=True, check=True).stderr.split()
        if found := set(TRACKERS).intersection(imports):
            sys.exit(f"{work} imports {', '.join(found)}")
        click = [sys.executable, "-c", "import click"]
        ours, script = _medians(31, [*LOGBRIDGE, *arguments], click)
        yield Line(work, ours, "`import click`", script)


def memory(scale):
    def into_sqlite(points):
        uri = _sqlite(points)
        return _into_mlflow("logbridge", uri, [_json_lines(points)], points_of(rows(points)))

    few, many = _points(500_000, scale), _points(5_000_000, scale)
    small, large = (_into_tensorboard("logbridge", points) for points in (few, many))
    yield Line(f"{many:,} points into TensorBoard", large, f"{few:,} points", small)
    small, large = into_sqlite(few), into_sqlite(many)
    yield Line(f"{many:,} points into SQLite", large, f"{few:,} points", small)
    verify = timed(*LOGBRIDGE, "verify", "run.jsonl", *_mlflow_flags(_sqlite(many)))
    yield Line("`verify` of them", verify, "the first import", large)


CASES = [
    startup,
    jsonl,
    events,
    console,
    tensorboard,
    sqlite,
    memory,
    runs,
    postgres,
    server,
    wandb,
]


def warm_up():
    """Fill the byte-code cache with whatever the first timed process would have to compile."""
    log = _json_lines(80)
    _into_mlflow("logbridge", _sqlite("warm"), [log], points_of(rows(80)))
    for who in ("logbridge", "add_scalar"):
        _into_tensorboard(who, 80)
    optional = "for name in 'tbparse', 'wandb', 'psycopg2': find_spec(name) and __import__(name)"
    timed(sys.executable, "-c", f"from importlib.util import find_spec\n{optional}")


def _points(full, scale):
    return round(full * scale / len(logs.NAMES)) * len(logs.NAMES)


def _json_lines(points, name="run.jsonl"):
    return logs.write_json_lines(Path(name), rows(points))


def _sqlite(name):
    return f"sqlite:///{Path.cwd() / f'{name}.db'}"


def _mlflow_flags(uri, experiment="logbridge"):
    return "--to", "mlflow", "--tracking-uri", uri, "--experiment", experiment


def _into_mlflow(who, uri, paths, expected, database=None):
    if who == "logbridge":
        timing = timed(*LOGBRIDGE, "import", *paths, *_mlflow_flags(uri))
    else:
        timing = timed(*SCRIPT, who, uri, who, *paths)
    check(in_mlflow(database or uri, who), expected)
    return timing


def _into_tensorboard(who, points):
    log, logdir = _json_lines(points), Path(who)
    if who == "logbridge":
        timing = timed(*LOGBRIDGE, "import", log, "--to", "tensorboard", "--logdir", logdir)
    else:
        timing = timed(*SCRIPT, who, logdir, log)
    check(in_tensorboard(logdir), float32(points_of(rows(points))))
    shutil.rmtree(logdir)
    return timing


def _medians(times, *commands):
    """For short commands, which take turns."""
    turns = [[timed(*command) for command in commands] for _ in range(times)]
    return [median(timings) for timings in zip(*turns, strict=True)]


@contextmanager
def _stand_in():
    with wandb_standin.StandIn() as server:
        environ.update(WANDB_BASE_URL=server.url, WANDB_API_KEY="0" * 40)
        environ.update(
            {f"WANDB_{kind}_DIR": str(Path.cwd()) for kind in ("CACHE", "CONFIG", "DATA")}
        )
        yield server.url
