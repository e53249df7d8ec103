"""Numbers, and the names beside them, as programs print them.

Units are dropped and never converted: `35.6%` is 35.6 and `280ms` is 280.
"""

import re
from functools import cache

PLAIN = (
    r"[-+]?(?:(?:\d{1,3}(?>,\d{3})++(?!\d)|\d++)(?>\.\d++|\.(?=[,)\]eE]))?+|\.\d++)"
    r"(?>[eE][-+]?\d++)?+|[-+]?(?i:nan|inf(?>inity)?+)(?>\.0++)?+(?![A-Za-z_])"
)
"""A bare number."""

_WRAPPER = r"(?:tensor|(?:np|numpy)\.(?:float|u?int)\d{0,3}|[aA]rray|tf\.Tensor)\(\[?"
_UNIT = r"%|[KMGT]i?B|[KMG]|[mnuµ]?s|secs?|mins?|[mhx]"
# What follows must not make it a duration, a counter, a version, a date or a word.
_ALONE = r"(?![\w]|[:/.-]\d)"

NUMBER = rf"(?>{_WRAPPER})?+(?:{PLAIN})(?:{_UNIT})?{_ALONE}"
"""A number that may be wrapped, as in `tensor(0.5`, or carry a unit. It has no groups."""

FIELD = rf"{_WRAPPER}(?:{PLAIN})[^()]{{0,200}}+\)|(?:{PLAIN})(?:{_UNIT})??"
"""A number with all its wrapping, for a pattern that itself says what comes next."""

NAME = r"(?<![\w./@-])[^\W\d][\w./@+-]{0,200}+"
"""A name of one word."""

COUNTER = r"(\d{1,18}) {0,12}/ {0,12}(\d{1,18})"
"""`3/10`, perhaps padded. Its two groups are the count and the total."""

FACTORS = {"k": 10**3, "K": 10**3, "M": 10**6}
"""Of a count. A value is never scaled."""

compiled = cache(re.compile)
"""Compiles at first use: every format is imported at start-up, and few of them ever run."""

_VALUE = rf"(?>{_WRAPPER})?+({PLAIN})(?:{_UNIT})?{_ALONE}"
_PAIR = rf"""({NAME})['"]? ?[:=] {{0,20}}+['"]?{_VALUE}"""
_LABELLED = rf"([^\W\d](?:[^:=]|[:=](?=\S)){{0,200}}?)(?: ?[:=] *+| ++){_VALUE}(?:[,)\]].*| ?\(.*)?"
_DURATION = r"(?:\d{1,6} days?, )?\d{1,6}:\d\d:\d\d"
_NOT_SERIES = frozenset({"eta", "ETA", "device", "cuda"})


def number(text: str) -> float | None:
    """The number with which `text` begins, apart from spaces and quotes."""
    found = compiled(_VALUE).match(text.lstrip(" \t'\""))
    return _as_float(found[1]) if found else None


def rounding(printed: str) -> float:
    """How far a fraction may lie from the number that it shows."""
    decimals = printed.partition(".")[2]
    return 0.51 * 10.0 ** -len(decimals) if decimals.isdigit() else 0


def pairs(text: str) -> dict[str, float]:
    """Each `name: number` and `name=number`, whatever separates them. An ETA is no value."""
    found = compiled(_PAIR).findall(text)
    values: dict[str, float] = {}
    for name, digits in found:
        # A name that comes again belongs to another record, glued to this one.
        if name not in values and name not in _NOT_SERIES:
            values[name] = _as_float(digits)
    return values


def fields(text: str, separator: str, assignment: str = ":") -> dict[str, float]:
    """Pairs whose names may hold anything, spaces included, between known separators."""
    values = {}
    for field in text.split(separator):
        name, _, printed = field.strip().rpartition(assignment)
        name = name.strip()
        # In `eta: 0:07:16` the last colon is the duration's own.
        is_duration = assignment == ":" and name.rpartition(":")[2].strip().isdigit()
        value = None if is_duration or name in _NOT_SERIES else number(printed)
        if name and value is not None:
            values[name] = value
    return values


def labelled(text: str) -> dict[str, float]:
    """`name: number`, `name=number` or `name number` between any of the usual separators."""
    values: dict[str, float] = {}
    for field in compiled(r"[|\t;]|, | - ").split(text):
        found = pairs(field)
        whole = None if len(found) > 1 else compiled(_LABELLED).fullmatch(field.strip(" ,"))
        for name, value in [(whole[1].rstrip(), _as_float(whole[2]))] if whole else found.items():
            values.setdefault(name, value)
    return {name: value for name, value in values.items() if name not in _NOT_SERIES}


def colon_pairs(text: str) -> dict[str, float]:
    """`name: number` throughout, where a name is all that stands since the value before it."""
    name, *pieces = compiled(_DURATION).sub("-", text).split(": ")
    values = {}
    for piece in pieces:
        printed, _, rest = piece.lstrip().partition(" ")
        name = compiled(r"\t|  |, ").split(name.strip(" ,"))[-1].strip()
        if name and name not in _NOT_SERIES and (value := number(printed)) is not None:
            values[name] = value
        name = rest
    return values


def uncut(text: str) -> str:
    """A line that may stop anywhere, less its last word: `1.5` could be the start of `1.5e-05`."""
    found = compiled(r"(?s).*[\s\])}|%]").match(text)
    return found[0] if found else ""


def _as_float(digits: str) -> float:
    try:
        return float(digits)
    except ValueError:  # thousands separators, or Lightning's `nan.0`
        return float(digits.replace(",", "") if "," in digits else digits.partition(".")[0])
