"""Training that diverged or got stuck has points too."""

from math import isnan

import pytest

import logbridge
from home_made.prints import LOSS, curves, thrice


def nan_steps(run):
    return [step for step, value in curves(run)["loss"].items() if isnan(value)]


@pytest.mark.parametrize(
    "line", ["step {n} loss: nan", "Round number: {n}\nloss: nan", "loss: nan", "[{n}/9] lossnan"]
)
def test_a_loss_that_is_nan_from_the_first_step(read, line):
    [run] = read("".join(line.format(n=n) + "\n" for n in range(1, 7)))
    assert nan_steps(run) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("line", ["=== Epoch {n}, loss: {loss} ===", "loss: {loss}"])
def test_a_loss_that_turns_to_nan(read, line):
    losses = enumerate(["0.9", "0.8", *["nan"] * 7], 1)
    [run] = read("".join(line.format(n=n, loss=loss) + "\n" for n, loss in losses))
    assert nan_steps(run) == [3, 4, 5, 6, 7, 8, 9]


def test_nan_in_a_bars_label(read):
    state = "\rloss: {}: {}0%|##  | {}/10 [00:01<00:02, 3.5it/s]"
    losses = enumerate(["0.9", "0.8", "nan", "nan"], 1)
    [run] = read("".join(state.format(loss, n, n) for n, loss in losses) + "\n")
    assert nan_steps(run) == [3, 4]


def test_an_accuracy_that_never_moves(read):
    assert curves(read(thrice("Epoch {n} acc: 0.5"))[0]) == {"acc": dict.fromkeys(LOSS, 0.5)}


@pytest.mark.parametrize("line", ["Eval Acc 0.5", "top1ACC:0.5"])
def test_one_that_never_moves_below_a_loss_that_does(read, line):
    [run] = read(thrice("Epoch {n} loss {loss}\n" + line))
    assert curves(run) == {"loss": LOSS, line[:-4]: dict.fromkeys(LOSS, 0.5)}


@pytest.mark.parametrize("message", ["Loss is nan", "NaN loss detected", "target accuracy 0.95"])
def test_a_message_that_keeps_coming_is_no_series(read, message):
    assert curves(read(thrice("step {n} loss: {loss}\n" + message))[0]) == {"loss": LOSS}


def test_a_servers_constant_tally_is_no_training(read):
    with pytest.raises(logbridge.InputError):
        read(thrice("cleanup cycle {n}: cache hits: 0"))
