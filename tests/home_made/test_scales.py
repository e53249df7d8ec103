"""Every line of a loop stands on one scale, whichever of them print the step."""

import pytest

from home_made.prints import bar, curves


def loop(body, epochs=range(3), batches=(20, 40, 60, 80, 100), before="", after=""):
    """Each value is its own global step plus a half, so a right curve is easy to tell."""

    def said(template, epoch, batch):
        step = 100 * epoch + batch
        return template.format(e=epoch, n=epoch + 1, i=batch, step=step, value=step + 0.5)

    return "".join(
        said(before, e, 0) + "".join(said(body(e, i), e, i) for i in batches) + said(after, e, 100)
        for e in epochs
    )


def steps_of(run, name):
    curve = curves(run)[name]
    assert all(value == step + 0.5 for step, value in curve.items())
    return list(curve)


@pytest.mark.parametrize("counter", ["Epoch {e} step {i}/100", "Epoch {e} step {i}"])
@pytest.mark.parametrize("first", ["{c} | loss: {{value}}\n", "{c}\n  loss: {{value}}\n"])
def test_a_line_that_begins_in_a_later_epoch(read, counter, first):
    first, later = first.format(c=counter), f"{counter} | adv loss: {{value}}\n"
    [run] = read(loop(lambda e, i: first + later * (e == 2)))
    assert steps_of(run, "adv loss") == [220, 240, 260, 280, 300]
    assert len(steps_of(run, "loss")) == 15


def test_a_line_that_takes_over_from_another(read):
    [run] = read(
        loop(lambda e, i: f"Epoch {e} step {i}/100 | {'full ' * (e == 2)}loss: {{value}}\n")
    )
    assert steps_of(run, "full loss") == [220, 240, 260, 280, 300]


def test_a_rarer_line_does_not_guess_an_epochs_length_of_its_own(read):
    line = "Epoch {e} step {i} | %sloss: {value}\n"
    [run] = read(loop(lambda e, i: line % "" + line % "adv " * (i % 40 == 0)))
    assert steps_of(run, "adv loss") == [40, 80, 140, 180, 240, 280]


def test_two_loops_in_each_epoch_keep_their_own_lengths(read):
    second = "Epoch {e} step 1/2 | D loss: 0.{e}1\nEpoch {e} step 2/2 | D loss: 0.{e}2\n"
    [run] = read(loop(lambda e, i: "Epoch {e} step {i}/100 | G loss: {value}\n", after=second))
    assert (len(steps_of(run, "G loss")), list(curves(run)["D loss"])) == (15, [1, 2, 3, 4, 5, 6])


VALIDATIONS = [
    "{c} | val loss: {{value}}\n",
    "Evaluating at {c}\nval loss: {{value}}\n",
    "***** Running evaluation *****\n  {c}\n***** Results *****\n  val loss = {{value}}\n",
]


@pytest.mark.parametrize("validation", VALIDATIONS)
@pytest.mark.parametrize("counter", ["Epoch {e}, step {step}", "Epoch {e}, step {i}/100"])
def test_a_log_of_nothing_but_validation_several_times_an_epoch(read, validation, counter):
    [run] = read(loop(lambda e, i: validation.format(c=counter), batches=(40, 80)))
    assert steps_of(run, "val loss") == [40, 80, 140, 180, 240, 280]


@pytest.mark.parametrize("validation", VALIDATIONS)
@pytest.mark.parametrize("launches", [1, 2])
def test_validation_by_steps_where_training_is_reported_by_epochs(read, validation, launches):
    said = validation.format(c="step {step}")
    launch = loop(lambda e, i: said, batches=(50, 100), after="Epoch {n} | train loss: {value}\n")
    runs = read(f"Namespace(lr=0.1)\n{launch}" * launches)
    assert [steps_of(run, "train loss") for run in runs] == [[100, 200, 300]] * launches
    assert steps_of(runs[-1], "val loss") == [50, 100, 150, 200, 250, 300]


@pytest.mark.parametrize("validation", VALIDATIONS)
@pytest.mark.parametrize(
    ("heading", "counter"), [("", "Epoch {n}, step {i}/100"), ("Epoch {n}\n", "step {i}/100")]
)
def test_validation_stands_at_the_step_that_it_prints_within_its_epoch(
    read, validation, heading, counter
):
    def body(e, i):
        is_due = (100 * e + i) % 75 == 0
        trained = f"{counter} | loss: {{value}}\n" * (i % 20 == 0)
        return trained + validation.format(c=counter) * is_due

    [run] = read(loop(body, range(5), range(5, 101, 5), before=heading))
    assert steps_of(run, "val loss") == [75, 150, 225, 300, 375, 450]
    assert len(steps_of(run, "loss")) == 25


def test_validation_batches_that_count_as_training_does_are_still_no_points(read):
    batches = "".join(f"Epoch {{n}}, step {i}/100 | val loss: 0.{i}\n" for i in (20, 40, 60))
    [run] = read(loop(lambda e, i: "Epoch {n}, step {i}/100 | loss: {value}\n", after=batches))
    assert sorted(run.series) == ["epoch", "loss"]


def test_the_batches_of_the_only_validation_so_far_set_no_scale(read):
    batches = "".join(f"Val batch [{i}/30] loss: 0.{i}\n" for i in (10, 20, 30))
    [run] = read(f"Epoch 1 | loss: 0.9\nEpoch 2 | loss: 0.8\n{batches}Epoch 3 | loss: 0.7\n")
    assert curves(run) == {"loss": {1: 0.9, 2: 0.8, 3: 0.7}}


def test_training_does_not_sum_up_validations_batches(read):
    batches = "Val batch [1/2] loss: 0.1{e}\nVal batch [2/2] loss: 0.2{e}\n"
    [run] = read(loop(lambda e, i: "", after=f"Epoch {{n}} | train loss: {{value}}\n{batches}"))
    assert any(note.warning and "within validation" in note.text for note in run.notes)


def test_a_resumed_log_whose_epochs_are_named_as_they_end(read):
    line, footer = "step {i}/100 | loss: {value}\n", "Epoch {n} done in 1{e}.5s\n"
    [run] = read(loop(lambda e, i: line, range(3, 6), after=footer))
    assert steps_of(run, "loss")[0] == 320


def test_two_headed_results_an_epoch_while_the_next_has_only_begun(read):
    text = loop(
        lambda e, i: "step {i}/100\n loss: {value}\n", batches=(50, 100), before="Epoch {n}\n"
    )
    [run] = read(f"{text}Epoch 4\n")
    assert steps_of(run, "loss") == [50, 100, 150, 200, 250, 300]


@pytest.mark.parametrize(
    "header", ["I20240923 18:03:33 {pid} dinov2 helpers.py:102]", "2024-09-23 18:03:33 {pid} |"]
)
def test_each_launchs_process_id_is_no_epoch(read, header):
    line = header + " Training  [{i}/1000]  loss: {i}.5\n"
    [run] = read("".join(line.format(pid=pid, i=i) for pid in (1934, 2154) for i in (0, 10, 20)))
    assert list(run.series["loss"].steps) == [0, 10, 20] * 2


@pytest.mark.parametrize("closing", ["Epoch {n} mean loss: {value}\n", "Epoch {n} finished\n"])
def test_a_log_that_begins_within_an_epoch_that_is_both_announced_and_closed(read, closing):
    line = "step {i}/100 | loss: {value}\n"
    text = loop(lambda e, i: line, range(4, 8), before="Epoch {n}/9\n", after=closing)
    [run] = read("".join(text.splitlines(keepends=True)[3:-3]))
    assert steps_of(run, "loss") == list(range(460, 761, 20))


@pytest.mark.parametrize("counter", ["step {i}/100", "step {i}"])
def test_a_test_that_prints_the_global_step_among_lines_that_count_within_epochs(read, counter):
    text = loop(lambda e, i: f"Epoch {{n}} {counter} | loss: {{value}}\n")
    assert steps_of(read(f"{text}Test at step 300: accuracy 300.5\n")[0], "test/accuracy") == [300]


def test_the_batches_of_each_folds_test_are_no_points(read):
    batches = "".join(f"Test step {i} loss: 0.{i}\n" for i in (1, 2, 3))
    fold = loop(lambda e, i: "step {step} | loss: {value}\n") + batches
    assert list(read(fold * 3)[0].series) == ["loss"]


def test_a_heading_for_each_validation_batch_sets_no_scale(read):
    batches = "".join(f"Validation step {i}/40\nval loss: 0.{{n}}{i}\n" for i in (10, 20, 30, 40))
    [run] = read(loop(lambda e, i: "", after=f"Epoch {{n}} train loss: 0.{{n}}\n{batches}"))
    assert curves(run) == {"train loss": {1: 0.1, 2: 0.2, 3: 0.3}}


@pytest.mark.parametrize("counter", ["Validation at global step {}: loss", "Step {} | val loss"])
def test_a_validation_with_the_global_step_between_two_training_lines(read, counter):
    def body(epoch, batch):
        step = 100 * epoch + batch + 10
        validation = f"{counter.format(step)} {step}.5\n" * (batch == 40)
        return "Epoch {n} step {i}/100 | loss: {value}\n" + validation

    [run] = read(loop(body))
    [name] = (name for name in run.series if name.startswith("val"))
    assert steps_of(run, name) == [50, 150, 250]


def epoch_bar(done):
    return bar("Epoch: ", done, 3, "") + "\n"


def test_epochs_that_only_a_bar_counts(read):
    text = loop(lambda e, i: "step {i} loss {value}\n", after="val loss {value}\n")
    [run] = read(epoch_bar(0) + epoch_bar(3) + text)
    assert steps_of(run, "loss") == list(range(20, 301, 20))
    assert steps_of(run, "val loss") == [100, 200, 300]


def test_fits_that_each_have_a_bar_of_epochs_keep_their_steps(read):
    text = loop(lambda e, i: "step {i} loss {value}\n", before=epoch_bar(0), after=epoch_bar(3))
    steps = [step for run in read(text) for step in run.series["loss"].steps]
    assert steps == [20, 40, 60, 80, 100] * 3


def test_a_second_attempt_below_a_bar_of_epochs_is_no_second_epoch(read):
    attempt = loop(lambda e, i: "step {i} loss {value}\n", range(1), before=epoch_bar(0))
    runs = read(attempt * 2 + epoch_bar(1))
    assert [step for run in runs for step in run.series["loss"].steps] == [20, 40, 60, 80, 100] * 2


def test_a_step_that_is_no_number_where_the_steps_go_back(read):
    text = loop(lambda e, i: "Epoch {n} step {i}/100 loss: {value}\n")
    [run] = read(f"{text}step nan loss: 0.5\n{text}")
    assert list(run.series["loss"].steps) == list(range(20, 301, 20)) * 2
