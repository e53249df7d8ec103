"""Writers that spread one run over several folders, and what its series are then called."""

import re
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from logbridge.errors import InputError
from logbridge.events import Row
from logbridge.sources import Location, Log
from logbridge_adapters.sources.trackers.tfevents._summaries import read_events

_TRAINING = ("train", "training")
_HELD_OUT = {"validation": "val", "valid": "val", "val": "val", "eval": "eval", "test": "test"}
_SAYS_HELD_OUT = r"(?:val|valid|validation|eval|evaluation|test)(?![a-z])"
_MAX_TAG_DEPTH = 4
_SAMPLED_EVENTS = 30


class Place(NamedTuple):
    folder: Location | None
    rename: Callable[[str], str] = str
    """It depends on the file's own place alone, so one file reads as it does with its folder."""
    validation: bool = False


def place_of(file: Location) -> Place:
    if not _is_event_file(file):
        return Place(None)  # TensorBoard itself would not count it as part of the folder
    folder = file.parent
    return _split(folder) or _hparams(folder) or _line_of_a_chart(file) or Place(folder)


def _split(folder: Location) -> Place | None:
    """Keras writes `train/` and `validation/`, and an Estimator `eval/` inside its own folder."""
    run = folder.parent
    if folder.name in _TRAINING:
        return Place(run)
    if folder.name not in _HELD_OUT:
        return None
    beside_training = any(_has_events(run / name) for name in _TRAINING)
    if not (beside_training or folder.name == "validation" or _has_events(run)):
        return None
    return Place(run, _prefixer(_HELD_OUT[folder.name], _SAYS_HELD_OUT), validation=True)


def _hparams(folder: Location) -> Place | None:
    """PyTorch's `add_hparams` makes a folder named by the clock. Several of them are a sweep."""
    named_by_clock = re.compile(r"\d{10}\.\d+").fullmatch
    run = folder.parent
    if not named_by_clock(folder.name) or not _has_events(run):
        return None
    if sum(1 for entry in run.iterdir() if named_by_clock(entry.name)) > 1:
        return None
    # Its final scores stand at step 0, which under their own names would bend the curves.
    return Place(run, _prefixer("hparam", "hparam"))


def _line_of_a_chart(file: Location) -> Place | None:
    """`add_scalars("loss", {"val": x})` logs `loss` in the folder `loss_val` or `loss/val`."""
    if len(tags := _opening_tags(file)) != 1:
        return None
    chart = tags.pop()
    run, path = file.parent.parent, file.parent.name
    for _ in range(_MAX_TAG_DEPTH):
        if path.startswith((f"{chart.replace('/', '_')}_", f"{chart}/")) and _has_events(run):
            return Place(run, _suffixer(path[len(chart) + 1 :]))
        run, path = run.parent, f"{run.name}/{path}"
    return None


def _prefixer(group: str, said_already: str) -> Callable[[str], str]:
    return lambda tag: tag if re.match(said_already, tag, re.IGNORECASE) else f"{group}/{tag}"


def _suffixer(line: str) -> Callable[[str], str]:
    return lambda tag: f"{tag}/{line}"


def _opening_tags(file: Location) -> set[str]:
    try:
        events = islice(read_events(Log(file)), _SAMPLED_EVENTS)
        return {tag for event in events if isinstance(event, Row) for tag in event.values}
    except (InputError, OSError):
        return set()


def _is_event_file(file: Location) -> bool:
    return "tfevents" in file.name


def _has_events(folder: Location) -> bool:
    try:
        return folder.is_dir() and any(_is_event_file(e) and e.is_file() for e in folder.iterdir())
    except OSError:
        return False
