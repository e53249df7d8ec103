"""Name each curve's values, so that two different things never share a series."""

from collections.abc import Iterator, Sequence
from itertools import count

from logbridge.scanning import vocabulary
from logbridge.scanning.labels import Value
from logbridge.scanning.numbers import compiled
from logbridge_adapters.sources.console.generic._curves import Curve

_PART = rf"(?i)\b(?:{'|'.join(vocabulary.PARTS)}) ?\d+"


class Names:
    """The first line to use a name keeps it, so that names stay the same as a log grows."""

    def __init__(self, curves: Sequence[Curve]) -> None:
        self._users: dict[str, list[tuple[Curve, str]]] = {}
        self._names: dict[tuple[Curve, str, str, str, int], str] = {}
        self._training = {
            one.name for curve in curves if not curve.track.validates for one in curve.track.values
        }

    def of(self, curve: Curve, values: Sequence[Value]) -> list[str]:
        names: list[str] = []
        for index, one in enumerate(values):
            repeat = sum(other.name == one.name for other in values[:index])
            key = (curve, one.name, one.group, one.unit, repeat)
            if key not in self._names:
                fits = (n for n in self._candidates(curve, one) if n not in names)
                self._names[key] = next(n for n in fits if self._claim(n, curve, one))
            names.append(self._names[key])
        return names

    def _candidates(self, curve: Curve, one: Value) -> Iterator[str]:
        kind, name = curve.track.kind, one.name
        if not vocabulary.phase(name):
            group = one.group or kind.section
            if not group and curve.track.validates and name in self._training:
                group = "val"
            name = f"{group}/{name}" if group in ("val", "test") else name
        if part := compiled(_PART).search(kind.lead):
            name = f"{part[0]}/{name}"
        if not curve.turn:
            yield name
            others = [(other, unit) for other, unit in self._users.get(name, [])]
            if one.unit and any(unit != one.unit for _, unit in others):
                yield f"{name} ({one.unit})"
            if not curve.fine and any(other.fine for other, _ in others):
                yield f"epoch/{name}"
            for qualifier in (kind.lead, kind.first_value):
                if qualifier and qualifier != one.name and len(qualifier) < 40:
                    yield f"{qualifier}/{name}"
        yield from (f"{name} {number}" for number in count(max(curve.turn + 1, 2)))

    def _claim(self, name: str, curve: Curve, one: Value) -> bool:
        users = self._users.setdefault(name, [])
        if any(unit != one.unit or _clash(other, curve, one.name) for other, unit in users):
            return False
        users.append((curve, one.unit))
        return True


def _clash(earlier: Curve, later: Curve, name: str) -> bool:
    """Whether two curves say different things at the step where the later one begins."""
    if earlier is later:
        return False
    if earlier.fine != later.fine and not later.track.validates:
        return True
    step = later.steps[0]
    beside = [index for index, other in enumerate(earlier.steps) if other == step]
    return bool(beside) and all(_value(earlier, i, name) != _value(later, 0, name) for i in beside)


def _value(curve: Curve, index: int, name: str) -> float | None:
    found, numbers = curve.track.line(curve.lines[index])
    return next((n for one, n in zip(found.values, numbers, strict=True) if one.name == name), None)
