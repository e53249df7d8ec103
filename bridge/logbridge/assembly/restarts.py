"""Points that repeat, and steps that go back.

By default every point is kept, as if it had been logged live. Trackers cannot delete points, so
no other rule gives the same result in one import as in several.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise, starmap
from operator import eq
from typing import TypeAlias

from logbridge.assembly.draft import Column
from logbridge.assembly.notes import Notes, listed
from logbridge.events import Note
from logbridge.options import OnRestart
from logbridge.run import rises

Columns: TypeAlias = Mapping[str, Column]

EVERY_POINT_KEPT = "every point was kept"

_CHANCE_LEAPS = 5
_TREATMENT = {
    "keep": f"{EVERY_POINT_KEPT}, and --on-restart offers other ways",
    "last": "only the last branch was kept",
    "split": "each attempt became a run",
    "continue": "later steps were numbered onward",
}


def unruly(columns: Columns) -> list[str]:
    """The series whose steps do not simply rise. Only they need the rules below."""
    distinct = {id(column.steps): column.steps for column in columns.values()}
    rising = {key: rises(steps) for key, steps in distinct.items()}
    return [name for name, column in columns.items() if not rising[id(column.steps)]]


def without_repeats(columns: Columns, notes: Notes) -> Columns:
    """A point that equals the one before it, in step and value, counts once."""
    result, names = dict(columns), unruly(columns)
    for name in names:
        _, steps, values = column = columns[name]
        kept = [
            at
            for at in range(len(steps))
            if at == 0 or steps[at] != steps[at - 1] or not _same(values[at], values[at - 1])
        ]
        if repeats := len(steps) - len(kept):
            notes.add(Note("a point that repeats the one before it counts once", count=repeats))
            result[name] = column.take(kept)
    if crowded := [name for name in names if any(starmap(eq, pairwise(result[name].steps)))]:
        notes.add(Note(f"a step has different values in {listed(crowded, 3)}"))
    return result


def branches(columns: Columns, policy: OnRestart, notes: Notes) -> tuple[list[Columns], bool]:
    """The run or runs that the policy makes of the columns, and whether steps went back."""
    names = unruly(columns)
    falls = sorted(
        (rows[at], rows[at - 1], steps[at - 1], steps[at], name)
        for name in names
        for rows, steps, _ in [columns[name]]
        for at in range(1, len(steps))
        if steps[at] < steps[at - 1]
    )
    restarts: list[int] = []
    for row, previous_row, *_ in falls:
        if not restarts or previous_row >= restarts[-1]:  # else an earlier restart explains it
            restarts.append(row)
    if restarts:
        _, _, high, low, _ = falls[0]
        fallen = listed(dict.fromkeys(name for *_, name in falls), 3)
        text = f"steps go back from {high} to {low} in {fallen}; {_TREATMENT[policy]}"
        notes.add(Note(text, count=len(restarts)))
        if any(_is_interleaved(columns[name].steps) for name in names):
            text = "steps keep jumping back and forth, as when several jobs write to one log"
            notes.add(Note(text, warning=True))
    if policy == "last":
        survivors = {name: _last_branch(columns[name]) for name in names}
        if dropped := sum(len(columns[n].steps) - len(survivors[n].steps) for n in names):
            notes.add(Note("a point was dropped for a later one at its step", count=dropped))
        return [{**columns, **survivors}], bool(dropped)
    if not restarts or policy == "keep":
        return [columns], bool(restarts)
    attempts = _attempts(columns, restarts)
    return (attempts if policy == "split" else [_numbered_onward(attempts)]), True


def _is_interleaved(steps: Sequence[int]) -> bool:
    """A restart works its way up again; another job's line is followed by a leap."""
    moves = zip(accumulate(steps, max), steps, steps[1:], strict=False)
    leaps = sum(0 < 3 * (step - high) < step - before for high, before, step in moves)
    return leaps > _CHANCE_LEAPS


def _same(a: float, b: float) -> bool:
    return a == b or (a != a and b != b)


def _last_branch(column: Column) -> Column:
    kept: list[int] = []
    for at, step in enumerate(column.steps):
        while kept and column.steps[kept[-1]] >= step:
            kept.pop()
        kept.append(at)
    return column.take(kept)


def _attempts(columns: Columns, restarts: Sequence[int]) -> list[Columns]:
    """`restarts` are the rows at which the later attempts begin."""
    attempts: list[dict[str, Column]] = [{} for _ in range(len(restarts) + 1)]
    for name, column in columns.items():
        start = 0
        while start < len(column.rows):
            number = bisect_right(restarts, column.rows[start])
            is_last = number == len(restarts)
            end = len(column.rows) if is_last else bisect_left(column.rows, restarts[number])
            attempts[number][name] = column.take(range(start, end))
            start = end
    return list(attempts)


def _numbered_onward(attempts: Sequence[Columns]) -> Columns:
    """Series that count the same thing get the same offset, so that they stay aligned."""
    joined: dict[str, Column] = {}
    next_step: dict[bool, int] = {}
    for attempt in attempts:
        lagging = _lagging(attempt)
        for lags in (False, True):
            group = {name: c for name, c in attempt.items() if (name in lagging) == lags}
            if not group:
                continue
            first = min(column.steps[0] for column in group.values())
            offset = max(0, next_step.get(lags, first) - first)
            densest = max((column.steps for column in group.values()), key=len)
            interval = max(1, densest[-1] - densest[-2]) if len(densest) > 1 else 1
            next_step[lags] = max(c.steps[-1] for c in group.values()) + offset + interval
            for name, (rows, steps, values) in group.items():
                column = joined.setdefault(name, Column(array("q"), array("q"), array("d")))
                column.rows.extend(rows)
                column.steps.extend(step + offset for step in steps)
                column.values.extend(values)
    return joined


def _lagging(attempt: Columns) -> set[str]:
    """Series on a slower scale, such as validation by epoch among training by iteration."""
    firsts = sorted((c.rows[0], c.steps[0], name) for name, c in attempt.items())
    rows, steps, _ = max(attempt.values(), key=lambda column: len(column.rows))
    reached = [steps[0], *accumulate(steps, max)]
    return {
        name for row, step, name in firsts if (n := bisect_left(rows, row)) and step < reached[n]
    }
