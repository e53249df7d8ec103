"""What a stored run lacks of a plan, and what it has beyond it."""

from __future__ import annotations

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from logbridge.assembly.agreement import agree, is_a_timing, keep_one_pace, pair_series
from logbridge.run import Series, rises
from logbridge.sinks import Limits
from logbridge.sync.alignment import on_stored_steps
from logbridge.sync.plan import Plan
from logbridge.sync.record import Record

Key = TypeVar("Key")

ANY_STEP = "*"
_MAX_LISTED_STEPS = 30


class NamedPoint(NamedTuple):
    name: str
    step: int
    value: float


@dataclass
class Difference:
    planned: dict[str, Series] = field(default_factory=dict)
    """The plan's series, under the names that the tracker already has for them."""
    missing: dict[str, Sequence[int]] = field(default_factory=dict)
    """Positions in the planned series."""
    extra: list[NamedPoint] = field(default_factory=list)
    """Stored points of planned series that the plan does not have."""
    is_moved: bool = False
    """Some planned series stand at the stored run's steps, which are not the log's."""

    def missing_points(self) -> Iterable[NamedPoint]:
        for name, positions in self.missing.items():
            series = self.planned[name]
            yield from (NamedPoint(name, series.steps[at], series.values[at]) for at in positions)

    def overlook_missing(self, steps: Mapping[int, int]) -> None:
        """Forget missing points at these steps, as many as each step allows."""
        left = Counter(steps)
        for name, positions in list(self.missing.items()):
            kept = [at for at in positions if not _spend(left, self.planned[name].steps[at])]
            self.missing[name] = kept
            if not kept:
                del self.missing[name]

    def unexplained(self, *allowances: Mapping[str, int]) -> list[NamedPoint]:
        """The extra points beyond what the allowances, by step, account for."""
        left: Counter[str] = sum(map(Counter, allowances), Counter())
        return [p for p in self.extra if not _is_allowed(left, p.step)]

    def spare(self, stored: Mapping[str, Series], *allowances: Mapping[str, int]) -> Counter[int]:
        """By step: the extra points, and those allowed for in series that the plan now lacks."""
        left: Counter[str] = sum(map(Counter, allowances), Counter())
        left.subtract(str(point.step) for point in self.extra)
        gone = (one.steps for name, one in stored.items() if left and name not in self.planned)
        kept = (step for steps in gone for step in steps if _is_allowed(left, step))
        return Counter(point.step for point in self.extra) + Counter(kept)

    def first(self, extra: Sequence[NamedPoint]) -> str:
        """The earliest difference in words. `extra` or `missing` must hold one."""
        point = min(extra or self.missing_points(), key=lambda point: point.step)
        place = f"{point.name} at step {point.step}"
        if not extra:
            return f"{place} is {point.value!r} in the log, and is not in the tracker"
        own = next((p for p in self.missing_points() if p[:2] == point[:2]), None)
        in_log = f"{own.value!r} in the log" if own else "is not in the log"
        return f"{place} is {point.value!r} in the tracker, and {in_log}"


def compare(plan: Plan, record: Record, stored: Mapping[str, Series]) -> Difference:
    """A run that was stored from a twin file keeps that file's names, steps and rounding."""
    mixed = plan.is_mixed_with(record)
    planned: Mapping[str, Series] = plan.series
    has_a_twin = mixed and plan.shares_a_launch_with(record)
    if has_a_twin and plan.has_the_options_of(record):
        is_known = record.format != plan.run.format and plan.is_among_the_files_of(record)
        whole = {**plan.run._asked.left_out, **planned}
        moved = on_stored_steps(whole, stored, is_known=is_known) or planned
        planned = {name: moved[name] for name in planned}
    names = pair_series(planned, stored, by_step=True) if mixed else {}
    difference = Difference({names.get(name, name): one for name, one in planned.items()})
    difference.is_moved = any(one.steps != plan.series[name].steps for name, one in planned.items())
    timings_differ = has_a_twin and keep_one_pace(planned, stored)
    for name, ours in difference.planned.items():
        missing: Sequence[int] = range(len(ours))
        if theirs := stored.get(name):
            matches = _any_values if timings_differ and is_a_timing(name) else agree
            missing, extra = _compare_series(ours, theirs, plan.limits, matches if mixed else None)
            difference.extra += [NamedPoint(name, theirs.steps[i], theirs.values[i]) for i in extra]
        if missing:
            difference.missing[name] = missing
    return difference


def by_step(counts: Mapping[int, int]) -> dict[str, int]:
    """An allowance that is small enough to store."""
    if len(counts) > _MAX_LISTED_STEPS:
        return {ANY_STEP: sum(counts.values())}
    return {str(step): count for step, count in sorted(counts.items())}


def as_stored(values: array[float], limits: Limits) -> array[float]:
    """The values as the tracker gives them back."""
    if limits.float32:
        values = array("d", array("f", values))
    if limits.infinity < math.inf and not math.isfinite(sum(values)):
        largest = limits.infinity
        values = array("d", (math.copysign(largest, v) if math.isinf(v) else v for v in values))
    return values


def comparable(value: float) -> float | None:
    """NaN equals nothing, not even itself."""
    return value if value == value else None


def _compare_series(
    ours: Series, theirs: Series, limits: Limits, matches: Callable[[float, float], bool] | None
) -> tuple[Sequence[int], Sequence[int]]:
    """The missing points and the extra ones. Without `matches`, values must be equal."""
    values, held = as_stored(ours.values, limits), as_stored(theirs.values, limits)
    shared = min(len(ours), len(theirs))
    order: Sequence[int] = range(len(ours))
    if len(theirs) < len(ours) and not rises(ours.steps):
        # Launches with one seed repeat each other. Only its time shows which one is stored.
        moments = {round(time, 3) for time in theirs.times}
        order = sorted(order, key=lambda at: round(ours.times[at], 3) not in moments)
    begins_alike = ours.steps[:shared] == theirs.steps[:shared] and order[shared - 1] == shared - 1
    if begins_alike and _alike(values[:shared], held[:shared]):
        return range(shared, len(ours)), range(shared, len(theirs))

    unclaimed: defaultdict[object, list[int]] = defaultdict(list)
    for at in reversed(range(len(theirs))):
        step = theirs.steps[at]
        unclaimed[step if matches else (step, comparable(held[at]))].append(at)
    missing = []
    for at in order:
        step, value = ours.steps[at], values[at]
        candidates = unclaimed.get(step if matches else (step, comparable(value)), [])
        fitting = (i for i in candidates[:-9:-1] if not matches or matches(value, held[i]))
        found = next(fitting, None)
        if found is None:
            missing.append(at)
        elif found == candidates[-1]:
            candidates.pop()
        else:
            candidates.remove(found)
    return sorted(missing), sorted(at for positions in unclaimed.values() for at in positions)


def _any_values(ours: float, theirs: float) -> bool:
    return True


def _alike(a: array[float], b: array[float]) -> bool:
    """By their bytes too, or one NaN would send a long series the slow way."""
    return a.tobytes() == b.tobytes() or a == b


def _is_allowed(left: Counter[str], step: int) -> bool:
    return _spend(left, str(step)) or _spend(left, ANY_STEP)


def _spend(left: Counter[Key], key: Key) -> bool:
    if left[key] <= 0:
        return False
    left[key] -= 1
    return True
