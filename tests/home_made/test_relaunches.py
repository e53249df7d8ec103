"""A launch reads the same alone as below an attempt that stopped early."""

import pytest

from home_made.prints import bar, curves

NOHUP = "nohup: ignoring input\n"
COUNTS = range(1, 13)


def each(template):
    return "".join(template.format(n=n, e=(n - 1) // 6, v=round(1 / n, 3)) + "\n" for n in COUNTS)


LOGS = {
    "batches that run on": each("Batch[{n}] - loss: {v}"),
    "no counter within epochs": each("Epoch: {e} | train loss: {v}"),
    "a result before training": "test_auc: 0.5\n" + each("iter {n}0 loss {v}\ntest_auc: 0.6{n}"),
    "one bar for the run": "".join(bar("", n, 12, f", loss={1 / n:.3}") for n in COUNTS) + "\n",
    "an interval that spans epochs": "".join(
        f"Epoch={n // 47}, iter={n % 47}, loss=0.{n}\n" for n in range(10, 140, 10)
    ),
    "an epoch that is named at its end": "".join(
        f"iter {n % 3}0 loss 0.{n}\n" + f"epoch {n // 3 + 1} error 1.{n}\n" * (n % 3 == 2)
        for n in range(9)
    ),
}


@pytest.mark.parametrize("lines", [3, 4, 99])
@pytest.mark.parametrize("name", LOGS)
def test_a_later_launch_keeps_its_steps(read, name, lines):
    [alone] = read(NOHUP + LOGS[name])
    attempt = "".join(f"{line}\n" for line in LOGS[name].split("\n")[:lines] if line)
    _, later = read(NOHUP + attempt + NOHUP + LOGS[name])
    assert curves(later) == curves(alone)


def test_a_relaunch_within_an_epoch_is_no_validation_pass(read):
    def launch(steps):
        lines = (
            f"Step {n}0 loss 0.{n}\n" + f"Epoch {n // 4} acc 0.{n}\n" * (n % 4 == 3) for n in steps
        )
        return NOHUP + "".join(lines)

    runs = read(launch(range(6)) + launch(range(10)) + launch(range(9)))
    assert [len(run.series["loss"]) for run in runs] == [6, 10, 9]


@pytest.mark.parametrize(
    "dump",
    [
        "Namespace(lr=0.5, seed=3)\n",
        "Config:\n  lr: 0.5\n  seed: 3\n",
        "args: {'lr': 0.5, 'seed': 3}\n",
    ],
)
def test_settings_that_are_the_banner_stay_parameters(read, dump):
    runs = read((dump + each("step {n} loss {v}")) * 2)
    assert [dict(run.params) for run in runs] == [{"lr": 0.5, "seed": 3}] * 2


@pytest.mark.parametrize("echo", ["Namespace(beam=5)\n", "python score.py --last\n"])
def test_what_each_epoch_echoes_is_no_launch(read, echo):
    [run] = read("Namespace(lr=0.5)\n" + (each("Batch {n}/12 loss: {v}") + echo) * 3)
    assert list(run.series["loss"].steps) == list(range(1, 37))


def test_a_late_rank_does_not_begin_the_numbering_anew(read):
    first, *rest = each("[rank 0] Epoch: {e} | loss: {v}").splitlines(keepends=True)
    opening = "[rank 0] Namespace(lr=0.5)\n" + first + "[rank 1] Namespace(lr=0.5)\n"
    [run] = read(opening + "".join(rest))
    assert list(run.series["loss"].steps) == list(COUNTS)


def test_a_scripts_first_line_below_those_of_a_library(read):
    library = "".join(f"2024-01-11 19:05:5{n}.381681: I tensorflow/a.cc:18] hi\n" for n in range(3))
    launch = "Building the model\n" + each("Epoch {n} loss: {v}")
    assert [list(curves(run)["loss"]) for run in read(library + launch * 2)] == [list(COUNTS)] * 2


def test_batches_that_start_again_below_the_same_epochs_heading(read):
    launch = "Preparing the data\nEpoch 1/300\n" + each("Batch {n}/50 | Loss: {v}")
    assert [list(curves(run)["Loss"]) for run in read(launch * 2)] == [list(COUNTS)] * 2


def test_a_script_that_starts_up_beside_the_job_does_not_hide_a_relaunch(read):
    banner = "Running on device: cuda\n"
    epochs = [f"Epoch {n}, loss: {1 / n:.4f}\n" for n in range(1, 61)]
    second = [*epochs[:20], banner, *epochs[20:40], banner, *epochs[40:]]
    runs = read("".join([banner, *epochs, banner, *second]))
    assert [list(run.series["loss"].steps) for run in runs] == 2 * [list(range(1, 61))]


@pytest.mark.parametrize("rate", ["Epoch {n} lr: 0.01", "Epoch {n}\nLearning rate: 0.01"])
def test_launches_that_print_only_their_rate_make_no_run(read, rate):
    failed = NOHUP + rate.format(n=1) + "\n"
    [run] = read(failed + NOHUP + each(rate + "\nloss {v}") + 2 * failed)
    assert {len(points) for points in curves(run).values()} == {len(COUNTS)}


@pytest.mark.parametrize(
    "command",
    [r"PS C:\work> & c:/work/.venv/Scripts/python.exe c:/work/", r"C:\conda\python.exe D:/work/"],
)
def test_a_command_on_windows_is_a_launch(read, command):
    launches = (f"{command}{name}.py\n" + each("Epoch {n} loss {v}") for name in ("rnn", "lstm"))
    assert len(read("".join(launches))) == 2


def test_the_last_line_of_a_launch_that_gave_one_result_stays(read):
    epoch = "Epoch {n} loss {v}\nEpoch {n} val error {v}5"
    runs = read(NOHUP + each(epoch) + NOHUP + epoch.format(n=1, v=0.4) + "\n")
    assert [len(run.series["val error"]) for run in runs] == [len(COUNTS), 1]
