"""A script's own prints among the lines of Keras and Lightning."""

import pytest

KERAS = "Epoch {n}/4\n{before}8/8 - 1s - loss: 0.{n}25 - 1s/epoch\n{after}"
LIGHTNING = (
    "\rEpoch {n}: 100%|##| 8/8 [00:01<00:00, 8.0it/s, loss=0.{n}25, v_num=0]{before}\n{after}"
)
LOSS = [(n, float(f"0.{n}25")) for n in (1, 2, 3, 4)]
F1 = [(1, 0), (2, 0.61), (3, 0.72), (4, 0.83)]


def epochs(template, before="", after=""):
    text = template.replace("{before}", before).replace("{after}", after)
    return "".join(text.format(n=n, f1=f1) for n, f1 in F1)


def points(run):
    return {name: list(zip(s.steps, s.values, strict=True)) for name, s in run.series.items()}


@pytest.mark.parametrize("template", [KERAS, LIGHTNING])
@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("f1: {f1}, best f1: 0.9{n}\n", "f1"),
        ("valid_data: {{'f1': {f1}}}\n", "val/f1"),
        ("loss: {f1}\n", "printed/loss"),
    ],
)
def test_a_result_of_each_epoch_stands_at_that_epoch(read, template, place, line, name):
    [run] = read(epochs(template, **{place: line}))
    assert points(run) == {"loss": LOSS, name: F1}
    assert not any(note.warning for note in run.notes)


@pytest.mark.parametrize(
    "line", ["mean loss: 0.{n}2502\n", "f1 improved from 0.5 to {f1}\n", "took 1.{n} seconds\n"]
)
def test_quotes_and_remarks_give_no_series(read, line):
    [run] = read(epochs(KERAS, after=line))
    assert points(run) == {"loss": LOSS}


def test_a_line_that_comes_twice_an_epoch_is_only_warned_of(read):
    [run] = read(epochs(KERAS, after="f1: {f1}\nf1: 0.0{n}\n"))
    assert points(run) == {"loss": LOSS}
    assert any(note.warning and "`f1`" in note.text for note in run.notes)


def test_a_closing_test_does_not_double_the_last_point(read):
    [run] = read(epochs(KERAS, after="f1: {f1}\n") + "f1: 0.5\n")
    assert points(run)["f1"] == F1
    assert any("closing test" in note.text for note in run.notes)


@pytest.mark.parametrize("template", [KERAS, LIGHTNING])
def test_a_last_print_with_no_line_end_is_read(read, template):
    [run] = read(epochs(template, after="f1: {f1}\n").rstrip())
    assert points(run) == {"loss": LOSS, "f1": F1}


@pytest.mark.parametrize("template", [KERAS, LIGHTNING])
def test_a_last_print_that_was_cut_loses_only_its_last_number(read, template):
    [run] = read(epochs(template, after="f1: {f1}, auc: 0.9{n}7\n")[: -len("47\n")])
    assert (points(run)["f1"], list(run.series["auc"].values)) == (F1, [0.917, 0.927, 0.937])
    assert any("cut short" in note.text for note in run.notes)


def test_each_launch_has_only_its_own_results(read):
    launch = "nohup: ignoring input\n" + epochs(KERAS, after="f1: {f1}\n")
    died = launch[: launch.index("Epoch 3/4")].replace("0.61", "0.55")
    short, whole = sorted(read(died + launch), key=lambda run: run.points)
    assert (points(short), points(whole)["f1"]) == ({"loss": LOSS[:2]}, F1)
    assert any(note.warning for note in [*short.notes, *whole.notes])


def test_a_callback_that_prints_onto_the_bar_of_keras(read):
    bar = "\r8/8 [====] - ETA: 0s - loss: 0.{n}25{before}\n8/8 [====] - 1s - loss: 0.{n}25\n"
    [run] = read(epochs("Epoch {n}/4\n" + bar, before=" - val_f1: {f1}"))
    assert points(run) == {"loss": LOSS, "val_f1": F1}


@pytest.mark.parametrize(("opening", "is_read"), [("", False), ("Sanity Checking\n", True)])
def test_a_line_that_also_precedes_training_may_open_its_epoch(read, opening, is_read):
    [run] = read(f"{opening}f1: 0.05\n" + epochs(LIGHTNING, after="f1: {f1}\n"))
    assert points(run).get("f1") == (F1 if is_read else None)
    assert any(note.warning for note in run.notes) != is_read


def test_the_results_of_folds_are_no_curve(read):
    fits = (
        "".join(KERAS.format(n=n, before="", after="") for n in range(1, end)) + f"f1: 0.{end}1\n"
        for end in (2, 3, 4, 5)
    )
    [run] = read("".join(fits))
    assert list(run.series) == ["loss"]


def test_a_result_out_of_turn_is_no_point(read):
    lines = (
        KERAS.format(n=n, before="", after=f"f1: 0.{n}7\n" * (n % 2 or n > 5)) for n in range(1, 7)
    )
    [run] = read("".join(lines))
    assert list(run.series["f1"].steps) == [1, 3, 5]


def test_a_prints_clock_does_not_date_the_bars(read):
    [run] = read(epochs(KERAS, after="2024-03-01 10:0{n}:00 INFO f1: {f1}\n"))
    assert (points(run)["f1"], run.time_kind) == (F1, "derived")


def test_a_print_that_is_glued_to_a_callbacks_own_bar(read):
    [run] = read(epochs(KERAS, after="\r100%|##| 9/9 [00:03<00:00, 3.6it/s]f1: {f1}\n"))
    assert points(run) == {"loss": LOSS, "f1": F1}


@pytest.mark.parametrize("layout", ["{own}{theirs}", "{theirs}{own}"])
@pytest.mark.parametrize("template", [KERAS, "iter {n}0: loss 0.{n}25, time 1ms\n"])
def test_a_training_of_the_scripts_own_is_not_dropped_in_silence(read, layout, template):
    own = "".join(f"Epoch {n} mse: 1.{n}75\n" for n in range(1, 9))
    [run] = read(layout.format(own=own, theirs=epochs(template)))
    assert "mse" not in run.series
    assert [note for note in run.notes if note.warning and "mse" in note.text]


def test_a_recap_of_the_history_is_no_other_training(read):
    fit = "".join(f"Epoch {n}/30\n8/8 - 1s - loss: {1 / n:.4f}\n" for n in range(1, 31))
    [run] = read(fit + "".join(f"Epoch {n}: loss = {1 / n:.4f}\n" for n in range(1, 31)))
    assert (list(run.series), list(run.notes)) == (["loss"], [])


@pytest.mark.parametrize(
    ("name", "read_too"), [("val/f1", {"checkpoint/val/f1": F1}), ("loss", {})]
)
def test_what_lightnings_checkpoints_monitor_is_read_unless_the_bar_has_it(read, name, read_too):
    saved = (
        f"Epoch {{n}}, global step {{n}}8: '{name}' reached {{f1}} (best {{f1}}), saving model\n"
    )
    [run] = read("GPU available: False, used: False\n" + epochs(LIGHTNING, after=saved))
    assert points(run) == {"loss": LOSS, **read_too}
