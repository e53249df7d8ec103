"""The text between a line's numbers, cut into units and phrases."""

import re

from logbridge.scanning.numbers import compiled
from logbridge.scanning.shapes import Shape
from logbridge.scanning.vocabulary import Phase, phase

_MAX_LABEL_CHARACTERS = 400
_UNITS = (
    r"[A-Za-z]{1,12} ?/ ?(?:s|sec|second|min|h|it|iter|step|batch|epoch|sample|img|image)"
    r"|%|[kKMGT]i?[bB]|[kKMGB]|[mnuµ]?s|secs?|seconds?|mins?|minutes?|hours?|hrs?|[mhx]|dB|-?th|st"
    r"|nd|rd|秒|/s(?:/gpu)?"
)
# After a space, a word that has a value of its own is the next name and no unit.
_UNIT = rf"({_UNITS})(?![^\W\d])| (%)| (?![A-Z] \w|min [a-z])({_UNITS})(?![\w-]|[ '\"]*(?:[:=]|\Z))"
_SEPARATOR = (
    r"(?!(?<=[a-z])'s )(?:\t|[^\w\s/@%().+^-])|(?<!\w)[-/.+]+(?!\w)"
    r"|-{2,}|\.{2,}|(?:(?<=\w{6})|(?<=\b[dD]one)|(?<=\bended))\.(?= )"
    r"|(?P<kept>(?:(?<=\w)|(?<=\w\.)(?=[^)]*+\)$)) ?\([\w %/@.,+-]{1,24}(?:\(\w{1,8}\))?\))|[()]"
)
_SETTING = r"(?<!\w)\w++(?:=([^\W\d]\S*+)(?= )|[:=] ?([^\W\d][\w.-]*+)(?= ?[|,;]))"
_BEFORE_VALUE = " \t:=：＝'\"[(#~≈$*→↓↑▼▲"


def without_units(shape: Shape) -> tuple[list[str], list[str]]:
    """The shape's texts less the unit that each begins with, and each number's unit."""
    texts, units = [shape.texts[0]], []
    for gap, text in enumerate(shape.texts[1:], 1):
        found = compiled(_UNIT).match(text + "\n" * (gap == len(shape.whole)))
        units.append(found[0].strip() if found else "")
        texts.append(text[found.end() :] if found else text)
    return texts, units


def without_phases(texts: list[str]) -> tuple[list[str], list[Phase]]:
    """Likewise for the `(val)` of `loss 0.5 (train), 0.6 (val)`."""
    found = [compiled(r" ?\((\w{2,12})\)(?= *(?:[,;|/]|$| [\w ]+[:=] *$))").match(t) for t in texts]
    phases = [phase(one[1]) if one else "" for one in found]
    kept = (
        text[one.end() :] if one and group else text
        for text, one, group in zip(texts, found, phases, strict=True)
    )
    return [texts[0], *list(kept)[1:]], phases[1:]


def phrases_before(text: str, *, is_only_number: bool) -> list[str]:
    """The phrases that lead up to a number. The last is its label, and may be empty."""
    text = text.rstrip(_BEFORE_VALUE)[-_MAX_LABEL_CHARACTERS:]
    if is_only_number:  # a row of a two-column table
        text = text.rstrip("|│ \t")
    text = compiled(r"(?<=\w)(?: {0,2}[-=>]{1,2}>| -| ?--| ?:-)$").sub("", text)
    return phrases(compiled(_SETTING).sub(_keep_if_phase, text))


def phrases(text: str) -> list[str]:
    cut = compiled(_SEPARATOR).sub(lambda found: found["kept"] or "\n", text)
    return [piece.strip().lstrip("-/._@ ") for piece in cut.split("\n")]


def _keep_if_phase(setting: re.Match[str]) -> str:
    """`model=resnet loss=0.5` has no value called `resnet loss`."""
    return f"{phase(setting[1] or setting[2])},"


def spelled_out(name: str, count: int) -> list[str]:
    """`train/val loss` as two names, where two numbers follow."""
    found = compiled(r"\w+(?:/\w+)+").search(name)
    if not found or found[0].count("/") != count - 1:
        return []
    return [name.replace(found[0], part) for part in found[0].split("/")]
