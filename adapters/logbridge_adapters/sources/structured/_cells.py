"""Numbers as programs and spreadsheets spell them in a cell."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from logbridge.errors import InputError
from logbridge.options import Decimal
from logbridge.reading.values import as_number, as_step

MISSING = frozenset({"", "-", "--", "—", "–", "na", "n/a", "#n/a", "<na>", "none", "null"})
_LONGEST = 200
_WRAPPED = (
    r"(?:(?:\w++\.)*+(?i:tensor|(?:device)?array|b?float\d*+|u?int\d*+)\(\[*+([^,()\[\]]++)\]*+"
    r"(?:, ?[a-z_]++=.*)?\)|\[([^,\[\]]++)\]|=\"(.*)\"|'(.*?)'?|(.*?) ?%)"
)
_SPACED = r"[-+]?\d{1,3}(?:[ \xa0\u202f'’]\d{3})++(?:[.,]\d++)?"
_SPELLINGS: dict[Decimal, str] = {
    "point": r"[-+]?(?:[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})++|\d*+)(?:\.\d*+)?(?:[eE][-+]?\d++)?",
    "comma": r"[-+]?(?:[1-9]\d{0,2}(?:\.\d{3})++|\d*+)(?:,\d++)?(?:[eE][-+]?\d++)?",
}


class Unended(str):
    """The last cell of a table that has no final newline: whole, or cut in mid-number."""

    looks_cut = False


def number(value: object, decimal: Decimal | None = "point") -> float | None:
    """`decimal` settles `1,234` and `1.234`. Any other spelling settles itself."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not isinstance(value, str):
        return as_number(value)
    readings = _readings(value) if len(value) <= _LONGEST else {}
    if len(set(readings.values())) < 2:
        return next(iter(readings.values()), None)
    if decimal is None and "," in value:
        raise InputError(
            f"`{value}` could be {readings['point']:g} or {readings['comma']:g}, and no other "
            "number in the table tells which; pass --decimal point or --decimal comma"
        )
    return readings[decimal or "point"]


def count(value: object, decimal: Decimal | None = "point") -> int | None:
    """A counter's value, also from `10/438` and `epoch 3`."""
    if isinstance(value, str):
        if found := re.fullmatch(
            r"(?i)(?:(?:epoch|step|iter)[ _]?)?(\d{1,19})(?: ?/ ?\d+)?", value
        ):
            return as_step(int(found[1]))
        return as_step(number(value, decimal))
    return as_step(value)


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.lower() in MISSING)


def decimal_mark(cells: Iterable[object]) -> Decimal | None:
    """The mark that the cells prove, if they prove exactly one."""
    marked = (c for c in cells if isinstance(c, str) and len(c) <= _LONGEST)
    readings = (_readings(cell) for cell in marked if "," in cell or "." in cell)
    proven = {mark for reading in readings if len(reading) == 1 for mark in reading}
    return proven.pop() if len(proven) == 1 else None


def looks_cut(cell: str, above: Sequence[str]) -> bool:
    """A cut shortens a cell, or changes its size by orders of magnitude (`1.5` of `1.5e-05`)."""
    if re.search(r"(?i)(?:[-+.,:]|\de|e[-+]?0)$", cell[-4:]):
        return True
    if not above:
        return False
    value, before = number(cell), number(above[-1])
    shortest = min(map(len, above))
    if value is None or before is None:
        return len(cell) < shortest or before is not None
    if cell.isdigit() and above[-1].isdigit():
        return len(cell) < len(above[-1])
    if before and not abs(before) / 100 < abs(value) < abs(before) * 100:
        return value == value and before == before
    # One digit fewer is what a trailing zero leaves.
    return len(cell) < shortest - 1


@lru_cache(maxsize=1024)
def _readings(text: str) -> dict[Decimal, float]:
    text = text.strip().replace("−", "-")
    if wrapped := re.fullmatch(_WRAPPED, text):
        text = wrapped[wrapped.lastindex or 0].strip()
    if (special := as_number(text.replace("∞", "inf").replace("-nan", "nan"))) is not None:
        return {"point": special}
    if re.fullmatch(_SPACED, text):
        text = re.sub(r"[^-\d.,]", "", text)
    plain = {"point": text.replace(",", ""), "comma": text.replace(".", "").replace(",", ".")}
    if not re.match(r"[-+]?[.,]?\d", text):
        return {}
    return {
        mark: float(plain[mark]) for mark, form in _SPELLINGS.items() if re.fullmatch(form, text)
    }
