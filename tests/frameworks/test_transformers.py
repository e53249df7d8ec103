"""The Trainer's state file and console give what its own callbacks logged."""

import json
from importlib.metadata import version

import pytest

from frameworks import live

pytestmark = live.needs("transformers")

CHECKPOINT = 40
SCENARIOS = {
    # 203 examples in batches of 4 do not fill the last step of an epoch.
    "accumulation": {"gradient_accumulation_steps": 2, "eval_steps": 12},
    "buffered": {"num_train_epochs": 6, "logging_steps": 3, "eval_steps": 60},
    "by-epoch": {"num_train_epochs": 3, "logging_strategy": "epoch", "eval_strategy": "epoch"},
    "no-bar": {"disable_tqdm": True, "logging_first_step": True},
    "resumed": {},
}


@pytest.fixture(scope="module", params=SCENARIOS)
def trained(request, tmp_path_factory):
    case, folder = request.param, tmp_path_factory.mktemp(request.param)
    arguments = ["--examples", 203, "--arguments", json.dumps(SCENARIOS[case])]
    if case == "resumed":
        live.train("transformers", folder, *arguments, "--crash-at", 57, crashes=True)
        arguments += ["--resume", f"char-gpt/checkpoint-{CHECKPOINT}"]
    if case == "accumulation":
        arguments += ["--print-arguments"]
    live.train("transformers", folder, *arguments, buffered=case in ("buffered", "by-epoch"))
    return case, folder


@pytest.mark.parametrize("tracker", live.TRACKERS)
def test_state_file_equals_the_native_run(trained, tracker):
    case, folder = trained
    *crashed, last = live.native(tracker, folder)
    saved = [
        {name: [p for p in points if p[0] <= CHECKPOINT] for name, points in launch.items()}
        for launch in crashed
    ]
    state, logged = folder / "char-gpt/trainer_state.json", live.joined([*saved, last])
    if tracker == "mlflow" and case == "resumed":
        live.keep("hf-trainer-state", "transformers", case, state, logged, outcome="finished")
    live.assert_same(live.imported(tracker, state), logged)


@pytest.mark.parametrize("tracker", live.TRACKERS)
def test_console_equals_the_native_run(trained, tracker):
    case, folder = trained
    logged = live.joined(live.native(tracker, folder))
    logged = {name: points for name, points in logged.items() if "total_flos" not in name}
    if tracker == "mlflow":
        printed = {
            name: [(step, as_printed(name, value, case)) for step, value in points]
            for name, points in logged.items()
        }
        console = folder / "console.log"
        live.keep("hf-console", "transformers", case, console, printed, outcome="finished")
    live.assert_same(
        live.imported(tracker, folder / "console.log"),
        logged,
        relative=2e-7 if is_version_4() else 5e-4,
        absolute=lambda name: 0.00501 * (name.endswith("epoch") and is_version_4()),
    )


def is_version_4():
    return version("transformers").startswith("4.")


def as_printed(name, value, case):
    if not is_version_4():
        return float(f"{value:.4g}")
    return round(value, 2) if name == "epoch" and case != "no-bar" else value
