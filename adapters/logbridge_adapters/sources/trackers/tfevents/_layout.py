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
_CLOCK = r"\d{10}\.\d+"
_MAX_TAG_DEPTH = 4
_SAMPLED_ROWS = 30


class Place(NamedTuple):
    folder: Location | None
    rename: Callable[[str], str] = str
    """It depends on the file's own place alone, so one file reads as it does with its folder."""
    validation: bool = False


def place_of(file: Location) -> Place:
    if not _is_event_file(file):
        return Place(None)  # TensorBoard itself would not count it as part of the folder
    folder = file.parent
    if place := _split(folder) or _hparams(folder):
        return place
    if tags := _opening_tags(file):
        return _line_of_a_chart(folder, tags) or Place(folder)
    # The writer that logs a sweep leaves an empty file of its own, which is no run.
    trials = _hparams_folders(folder)
    return Place(trials[0] if len(trials) > 1 and not _has_points(folder) else folder)


def _split(folder: Location) -> Place | None:
    """Keras writes `train/` and `validation/`, and an Estimator `eval/` inside its own folder."""
    run = folder.parent
    if folder.name in _TRAINING:
        return None if (folder / "args.yaml").is_file() else Place(run)  # Ultralytics' first run
    if folder.name not in _HELD_OUT:
        return None
    beside_training = any(_has_events(run / name) for name in _TRAINING)
    if not (beside_training or folder.name == "validation" or _has_events(run)):
        return None
    return Place(run, _prefixer(_HELD_OUT[folder.name], _SAYS_HELD_OUT), validation=True)


def _hparams(folder: Location) -> Place | None:
    """PyTorch's `add_hparams` makes a folder named by the clock. Several of them are a sweep."""
    run = folder.parent
    if not re.fullmatch(_CLOCK, folder.name) or not _has_events(run):
        return None
    if len(_hparams_folders(run)) > 1:
        return None
    # Its final scores stand at step 0, which under their own names would bend the curves.
    return Place(run, _prefixer("hparam", "hparam"))


def _hparams_folders(run: Location) -> list[Location]:
    return [entry for entry in run.iterdir() if re.fullmatch(_CLOCK, entry.name)]


def _line_of_a_chart(folder: Location, tags: set[str]) -> Place | None:
    """`add_scalars("loss", {"val": x})` logs `loss` in the folder `loss_val` or `loss/val`."""
    if len(tags) != 1:
        return None
    (chart,) = tags
    run, path = folder.parent, folder.name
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
        rows = (event for event in read_events(Log(file)) if isinstance(event, Row))
        return {tag for row in islice(rows, _SAMPLED_ROWS) for tag in row.values}
    except (InputError, OSError):
        return set()


def _is_event_file(file: Location) -> bool:
    return "tfevents" in file.name


def _has_points(folder: Location) -> bool:
    return any(_opening_tags(file) for file in folder.iterdir() if _is_event_file(file))


def _has_events(folder: Location) -> bool:
    try:
        return folder.is_dir() and any(_is_event_file(e) and e.is_file() for e in folder.iterdir())
    except OSError:
        return False
