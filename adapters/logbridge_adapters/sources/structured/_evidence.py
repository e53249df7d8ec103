"""Tell a home-made training log from a data set, a table of results or a configuration."""

from logbridge.errors import InputError
from logbridge.options import Options
from logbridge_adapters.sources.structured import _words as words
from logbridge_adapters.sources.structured._cells import count
from logbridge_adapters.sources.structured._layout import Known, Layout, Sample, find_step

_SECONDS_SINCE_1970 = range(10**9, 2 * 10**9)


def is_training_log(sample: Sample, options: Options) -> bool:
    if not sample.records:
        return False
    if options.step_key and sample.find(options.step_key):
        return True
    if not any(words.counter_rank(n) is not None or words.is_result(n) for n in sample.columns):
        return False
    try:
        # Whoever names a column that is not there should hear so, from the decoder.
        layout = find_step(sample, Options(run_key=sample.find(options.run_key or "")), Known())
    except InputError:
        return False
    roles = layout.roles()
    others = [name for name in sample.columns if name not in roles and name != layout.cycle]
    metrics = [name for name in others if sample.is_numeric(name)]
    if layout.long:
        metrics += dict.fromkeys(map(str, sample.columns[layout.long[0]]))
    if not metrics:
        return False
    if layout.step in (None, words.INDEX):
        return _is_bare_history(sample, layout, metrics, others)
    return _counts_training(sample, layout, metrics, others)


def _counts_training(sample: Sample, layout: Layout, metrics: list[str], others: list[str]) -> bool:
    step = layout.step or ""
    first = count(sample.columns[step][0]) or 0
    rises, stays, falls = motion = sample.motion(step, layout)
    results = any(map(words.is_result, metrics))
    if first in _SECONDS_SINCE_1970 and not results:
        return False
    if any(map(words.is_of_a_sample, others)) and (stays > rises or not results):
        return False
    if motion.counts:
        if words.is_sure_counter(step) and rises > stays and len(metrics) * 2 >= len(others):
            return True
        return any(map(words.is_of_training, metrics))
    # It has only just begun, or lists the newest row first. A table of final results does neither.
    settings = any(map(words.is_setting, others))
    begun = len(set(map(str, sample.columns[step]))) == 1 and (first <= 1 or not settings)
    alone = begun and (first <= 1 or len(sample.records) == 1 or bool(layout.long))
    return results and (alone or (falls > 0 and rises == 0 and not settings))


def _is_bare_history(sample: Sample, layout: Layout, metrics: list[str], others: list[str]) -> bool:
    """With no counter, only a table of little else than losses and metrics will do."""
    labelled = layout.runs or layout.variants or layout.long
    about_samples = any(words.is_of_a_sample(n) or words.is_named(n, "id|idx") for n in others)
    return (
        (
            any(map(words.is_objective, metrics))
            and 2 * sum(map(words.is_of_training, metrics)) >= len(others)
            and max(len(sample.columns[name]) for name in metrics if name in sample.columns) > 1
            and not (labelled or about_samples or any(map(words.is_setting, others)))
            and all(
                name in metrics or words.is_named(name, r".*(?:time|date).*") for name in others
            )
        )
        if not layout.long
        else False
    )
