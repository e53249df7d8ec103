"""A log's series at the steps that they have in a run that was stored from a twin file."""

from collections.abc import Mapping
from dataclasses import replace

from logbridge.assembly.agreement import (
    MIN_MOMENTS,
    keep_one_pace,
    on_another_scale,
    overlap,
    pair_series,
    same_history,
    shifted,
    without_timings,
)
from logbridge.run import Series

_OFFSETS = (0, 1, -1)  # one writer counts from 0, and another from 1


def on_stored_steps(
    planned: Mapping[str, Series], stored: Mapping[str, Series], *, is_known: bool
) -> Mapping[str, Series] | None:
    """None unless some result shows how the steps correspond.

    A file that the run `is_known` to have may count in any way, as long as it adds nothing.
    """
    for offset in _OFFSETS:
        moved = shifted(planned, offset)
        recounted = {
            name: one
            for name, one in _recounted(moved, stored).items()
            if any(abs(a - b) > 1 for a, b in zip(one.steps, moved[name].steps, strict=True))
        }
        rest = {name: one for name, one in moved.items() if name not in recounted}
        rest = without_timings(rest) if keep_one_pace(planned, stored) else rest
        if _agree_by_step(rest, stored, MIN_MOMENTS if offset else 1):
            return moved | recounted
    recounted = _recounted(planned, stored)
    return recounted if is_known and len(recounted) == len(planned) else None


def _recounted(planned: Mapping[str, Series], stored: Mapping[str, Series]) -> dict[str, Series]:
    """The series that are stored whole, but at other steps."""
    pairs = pair_series(planned, stored, by_step=False).items()
    return {
        name: replace(ours, steps=theirs.steps[: len(ours)])
        for name, ours, theirs in ((name, planned[name], stored[other]) for name, other in pairs)
        if len(ours) <= len(theirs) and on_another_scale(theirs, ours)
    }


def _agree_by_step(ours: Mapping[str, Series], theirs: Mapping[str, Series], least: int) -> bool:
    pairs = same_history(ours, theirs, by_step=True) or {}
    return any(overlap(ours[a], theirs[b], by_step=True)[0] >= least for a, b in pairs.items())
