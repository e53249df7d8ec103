"""Recognise the folder of a sweep whose runs do not say that they belong to one."""

import re
from contextlib import suppress

from logbridge.errors import InputError
from logbridge.locations import Location

# What Hydra and KerasTuner leave beside their runs.
_MARKS = ("multirun.yaml", "oracle.json")
_TRIAL = re.compile(r"(?i)trial[-_]?\d[\da-f]*")
_SAYS_NOTHING = re.compile(r"(?i)[\d_-]+|trials|runs|outputs?|logs")
_MAX_DEPTH = 4


def sweep_of(location: Location) -> str | None:
    """The name of the sweep in which a log or run folder lies."""
    for _ in range(_MAX_DEPTH):
        if (folder := location.parent) == location:
            break
        with suppress(InputError):  # the user may have no right to look above the run
            is_trial = _TRIAL.fullmatch(location.name)
            if is_trial or any((folder / mark).is_file() for mark in _MARKS):
                return _name(folder)
        location = folder
    return None


def _name(folder: Location) -> str:
    """`multirun/2024-03-01/12-00-00` needs all three names to be told from other sweeps."""
    names = [folder.name]
    while _SAYS_NOTHING.fullmatch(names[0]) and len(names) < 3 and folder.parent != folder:
        folder = folder.parent
        names.insert(0, folder.name)
    return "-".join(filter(None, names)) or "sweep"
