"""What the user sees: the real MLflow UI and TensorBoard, in headless Chromium.

Set SCREENSHOTS to a folder to keep a picture of each page.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from urllib.request import urlopen

import pytest

import logbridge
from servers.mlflow_server import MlflowServer
from servers.process import ServerProcess

pytestmark = pytest.mark.slow

LOG = Path(__file__).parents[2] / "examples" / "logs" / "run.log"
START = datetime(2024, 3, 1, 9, 30, tzinfo=UTC)
OPTIONS = logbridge.Options(
    name="toy-gpt", params={"seed": 1234}, status="failed", start_time=START
)


@pytest.fixture
def log(tmp_path):
    """The example without its clock lines, so that its date is nowhere near today's."""
    undated = re.sub(rb"(?m)^\S* ?\d+[-/]\d+[-/]\d+ \d\d:\d\d.*\n", b"", LOG.read_bytes())
    (tmp_path / "run.log").write_bytes(undated)
    return tmp_path / "run.log"


@pytest.fixture
def page():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=quiet)
        page = browser.new_page(
            viewport={"width": 1400, "height": 800}, timezone_id="UTC", locale="en-US"
        )
        page.route(
            lambda url: not re.match(r"\w+://127\.0\.0\.1:", url), lambda route: route.abort()
        )
        page.set_default_timeout(120_000)
        yield page
        browser.close()


def shows(page, *texts, picture):
    try:
        for text in texts:
            page.get_by_text(text).filter(visible=True).first.wait_for()
    finally:
        if folder := os.environ.get("SCREENSHOTS"):
            page.wait_for_timeout(3_000)
            page.screenshot(path=Path(folder, f"{picture}.png"))


class TensorBoard(ServerProcess):
    def __init__(self, folder, fast):
        super().__init__(folder)
        self.url, self._fast = f"http://127.0.0.1:{self.port}", fast

    def launch(self, **options):
        command = [sys.executable, "-m", "tensorboard.main", "--logdir", "runs"]
        command += ["--host", "127.0.0.1", "--port", str(self.port), f"--load_fast={self._fast}"]
        return subprocess.Popen(command, **options)

    def get(self, path):
        with urlopen(f"{self.url}/data/{path}", timeout=60) as answer:
            return json.load(answer)

    def is_ready(self):
        try:
            return "train_loss" in self.get("plugin/scalars/tags").get("toy-gpt", ())
        except OSError:
            return False


def test_mlflow(page, log, tmp_path):
    (run,) = logbridge.read(log, options=OPTIONS)
    with MlflowServer(tmp_path / "server") as server:
        target = logbridge.Target("mlflow", tracking_uri=server.url)
        (result,) = logbridge.import_runs(log, to=target, options=OPTIONS).results
        page.goto(result.link)
        duration = f"{run.end - run.start:.1f}s"
        shows(
            page,
            "toy-gpt",
            "03/01/2024, 09:30:00",
            duration,
            "Failed",
            "1234",
            picture="mlflow-run",
        )

        page.goto(result.link.replace("?", "/model-metrics?"))
        page.get_by_placeholder("Search metric charts").fill(
            "^(eval_loss|loss|grad_norm|learning_rate|epoch)$"
        )
        page.wait_for_function(
            """count => [...document.querySelectorAll('.js-plotly-plot')]
                .some(plot => plot.data?.some(curve => curve.y?.length === count))""",
            arg=len(run.series["loss"]),
        )
        shows(page, "eval_loss", picture="mlflow-curves")


@pytest.mark.parametrize("fast", ["true", "false"], ids=["rust", "python"])
def test_tensorboard(page, log, tmp_path, fast):
    (run,) = logbridge.read(log, options=OPTIONS)
    target = logbridge.Target("tensorboard", logdir=tmp_path / "runs")
    assert logbridge.import_runs(log, to=target, options=OPTIONS).ok
    with TensorBoard(tmp_path, fast) as board:
        served = board.get("plugin/scalars/scalars?run=toy-gpt&tag=loss")
        own = [(time, step, pytest.approx(value)) for step, value, time in run.series["loss"]]
        assert list(map(tuple, served)) == own

        page.goto(f"{board.url}/?smoothing=0#scalars&tagFilter=loss%24")
        shows(page, "toy-gpt", "eval_loss", picture=f"tensorboard-curves-{fast}")
        page.locator("vz-line-chart2 path.line, vz-line-chart2 .line-plot path").first.wait_for(
            state="attached"
        )

        page.goto(f"{board.url}/#hparams")
        shows(page, "seed", "1234", picture=f"tensorboard-hparams-{fast}")
        statuses = ["STATUS_UNKNOWN", "STATUS_SUCCESS", "STATUS_FAILURE"]
        query = {"startIndex": 0, "sliceSize": 9, "allowedStatuses": statuses}
        groups = page.request.post(f"{board.url}/data/plugin/hparams/session_groups", data=query)
        (session,) = groups.json()["sessionGroups"][0]["sessions"]
        assert (session["status"], session["startTimeSecs"]) == (
            "STATUS_FAILURE",
            START.timestamp(),
        )
        assert session["endTimeSecs"] == pytest.approx(run.end, abs=0.001, rel=0)

        page.goto(f"{board.url}/#text")
        shows(page, "logbridge.format: hf-console", picture=f"tensorboard-text-{fast}")
