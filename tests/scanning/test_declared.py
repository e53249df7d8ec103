"""Line formats as data."""

import pytest

from logbridge.errors import UsageError
from logbridge.events import Clock, Row
from logbridge.scanning.declared import DeclaredDecoder, check, declare
from logbridge.sources import Line
from logbridge_adapters.sources.console.declarations import DECLARATIONS


def rows(text, **table):
    decoder = DeclaredDecoder(declare({"name": "mine", **table}))
    events = (event for line in text.splitlines() for event in decoder.read(Line(line, 1, "\n")))
    return [event for event in events if isinstance(event, Row)]


@pytest.mark.parametrize("declaration", DECLARATIONS, ids=lambda declaration: declaration.name)
def test_built_in_formats_read_their_samples(declaration):
    assert any(sample.get("values") for sample in declaration.samples)
    check(declaration)


@pytest.mark.parametrize(
    ("pattern", "line", "values"),
    [
        ("iter {step}: loss {loss}", "INFO iter    7:  loss 1e-3 and more", {"loss": 0.001}),
        ("{step} {val acc}% {} t={t}ms", "7 50% (any text) t=3ms", {"val acc": 50, "t": 3}),
        ("[{step}] {a}, {b}", "[7] tensor(1., device='cuda:0'), 2s", {"a": 1, "b": 2}),
        ("{{'n': {step}, 'x': {x}}}", "{'n': 7, 'x': -2}", {"x": -2}),
        ("step {step} | {pairs}", "step 7 | my loss 2 | lr=3", {"my loss": 2, "lr": 3}),
        (r"it=(?P<step>\d+) l=(?P<loss>\S+)", "it=7 l=0.5", {"loss": 0.5}),
        ("epoch {epoch} loss {loss}", "epoch 7 loss 2", {"loss": 2}),
    ],
)
def test_a_pattern_reads_its_line(pattern, line, values):
    assert rows(line, lines=[pattern]) == [Row(7, values)]


def test_an_anchored_template_allows_only_a_logging_header_before_it():
    text = "best at step 1: loss 3\nINFO - step 2: loss 2\nstep 3: loss 1"
    assert [row.step for row in rows(text, lines=["^step {step}: {pairs}"])] == [2, 3]


def test_batches_within_epochs_give_one_step_and_validation_stands_at_the_latest():
    found = rows(
        "E1 [5/10] 3\nE2 [5/10] 2\nval 4",
        lines=["E{epoch} [{batch}/{batches}] {loss}"],
        validation=["val {loss}"],
    )
    assert [(row.step, row.validation) for row in found] == [(5, False), (15, False), (15, True)]


def test_a_pattern_can_name_the_clock_and_the_elapsed_time():
    [row] = rows(
        "step 1 loss 2 after 1m 5s at 2024-03-05 00:00:09",
        lines=["step {step} loss {loss} after {elapsed} at {timestamp}"],
    )
    assert (row.elapsed, row.time) == (65, Clock(2024, 3, 5, 9))


def test_nothing_is_compiled_for_a_line_that_cannot_match():
    def engine(pattern):
        raise AssertionError(pattern)

    declaration = declare({"name": "mine", "lines": ["iteration {step} {loss}"]}, engine)
    assert declaration.lines[0].read("something else") is None


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"line": []}, "unknown key 'line'"),
        ({"lines": "a {step}"}, "list of strings"),
        ({"lines": []}, "at least one pattern"),
        ({"lines": ["(?P<step>"]}, "not valid"),
        ({"lines": ["batch {batch} loss {loss}"]}, "no counter"),
        ({"lines": ["step {step}"]}, "no values"),
        ({"samples": [{"line": "1 2", "values": {"loss": 3}}]}, "gives {'loss': 2.0} at step 1"),
        ({"samples": [{"line": "1 2", "step": 2, "values": {"loss": 2}}]}, "at step 2"),
        ({"samples": [{"line": "none", "values": {"loss": 2}}]}, "gives no values"),
    ],
)
def test_a_faulty_declaration_is_refused_with_its_cause(table, message):
    with pytest.raises(UsageError, match=message):
        check(declare({"name": "mine", "lines": ["{step} {loss}"], **table}))
