"""A log that is cut at any byte is read as far as it goes, and continued when it has grown."""

import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path

import logbridge
from fixture_logs import CASES
from logbridge.progress import Progress
from logbridge.sync.conflicts import REPLACE_OFFER
from logbridge.sync.destination import Destination
from logbridge.sync.reconcile import reconcile
from logbridge.testing import MemorySink
from properties.samples import EXAMPLES, IN_UTC, over, read, seeded


def copied(case):
    return Path((shutil.copytree if case.is_dir() else shutil.copy)(case, case.name))


def cuts(copy, random):
    """The runs while one of the files stops short. A clear error is as good as no run."""
    files = sorted(path for path in [copy, *copy.rglob("*")] if path.is_file())
    places = [(file, size) for file in files for size in range(file.stat().st_size)]
    for file, size in sorted(random.sample(places, min(EXAMPLES, len(places)))):
        data = file.read_bytes()
        file.write_bytes(data[:size])
        with suppress(logbridge.InputError):
            yield f"{file} cut at {size}", read(copy)
        file.write_bytes(data)


def send(runs, sink):
    return [reconcile(run, Destination("memory", sink, IN_UTC, Progress())) for run in runs]


def held(sink):
    return Counter(
        (name, step, repr(value))
        for entry in sink.entries.values()
        for name, points in entry.points.items()
        for step, value, _ in points
    )


def fault_after(early, whole, clean, *, is_folder):
    """What is wrong once the cut log and then the whole one were imported."""
    sink = MemorySink()
    send(early, sink)
    stored, wanted = held(sink), held(clean)
    provisional = sum(sum(run._identity.loose.values()) for run in early)
    values = {value for *_, value in wanted}
    if sum(times for (*_, value), times in stored.items() if value not in values) > provisional:
        return "a wrong value"
    if is_folder and not {run.format for run in early} <= {run.format for run in whole}:
        return None  # too little was left of one file to tell that another is its twin
    failures = [result.message for result in send(whole, sink) if result.action == "failed"]
    if len(sink.entries) != len(clean.entries):
        return "a second run"
    if not all(REPLACE_OFFER in message for message in failures):
        return "a failure"
    if failures:
        # Only later text, or another file, may correct steps that had to be worked out.
        may_refuse = is_folder or not all(run._identity.steps_printed for run in early)
        return None if may_refuse else "a needless refusal"
    if wanted - held(sink):
        return "lost points"
    if (stored - wanted).total() > provisional or held(sink) - wanted - stored:
        return "wrong points"
    return None


@over(CASES)
def test_a_cut_log_and_then_the_whole_one_give_one_run(case):
    copy, clean = copied(case), MemorySink()
    whole = read(copy)
    send(whole, clean)
    faults = {
        place: fault
        for place, early in cuts(copy, seeded(case))
        if (fault := fault_after(early, whole, clean, is_folder=case.is_dir()))
    }
    assert faults == {}
