"""Tell a home-made training log from a data set, a table of results or a configuration."""

from itertools import pairwise

from logbridge.options import Options
from logbridge_adapters.sources.structured._tables import words
from logbridge_adapters.sources.structured._tables.cells import count
from logbridge_adapters.sources.structured._tables.counters import SECONDS_SINCE_1970
from logbridge_adapters.sources.structured._tables.layout import Known, Layout, find_step
from logbridge_adapters.sources.structured._tables.sample import Sample


def is_training_log(sample: Sample, options: Options) -> bool:
    if sample.find(options.step_key or ""):
        return True
    if not any(words.counter_rank(name) or words.is_objective(name) for name in sample.columns):
        return False
    # Whoever names a column that is not there should hear so, from the decoder.
    layout = find_step(sample, Options(run_key=sample.find(options.run_key or "")), Known())
    taken = {*layout.roles(), layout.cycle}
    others = [name for name in sample.columns if name not in taken]
    metrics = list(filter(sample.is_numeric, others))
    if not words.counter_rank(layout.step or ""):
        return _is_bare_history(sample, layout, metrics, others)
    if layout.long:
        metrics += set(map(str, sample.columns[layout.long[0]]))
    return bool(metrics) and _counts_training(sample, layout, metrics, others)


def _counts_training(sample: Sample, layout: Layout, metrics: list[str], others: list[str]) -> bool:
    step = layout.step or ""
    first = count(sample.columns[step][0]) or 0
    moves = layout.counters(sample).motion(step)
    results = any(map(words.is_result, metrics))
    if first in SECONDS_SINCE_1970 and not results:
        return False
    is_repeated = moves.stays > moves.rises or words.is_of_a_sample(layout.part or "")
    if any(map(words.is_of_a_sample, others)) and (is_repeated or not results):
        return False
    if moves.counts:
        steady = moves.rises > moves.stays and 2 * len(metrics) >= len(others)
        plain = steady and (bool(layout.long) or not layout.runs)
        return (plain and words.is_sure_counter(step)) or any(map(words.is_of_training, metrics))
    # It has only just begun, or lists the newest row first. A table of final results does neither.
    is_grid = any(map(words.is_setting, others))
    if results and moves.rises and not is_grid and _only_begins_again(sample, step):
        return True
    one_step = len(set(map(str, sample.columns[step]))) == 1
    one_row = len(sample.records) == 1 or bool(layout.long or layout.split)
    begun = one_step and (first <= 1 or (one_row and not is_grid))
    return results and (begun or (moves.falls > 0 and not moves.rises and not is_grid))


def _only_begins_again(sample: Sample, step: str) -> bool:
    """Short attempts, appended to one file."""
    counts = [count(cell) or 0 for cell in sample.columns[step]]
    return words.is_sure_counter(step) and all(b in (a + 1, counts[0]) for a, b in pairwise(counts))


def _is_bare_history(sample: Sample, layout: Layout, metrics: list[str], others: list[str]) -> bool:
    """With no counter, only a table of little else than losses and metrics will do."""
    is_counted = words.is_perhaps_a_counter(layout.step or "")
    texts = set(others).difference(metrics, sample.named(r".*(?:time|date).*"))
    return (
        any(words.is_objective(name) and len(sample.columns[name]) > 1 for name in metrics)
        and (is_counted or 2 * sum(map(words.is_of_training, metrics)) >= len(others))
        and not (texts or layout.labels() or sample.named("id|idx"))
        and not any(words.is_setting(name) or words.is_of_a_sample(name) for name in others)
    )
