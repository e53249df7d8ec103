"""Name each curve's values, so that two different things never share a series."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from logbridge.scanning import vocabulary
from logbridge.scanning.labels import Labels, Value
from logbridge.scanning.numbers import compiled
from logbridge_adapters.sources.console.generic._curves import Curve

_PART = rf"(?i)\b(?:{'|'.join(vocabulary.PARTS)}) ?\d+"
_VEHICLE = "train"
"""A class in VOC, COCO and Cityscapes."""
_MANY_CLASSES = 10
_MAX_AGREEING = 200
"""Two models can both begin at an accuracy of 0. Lines that agree for this long are one result."""


def name_values(curves: Sequence[Curve]) -> dict[Curve, dict[Labels, list[str]]]:
    """The first line to use a name keeps it, so that names stay the same as a log grows.

    Only a bar gives way, to the line that sums up its epoch.
    """
    names = _Names(curves)
    return {
        curve: {
            layout: names.of(curve, layout.values) for layout in curve.track.layouts_of(curve.lines)
        }
        for curve in sorted(curves, key=lambda curve: curve.is_bar and not curve.fine)
    }


class _Names:
    def __init__(self, curves: Sequence[Curve]) -> None:
        self._users: defaultdict[str, list[tuple[Curve, str]]] = defaultdict(list)
        """The curves that feed each series, and their units."""
        self._given: dict[tuple[Curve, str, str, str, int], str] = {}
        self._subjects = dict(_subjects(curves))
        self._training = {
            one.name for curve in curves if not curve.track.validates for one in curve.track.values
        }

    def of(self, curve: Curve, values: Sequence[Value]) -> list[str]:
        names: dict[str, None] = {}
        seen: Counter[str] = Counter()
        for one in values:
            seen[one.name] += 1
            key = (curve, one.name, one.group, one.unit, seen[one.name])
            if key not in self._given or self._given[key] in names:
                free = (n for n in self._candidates(curve, one, seen[one.name]) if n not in names)
                self._given[key] = next(name for name in free if self._claim(name, curve, one))
            names[self._given[key]] = None
        return list(names)

    def _candidates(self, curve: Curve, one: Value, nth: int) -> Iterator[str]:
        group, name, kind = self._group(curve, one), one.name, curve.track.kind
        if not (curve.turn and self._users[group + name]):
            yield group + name
            users = self._users[group + name]
            if one.unit and any(unit != one.unit for _, unit in users):
                yield f"{group}{name} ({one.unit})"
            if curve.is_bar:
                group += "bar/"
                yield group + name
            elif not curve.fine and any(_is_of_a_batch(other, curve) for other, _ in users):
                yield f"{group}epoch/{name}"
            if nth > 1 and one.heading not in ("", name, group[:-1]) and len(one.heading) < 40:
                yield f"{group}{one.heading}/{name}"
            if one.leaning in ("val", "test") and not (group or vocabulary.phase(name)):
                yield f"{one.leaning}/{name}"
            owns_first = any(other is curve for other, _ in self._users[kind.first_value])
            for qualifier in (kind.lead, kind.first_value if owns_first else ""):
                if nth == 1 and qualifier not in ("", name) and len(qualifier) < 40:
                    yield f"{group}{qualifier}/{name}"
        yield from (f"{group}{name} {number}" for number in count(max(curve.turn + 1, nth, 2)))

    def _group(self, curve: Curve, one: Value) -> str:
        """What the rest of the line says of a value, such as `val/` or `class 3/`."""
        kind = curve.track.kind
        shares_name = curve.track.validates and one.name in self._training
        phase = one.group or kind.section or ("val" if shares_name else "")
        groups = [phase] if phase in ("val", "test") and not vocabulary.phase(one.name) else []
        parts = compiled(_PART).findall(kind.lead)[:1] or [self._subjects.get(curve, "")]
        return "".join(f"{part}/" for part in groups + parts if not one.name.startswith(part))

    def _claim(self, name: str, curve: Curve, one: Value) -> bool:
        users = self._users[name]
        if any(unit != one.unit or _clash(other, curve, one.name) for other, unit in users[:8]):
            return False
        users.append((curve, one.unit))
        return True


def _subjects(curves: Sequence[Curve]) -> Iterator[tuple[Curve, str]]:
    """Of the lines that one `print` writes for each class, none gets to speak for them all."""
    alike: defaultdict[tuple[str, ...], list[tuple[Curve, str]]] = defaultdict(list)
    vehicles: dict[tuple[str, ...], Curve] = {}
    for curve in curves:
        first, *others = (one.name for one in curve.track.layouts[0].values)
        subject, _, name = first.rpartition(" ")
        if not (subject and others):
            # In `shop_1: 500 samples, loss 0.5` it seems to be a counter's label.
            numbered = (c.label for c in curve.counts if compiled(r"\w+_\d+").fullmatch(c.label))
            subject, name = next(numbered, curve.track.kind.lead), first
        if subject == _VEHICLE:
            vehicles[name, *others] = curve
        subject = " ".join(word for word in subject.split() if not vocabulary.phase(word))
        if 0 < len(subject) < 40 and not (curve.turn or vocabulary.is_remark(subject)):
            alike[name, *others].append((curve, subject))
    for names, lines in alike.items():
        (one, _), *rest = lines
        if len({subject for _, subject in lines}) > 2 and _clash(one, rest[0][0], names[-1]):
            yield from lines
            if names in vehicles and len(lines) > _MANY_CLASSES:
                yield vehicles[names], _VEHICLE


def _is_of_a_batch(curve: Curve, summary: Curve) -> bool:
    """Where it prints only `Batch 0` of each epoch, it is no finer than the epoch's summary."""
    has_step, sums_steps = (any(c.role == "step" for c in one.counts) for one in (curve, summary))
    return curve.fine or (has_step and not sums_steps)


def _clash(earlier: Curve, later: Curve, name: str) -> bool:
    """Whether two curves say different things side by side, from where the later one begins."""
    if earlier is later:
        return False
    if earlier.is_bar != later.is_bar or (earlier.fine != later.fine and not later.track.validates):
        return True
    if earlier.fine and later.fine and _counts_aside(earlier, later):
        return True
    for index in range(min(_MAX_AGREEING, len(later))):
        after = bisect_right(earlier.places, later.places[index])
        around = range(max(after - 1, 0), min(after + 1, len(earlier)))
        beside = [at for at in around if earlier.steps[at] == later.steps[index]]
        if beside and all(_value(earlier, at, name) != _value(later, index, name) for at in beside):
            return True
        if index and not beside:
            break
    return False


def _counts_aside(earlier: Curve, later: Curve) -> bool:
    """The later one counts from the beginning, while the earlier one goes on."""
    after = bisect_right(earlier.places, later.places[0])
    return 1 < after < len(earlier) and (
        later.steps[0] <= earlier.steps[0] < earlier.steps[after - 1] < earlier.steps[after]
    )


def _value(curve: Curve, index: int, name: str) -> float | None:
    found, numbers = curve.track.line(curve.lines[index])
    return next((n for one, n in zip(found.values, numbers, strict=True) if one.name == name), None)
