"""Really train, and read back what the framework's own integration logged.

Points are `{name: [(step, value), ...]}`. With `KEEP_FIXTURES=1` the tests also save their logs
under tests/fixtures, with expectations that come from the framework's record and not from ours.
"""

import json
import os
import socket
import subprocess
import sys
import sysconfig
import tempfile
from collections import defaultdict
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import pytest

import logbridge
from fixture_logs import FIXTURES

SCRIPTS = Path(__file__).parent / "scripts"
TRACKERS = ("mlflow", "tensorboard")


def needs(module):
    absent = find_spec(module) is None
    return [pytest.mark.slow, pytest.mark.skipif(absent, reason=f"{module} is not installed")]


def train(framework, folder, *arguments, buffered=False, crashes=False):
    """Run a script in `folder`, appending both its streams to console.log as nohup would."""
    environment = os.environ | {
        "MLFLOW_TRACKING_URI": (folder / "mlruns").as_uri(),
        "MLFLOW_ALLOW_FILE_STORE": "true",
        "TENSORBOARD_LOGGING_DIR": "native",
        "HF_HUB_OFFLINE": "1",
        "KERAS_BACKEND": "torch",
        "OMP_NUM_THREADS": "1",
        "PYTHONUNBUFFERED": "" if buffered else "1",
        "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1",  # or MMEngine cannot load its own checkpoint
        "TZ": "UTC",
    }
    console = folder / "console.log"
    with console.open("ab") as output:
        command = [sys.executable, SCRIPTS / f"train_{framework}.py", *map(str, arguments)]
        done = subprocess.run(command, cwd=folder, env=environment, stdout=output, stderr=output)
    assert bool(done.returncode) == crashes, console.read_text(errors="replace")[-3000:]
    return console


def native(tracker, folder):
    """What each launch in `folder` logged live, oldest first."""
    return _read_mlflow(folder / "mlruns") if tracker == "mlflow" else _read_event_files(folder)


def imported(tracker, path):
    """What a tracker holds after `logbridge import PATH --names native`."""
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
        store = Path(scratch) / "mlruns"
        place = {"tracking_uri": store.as_uri()} if tracker == "mlflow" else {"logdir": scratch}
        report = logbridge.import_runs(
            path, to=logbridge.Target(tracker, **place), options=logbridge.Options(names="native")
        )
        assert report.ok, report
        return joined(native(tracker, Path(scratch)))


def read(path):
    [run] = logbridge.read(path)
    return {name: [point[:2] for point in series] for name, series in run.series.items()}


def joined(launches):
    points = defaultdict(list)
    for launch in launches:
        for name, series in launch.items():
            points[name] += series
    return dict(points)


def assert_same(ours, theirs, *, relative=2e-7, absolute=lambda name: 0):
    """A point that the framework logged twice counts once."""
    assert sorted(ours) == sorted(theirs)
    for name in ours:
        got, wanted = sorted(set(ours[name])), sorted(set(theirs[name]))
        assert sorted({step for step, _ in got}) == sorted({step for step, _ in wanted}), name
        for these, those in ((got, wanted), (wanted, got)):
            for step, value in these:
                close = pytest.approx(value, rel=relative, abs=absolute(name))
                assert close in [other for at, other in those if at == step], (name, step)


def keep(format, package, case, log, series, **facts):
    if not os.environ.get("KEEP_FIXTURES"):
        return
    target = FIXTURES / format / f"{package}-{version(package)}-{case}{log.suffix}"
    target.parent.mkdir(exist_ok=True)
    target.write_bytes(_scrubbed(log))
    distinct = {
        name: [point for at, point in enumerate(points) if not at or point != points[at - 1]]
        for name, points in series.items()
    }
    expectation = json.dumps([{"series": distinct, **facts}])
    target.with_name(f"{target.name}.expected.json").write_text(expectation + "\n")


def _scrubbed(log):
    data = log.read_bytes()
    libraries = {path: "/venv" for path in sys.path if path.endswith("site-packages")}
    folders = {str(SCRIPTS): "/project", sysconfig.get_path("stdlib"): "/python"}
    work = next(folder for folder in log.parents if (folder / "console.log").exists())
    others = {str(work): "/project", f"_{socket.gethostname()}": "_host"}
    for private, public in (libraries | folders | others).items():
        data = data.replace(private.encode(), public.encode())
    return data


def _read_mlflow(store):
    from mlflow import MlflowClient

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
        client = MlflowClient(store.as_uri())
        experiments = [experiment.experiment_id for experiment in client.search_experiments()]
        return [
            {
                name: [(m.step, m.value) for m in client.get_metric_history(run.info.run_id, name)]
                for name in run.data.metrics
            }
            for run in client.search_runs(experiments, order_by=["start_time"])
        ]


def _read_event_files(folder):
    from tensorboard.backend.event_processing.event_file_loader import EventFileLoader
    from tensorboard.util.tensor_util import make_ndarray

    launches = []
    for path in sorted(folder.rglob("events.out.tfevents.*"), key=lambda path: path.name):
        points, plugins = defaultdict(list), {}
        for event in EventFileLoader(str(path)).Load():
            for value in event.summary.value:
                plugin = plugins.setdefault(value.tag, value.metadata.plugin_data.plugin_name)
                if plugin == "scalars":
                    points[value.tag].append((event.step, float(make_ndarray(value.tensor))))
        launches += [dict(points)] if points else []
    return launches
