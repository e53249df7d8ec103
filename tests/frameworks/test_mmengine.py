"""MMEngine's scalars and text log give what its own backends logged."""

import pytest

from frameworks import live

pytestmark = live.needs("mmengine")

BATCHES = 22
SCENARIOS = {
    "by-epoch": ["--accumulate", 2],
    "by-iteration": ["--by", "iteration"],
    "resumed": ["--resume"],
}


@pytest.fixture(scope="module", params=SCENARIOS)
def trained(request, tmp_path_factory):
    case, folder = request.param, tmp_path_factory.mktemp(request.param)
    if case == "resumed":
        live.train("mmengine", folder, "--epochs", 2)
    live.train("mmengine", folder, *SCENARIOS[case])
    return case, folder, max((folder / "mlp").glob("*/vis_data")).parent


def as_we_name_it(logged):
    """`iter` only repeats the step. Validation's times get names of their own."""
    points = {name: series for name, series in logged.items() if name != "iter"}
    validations = len(logged["accuracy/top1"])
    for name in ("time", "data_time"):
        pending, training, validation = list(logged["lr"]), [], []
        for step, value in logged[name]:
            is_training = pending and pending[0][0] == step
            (training if is_training else validation).append((step, value))
            del pending[: bool(is_training)]
        assert len(validation) == validations
        points |= {name: training, f"val/{name}": validation}
    return points


@pytest.mark.parametrize("tracker", live.TRACKERS)
def test_scalars_equal_the_native_run(trained, tracker):
    case, folder, launch = trained
    scalars = launch / "vis_data/scalars.json"
    logged = as_we_name_it(live.native(tracker, folder)[-1])
    if tracker == "mlflow":
        live.keep("mmengine-scalars", "mmengine-lite", case, scalars, logged)
    live.assert_same(live.imported(tracker, scalars), logged)


@pytest.mark.parametrize("tracker", live.TRACKERS)
def test_text_log_equals_the_native_run(trained, tracker):
    case, folder, launch = trained
    ours = live.imported(tracker, launch / f"{launch.name}.log")
    logged = as_we_name_it(live.native(tracker, folder)[-1])
    if case != "by-iteration":  # the text log's validation stands at the epoch's last iteration
        for name in ("accuracy/top1", "val/time", "val/data_time"):
            logged[name] = [(epoch * BATCHES, value) for epoch, value in logged[name]]
    live.assert_same(ours, logged, absolute=lambda _: 0.0000501)


def test_the_dated_folder_is_one_run_with_every_point_once(trained):
    _, folder, launch = trained
    logged = as_we_name_it(live.native("mlflow", folder)[-1])
    ours = live.read(launch)
    assert {name: ours[name] for name in logged} == logged
