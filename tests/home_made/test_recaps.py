"""Results that a script says again, as the best so far or as its history."""

import pytest

from home_made.prints import ACC, LOSS, curves, thrice

LINE = "Epoch {n} loss: {loss} acc: {acc}"
BLOCK = "Epoch: {n}\n  loss: {loss}\n  acc: {acc}"


@pytest.mark.parametrize(
    "recap",
    [
        "Training History:\n" + thrice(LINE),
        "Training Summary\nEpoch   loss   acc\n" + thrice("{n}   {loss}   {acc}"),
        "HISTORY\nEpoch 1: train_acc=55.5\nEpoch 2: train_acc=61.2\nEpoch 3: train_acc=70.5\n",
        "Top 2 epochs by accuracy:\n 1. Epoch 3: acc = 70.5\n 2. Epoch 2: acc = 61.25\n",
        "=====\n🏆 BEST MODEL\n=====\nEpoch: 2\n  loss: 0.7\n",
    ],
)
@pytest.mark.parametrize("epoch", [LINE, BLOCK])
def test_a_closing_recap_is_left_out_with_a_note(read, epoch, recap):
    [run] = read(thrice(epoch) + recap)
    assert curves(run) == {"loss": LOSS, "acc": ACC}
    assert any("recap" in note.text for note in run.notes)


@pytest.mark.parametrize(
    "remark",
    [
        "*Best Performance*\nEpoch 1 loss: 0.9 acc: 55.5",
        "NEW BEST MODEL!\n   Current acc: {acc}",
        "Best Result:\n\tRecall@20:\t0.{n}5\tEpoch:\t{n},\t1",
        "Novo melhor modelo salvo! Acurácia: {acc}",
        "Possible overfitting: train acc 9{n}.5 vs val acc {acc}",
    ],
)
def test_each_epochs_remark_is_left_out(read, remark):
    assert curves(read(thrice(f"{LINE}\n{remark}"))[0]) == {"loss": LOSS, "acc": ACC}


def test_an_epochs_own_summary_is_news(read):
    [run] = read(thrice("Epoch {n} loss: {loss}\nSummary:\n  mean loss: {loss}\n  acc: {acc}"))
    assert curves(run) == {"loss": LOSS, "mean loss": LOSS, "acc": ACC}


def test_a_line_that_only_sometimes_follows_a_verdict_stays_whole(read):
    text = thrice("Epoch {n}\nacc: {acc}\nNew best!\nEpoch {n} ended, score/acc: {acc}")
    [run] = read(text.replace("61.25\nNew best!", "61.25"))
    assert curves(run) == {"acc": ACC, "score/acc": ACC}


def test_a_launch_with_the_same_seed_is_no_recap(read):
    launch = f"nohup: ignoring input\n{thrice(LINE)}Best model saved\n"
    assert [curves(run) for run in read(launch * 2)] == [{"loss": LOSS, "acc": ACC}] * 2


def test_a_batch_with_an_earlier_ones_loss_is_news_even_below_a_verdict(read):
    batches = "Epoch {n} step 1/2 loss: {loss}\nNew best model\nEpoch {n} step 2/2 loss: {loss}"
    assert list(curves(read(thrice(batches))[0])["loss"]) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("remark", ["*** Best score! ***", "Best so far!", "Best result:"])
def test_an_indented_log_goes_on_below_a_remark(read, remark):
    [run] = read("Training\n" + thrice(f"  {LINE}\n{remark}"))
    assert curves(run) == {"loss": LOSS, "acc": ACC}


def test_a_line_that_adds_a_value_to_those_that_it_quotes_is_news(read):
    [run] = read(thrice("Epoch {n} loss: {loss}\nNew best!\nEpoch {n} mse: {loss} mcc: {acc}"))
    assert curves(run)["mcc"] == ACC


@pytest.mark.parametrize("opening", ["Model summary", "Saving best model to best.pt"])
def test_a_launchs_own_opening_heads_no_recap(read, opening):
    assert len(read(f"nohup: ignoring input\n{opening}\n{thrice(LINE)}" * 2)) == 2


def test_a_closing_table_with_more_than_the_prints_is_the_log(read):
    [run] = read(thrice("Epoch {n} loss: {loss}") + "epoch,loss,acc\n" + thrice("{n},{loss},{acc}"))
    assert {name: list(one.steps) for name, one in run.series.items()} == {
        "loss": [1, 2, 3],
        "acc": [1, 2, 3],
    }


def test_another_result_with_the_same_value_is_news(read):
    [run] = read(thrice("Epoch {n} val acc: {acc}\nBest model updated\nval micro F1: {acc}"))
    assert curves(run) == {"val acc": ACC, "val micro F1": ACC}
