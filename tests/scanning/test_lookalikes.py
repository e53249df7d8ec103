"""A home-made log that resembles another format, or shares a file with one, keeps its curve."""

import json

import pytest

import logbridge

LOSSES = {n: round(2.5 / (1 + n / 7), 4) for n in range(1, 21)}
KERAS = "".join(
    f"Epoch {n}/3\n50/50 [==========] - 2s 40ms/step - loss: 3.{n}042\n" for n in (1, 2, 3)
)


def each(template):
    return "".join(
        template.format(n=n, loss=loss, other=loss + 5, part=(n - 1) // 5 + 1) + "\n"
        for n, loss in LOSSES.items()
    )


def curve(run, name="loss"):
    return dict(zip(run.series[name].steps, run.series[name].values, strict=True))


def warnings(run):
    return [note.text for note in run.notes if note.warning]


PRINTS = each("Epoch {n} loss {loss}")
BAR = " {{n}}: 100%|####| 50/50 [00:02<00:00, 20.10it/s, loss={{{}}}]"


@pytest.mark.parametrize(
    "text",
    [
        PRINTS + json.dumps({"loss": [0.5, 0.6, 0.4], "acc": [0.8, 0.9, 0.7]}, indent=2),
        json.dumps({"stages": [{"epoch": n, "lr": 1 / n} for n in (1, 5)]}, indent=2)
        + f"\n{PRINTS}",
        each("Round {n} loss {loss}") + "round,val_acc\n5,0.5\n10,0.6\n15,0.7\n20,0.8\n",
        PRINTS + "{'eval_loss': 0.5, 'eval_runtime': 2.1}\n",
        PRINTS + "Generating\n" + "".join(f"{n}\n" for n in range(10)) + "done\n",
        "GPU available: True\n"
        + each(f"Train Epoch{BAR.format('loss')}\nVal Epoch{BAR.format('other')}"),
        each("Epoch [{n}] F1-score:{other} loss:{loss}"),
        each("stage{part}: epoch {n} loss {loss}"),
        each("2024-03-1{part}: epoch {n} loss {loss}"),
        each("net{part}: epoch {n} loss {loss}").replace("net1", "vgg16"),
    ],
    ids=["json", "config", "table", "dict", "count", "gpu", "hyphen", "stages", "dates", "models"],
)
def test_it_is_read_as_home_made(read, text):
    [run] = read(text)
    assert (run.format, curve(run)) == ("generic-console", LOSSES)


def test_iterations_within_epochs_are_not_nanogpts(read):
    line = "[Epoch {}] iter {}: loss 0.{}, time 12.5ms\n"
    [run] = read("".join(line.format(n // 3, n % 3, 9 - n) for n in range(9)))
    assert list(curve(run)) == list(range(9))


@pytest.mark.parametrize(
    ("one", "two"),
    [("resnet18", "vgg16"), ("gpt2-small", "gpt2-medium"), ("unet1", "resnet18_mix")],
)
def test_two_models_are_no_hosts(read, one, two):
    [run] = read(each(f"{one}: epoch {{n}} loss {{loss}}\n{two}: epoch {{n}} loss {{other}}"))
    assert curve(run) == LOSSES
    assert curve(run, f"{two}/loss") == {n: loss + 5 for n, loss in LOSSES.items()}


@pytest.mark.parametrize("host", ["llama-worker-", "gpt-node", "planet"])
def test_hosts_that_are_named_for_a_model(read, host):
    [run] = read(each(f"{host}0: epoch {{n}} loss {{loss}}\n{host}1: epoch {{n}} loss {{other}}"))
    assert list(run.series) == ["loss"]
    assert curve(run) == LOSSES


def test_meters_that_are_spelled_otherwise(read):
    [run] = read(each("Epoch: [0] [{n}/100] eta: 0:01:02 lr: 0.001 loss={loss}"))
    assert curve(run) == LOSSES


def test_dicts_that_open_with_their_epoch_are_no_copies(read):
    [run] = read(each("{{'step': {n}, 'epoch': {part}, 'loss': {loss}, 'learning_rate': 0.01}}"))
    assert curve(run) == LOSSES


def test_ranks_that_follow_one_another_all_count(read):
    [run] = read(each("[rank{part}]: step {n} loss {loss}"))
    assert curve(run) == LOSSES


@pytest.mark.parametrize(
    "stage",
    [
        "step {n} loss {loss}",
        "{n} [D loss: {loss}] [G loss: {other}]",
        "Epoch [{part}/4], Step [{n}/500], Loss: {loss}",
        "[{n}]\tvalidation_0-logloss:{loss}",
        "[{n}]\tvalid_0's auc: {loss}",
        "train Loss: {loss}",
    ],
)
@pytest.mark.parametrize("order", ["{stage}{fit}", "{fit}{stage}"])
def test_another_training_beside_a_frameworks_is_warned_of(read, stage, order):
    [run] = read(order.format(stage=each(stage), fit=KERAS))
    assert run.format == "keras-console"
    assert "were not read" in warnings(run)[0]


@pytest.mark.parametrize(
    "closing",
    ["test sample {n} loss {loss}", "Image {n}: its loss: {loss}", "Fold {n} train loss {loss}"],
)
def test_closing_results_are_no_training(read, closing):
    [run] = read(KERAS + each(closing))
    assert not warnings(run)


@pytest.mark.parametrize(
    "bars",
    [
        "50/50 [==========] - 2s - loss: {loss}\n10/10 [==========] - 1s - val_loss: {other}",
        "50/50 [==========] - 2s - loss: {loss}, val_loss: {other}",
        "50/50 [==========] - 2s - loss: {loss} | val_loss: {other}",
    ],
)
def test_a_scripts_own_keras_bars(read, bars):
    [run] = read(each("Epoch {n}/20\n" + bars))
    assert curve(run) == LOSSES
    assert curve(run, "val_loss") == {n: loss + 5 for n, loss in LOSSES.items()}


def test_a_print_that_fits_other_series_by_chance_is_warned_of(read):
    fit = ""
    for n in range(12):
        values = ", ".join(
            f"{name}_loss 0.{21 + n if n == at else 9}" for at, name in enumerate("abcdefghijkl")
        )
        fit += f"iter {n}: loss 3.5, time 12.5ms, {values}\nreward: 0.{21 + n}\n"
    [run] = read(fit)
    assert "`reward`" in warnings(run)[0]


def test_a_cluster_jobs_log_is_no_training(read):
    header = "2021-08-28 15:22:00 INFO  DAGScheduler:57 - "
    text = each(
        f"{header}Submitting ResultStage {{n}} (MapPartitionsRDD[{{n}}] at map at Job.scala:69)\n"
        f"{header}ResultStage {{n}} (collect at Job.scala:69) finished in {{loss}} s"
    )
    with pytest.raises(logbridge.InputError, match="no training metrics"):
        read(f"{text}{header}iterator closed\n")


def test_a_loss_that_is_printed_onto_each_state_of_lightnings_bar_gets_a_warning(read):
    def state(epoch, batch):
        shown = ", loss=7.5, v_num=0" if epoch or batch else ""
        bar = f"Epoch {epoch}: {20 * batch}%|##| {batch}/5 [00:04<00:00, 1.0it/s{shown}]"
        return f"{bar}train_loss {LOSSES[5 * epoch + batch + 1]}\n"

    [run] = read("".join(state(epoch, batch) for epoch in range(3) for batch in range(5)))
    assert run.format == "lightning-console"
    assert ["train_loss" in text for text in warnings(run)] == [True]
