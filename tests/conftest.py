import os
import signal
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# No test may reach a developer's own tracker, or report to anyone.
for _name in list(os.environ):
    if _name.startswith(("MLFLOW_", "LOGBRIDGE_", "WANDB_", "GITHUB_")):
        del os.environ[_name]
os.environ.update(
    MLFLOW_DISABLE_TELEMETRY="true",
    DO_NOT_TRACK="1",
    WANDB_ERROR_REPORTING="false",
    WANDB_MODE="offline",
)

# A shell's background job ignores Ctrl-C, and so would every process that the tests interrupt.
with suppress(ValueError):  # only the main thread may
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
