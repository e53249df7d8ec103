"""A stored run is not doubled when its log comes to be read in another way."""

import gzip
from pathlib import Path

import pytest

import logbridge
from logbridge import registry
from logbridge_adapters.sources.console.generic import _tracks
from places import TensorBoardPlace

LOSSES = [0.9134, 0.7421, 0.6218, 0.5533, 0.4871, 0.4419, 0.4102, 0.3877]


def send(lines, path="exp/train.log", **options):
    Path(path).parent.mkdir(exist_ok=True)
    text = "".join(f"{line}\n" for line in lines).encode()
    Path(path).write_bytes(gzip.compress(text) if path.endswith(".gz") else text)
    target, options = logbridge.Target("tensorboard"), logbridge.Options(**options)
    return logbridge.import_runs(path, to=target, options=options).results


def lengths(name="loss"):
    return sorted(len(run.series[name]) for run in TensorBoardPlace("runs").runs())


def epochs(count=8, offset=0):
    return [f"Epoch {n} loss: {loss + offset:.4f}" for n, loss in enumerate(LOSSES[:count], 1)]


@pytest.mark.parametrize("order", [1, -1], ids=["grown", "earlier copy"])
@pytest.mark.parametrize(
    "dated",
    [
        "2021-03-14 10:25:31,123 INFO saved checkpoint",
        "wandb: Find logs at: ./wandb/run-20210314_100009-1a2b3c4d/logs",
    ],
)
def test_a_later_line_overrules_the_date_of_a_path(order, dated):
    lines = ["Saving results to runs/2021-03-14_10-00-05", *epochs(), dated]
    lines += ["Epoch 9 loss: 0.3615"] * ("INFO" in dated)
    for copy in (lines[:5], lines)[::order]:
        send(copy)
    assert lengths() == [len(lines) - 2]


def test_a_rerun_that_writes_to_the_same_dated_path_is_a_run_of_its_own():
    for day in (14, 20):
        dated = f"2021-03-{day} 10:25:31,123 INFO saved checkpoint"
        send(["Saving results to runs/2021-03-14_10-00-05", *epochs()[:4], dated, *epochs()[4:]])
    assert lengths() == [8, 8]


def test_an_evaluation_that_has_moved_stops_the_import():
    def trained(step):
        return f"d2.utils.events INFO:  eta: 0:01:00  iter: {step}  total_loss: 2.{step}"

    evaluated = [f"INFO: copypaste: {row}" for row in ("Task: bbox", "AP,AP50", "31.5,50.5")]
    lines = [trained(19), *evaluated, trained(39), trained(59)]
    send(lines)
    [result] = send(["  EVAL_PERIOD: 30", *lines])
    assert "--replace" in result.message
    assert lengths("total_loss") == [3]


@pytest.mark.parametrize("offset", [0, 1], ids=["one seed", "two seeds"])
def test_launches_that_were_stored_as_one_run(offset):
    send([*epochs(), *epochs(5, offset)])
    announced = [*epochs(), "nohup: ignoring input", *epochs(5, offset)]
    assert [result.action for result in send(announced)] == ["unchanged", "failed"]
    assert lengths() == [13]
    send(announced, replace=True)
    assert lengths() == [5, 8]


def test_a_relaunch_in_a_file_that_was_overwritten_is_no_part_of_the_old_run():
    send(epochs())
    results = send([*epochs(3), "nohup: ignoring input", *epochs(5)])
    assert [result.action for result in results] == ["unchanged", "created"]


def test_new_launches_are_no_part_of_an_old_run_that_has_their_values():
    send([*epochs(8, 2), *epochs(5, 1)])
    results = send([*epochs(3), "nohup: ignoring input", *epochs(5, 1)])
    assert [result.action for result in results] == ["created", "created"]


def test_lightnings_first_checkpoint_keeps_its_clock(read):
    epoch = (
        "Epoch {0}: 100%|##| 4/4 [00:04<00:00, 1.0it/s, v_num=0, loss=1.{0}]\n"
        "[2021-03-14 1{0}:30:00,123][INFO] - Epoch {0}, global step 4: "
        "'acc' reached 0.{0}5 (best 0.{0}5), saving model\n"
    )
    [run] = read("".join(map(epoch.format, range(3))))
    times = run.series["checkpoint/acc"].times
    assert [round(time - times[0]) for time in times] == [0, 3600, 7200]


@pytest.mark.parametrize("count", [1, 3])
def test_lightning_is_known_by_its_first_bar_whatever_its_checkpoints_monitor(count):
    bar = "Epoch {}: 100%|##| 4/4 [00:04<00:00, 1.0it/s, v_num=0, loss={}]"
    saved = "Epoch {0}, global step 4: 'val_acc' reached 0.{0}5 (best 0.{0}5), saving model"
    pairs = [(bar.format(n, LOSSES[n]), saved.format(n)) for n in range(count)]
    pairs.append(("`Trainer.fit` stopped: `max_epochs=3` reached.", ""))
    send(pair[0] for pair in pairs)
    send((line for pair in pairs for line in pair), "moved/train.log")
    assert lengths("checkpoint/val_acc") == [count]


VALIDATED = [f"val_loss: {loss}" for loss in LOSSES]
"""Alone they are numbered as a curve. Among later lines, they are one step's batches."""
REWARDED = [line for n in range(1, 5) for line in (f"iter {n} reward: {n}.5", *VALIDATED)]


@pytest.mark.parametrize("path", ["exp/train.log", "exp/train.log.gz"])
def test_a_run_that_later_text_reads_differently_is_replaced_and_not_doubled(path):
    send(VALIDATED, path)
    [result] = send([*VALIDATED, *REWARDED], path)
    assert result.action == "failed"
    assert "reads the same lines differently" in result.message
    assert "--replace" in result.message
    assert lengths("val_loss") == [8]
    [result] = logbridge.verify(path, to=logbridge.Target("tensorboard")).results
    assert result.action == "differs"
    [result] = send([*VALIDATED, *REWARDED], path, replace=True)
    assert result.action == "replaced"
    assert lengths("reward") == [4]


def test_a_run_that_another_release_read_differently_is_not_doubled(monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(_tracks, "value", lambda printed: 100 * float(printed))
        send(epochs())
    assert [result.action for result in send(epochs())] == ["failed"]
    assert lengths() == [8]


def test_a_rerun_that_begins_like_a_grown_run_is_a_run_of_its_own():
    send(epochs(3))
    send(epochs())
    [result] = send([*epochs(3), *epochs(8, 1)[3:], "Epoch 9 loss: 1.25"])
    assert result.action == "created"
    assert lengths() == [8, 9]


@pytest.mark.parametrize("options", [{"id": "other"}, {"pattern": ["iter {step} reward: {r}"]}])
def test_a_reading_that_the_user_asks_for_can_be_another_run(options):
    send(VALIDATED)
    [result] = send([*VALIDATED, *REWARDED], **options)
    assert result.action == "created"


KERAS = [
    line
    for n, loss in enumerate(LOSSES, 1)
    for line in (f"Epoch {n}/8", f"50/50 [==========] - 2s 40ms/step - loss: {loss + 3:.4f}")
]


def test_another_programs_lines_that_change_the_format_are_another_run():
    send(epochs(4))
    assert [result.action for result in send([*epochs(4), *KERAS])] == ["created"]
    assert lengths() == [4, 8]


def test_a_run_that_a_new_decoder_reads_under_other_names_is_not_doubled(monkeypatch):
    lines = [f"iter {n}: loss {loss}, time 12.5ms" for n, loss in enumerate(LOSSES)]
    with monkeypatch.context() as earlier_release:
        inferred = registry.sources()["generic-console"]
        earlier_release.setattr(registry, "sources", lambda: {inferred.name: inferred})
        assert [one.format for one in send(lines, rename={"loss": "x", "time": "y"})] == [
            inferred.name
        ]
    assert [result.action for result in send(lines)] == ["failed"]
    assert lengths("x") == [8]
