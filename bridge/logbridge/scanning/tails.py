"""A log that ends with no line end was pasted, or cut in mid-number. Its own spelling tells which.

Either way the last row is provisional, since the log may still grow.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

from logbridge.reading.lines import Line
from logbridge.scanning.numbers import compiled, uncut

WORDS_TO_COMPARE = 20

_REMEMBERED_LINES = 500
_LONGEST_LINE = 4000
_LONGEST_WORD = 200
_LONG_DECIMALS = 8
_FULL_DECIMALS = 12  # a float's repr has 15 to 17 digits, less any zeros at its end
_NUMBER = r"[-+]?\d++(?>\.\d++)?+(?>[eE][-+]?\d++)?+|(?<![a-zA-Z])(?:nan|NaN|-?inf)"
_LAST_NUMBER = r"(?<!\d)(\d++)(?>[.,](\d++))?+(?>[eE]([-+]?)(\d++))?+$"


class Tail:
    """Is shown every line of a log, to judge the last one."""

    def __init__(self) -> None:
        # By ending, so that a bar's many states do not push out the lines.
        self._recent: defaultdict[str, deque[str]] = defaultdict(
            lambda: deque(maxlen=_REMEMBERED_LINES)
        )

    def safe(self, line: Line) -> Line:
        """A line with no end gets one if it looks whole, and otherwise loses its last word."""
        if line.ending:
            self._recent[line.ending].append(line.text[:_LONGEST_LINE])
            return line
        if len(line.text) < _LONGEST_LINE and self._looks_whole(line.text):
            return line._replace(ending="\n")
        return line._replace(text=uncut(line.text))

    def _looks_whole(self, text: str) -> bool:
        outline = _outline(text)
        earlier = [(old, _outline(old)) for old in (*self._recent["\r"], *self._recent["\n"])]
        alike = [old for old, form in earlier if form == outline]
        if not alike and any(form.startswith(outline) for _, form in earlier):
            return False
        if not _last_word(text):  # it ends in a bracket or the like
            return bool(alike)
        if not alike and compiled(r"\.\d{3}").search(_last_word(text)):
            # A closing line often ends as the others do, as in `accuracy: 0.9312`.
            label = _outline(" ".join(text.split()[-2:]))
            alike = [old for old, form in earlier if form.endswith(label)]
        return is_whole(_last_word(text), [_last_word(old) for old in alike[-WORDS_TO_COMPARE:]])


def is_whole(word: str, earlier: Sequence[str]) -> bool:
    """Whether a log's very last word or cell is spelled out as far as those in its place were."""
    word, earlier = word[-_LONGEST_WORD:], [old[-_LONGEST_WORD:] for old in earlier]
    if compiled(r"(?i)(?<![a-z])(?:nan|inf)$").search(word):
        return bool(earlier)
    if (number := _spelling(word)) is None:
        if compiled(r"\d").search(word):  # a unit may follow the number, but no stump such as `e-`
            return _outline(word) in map(_outline, earlier)
        texts = [old for old in earlier if not compiled(r"\d").search(old)]
        return bool(texts) and len(word) >= min(map(len, texts))
    before = [spelled for spelled in map(_spelling, earlier) if spelled]
    if number.exponent:
        return number.exponent >= min((old.exponent for old in before if old.exponent), default=2)
    if not before:
        return number.decimals >= _LONG_DECIMALS and number.size < 1
    if word == earlier[-1]:
        return True
    if not any(old.decimals or old.exponent for old in before):
        return _follows(word, earlier)
    # `0.0` and `1.0` say nothing of how many decimals a fraction gets.
    fractions = [old for old in before if old.size % 1 and not old.exponent] or before
    usual = min(_FULL_DECIMALS, *(old.decimals for old in fractions))
    if len(before) < 3:  # too few to show that one decimal is the rule
        usual = max(usual, 2)
    return number.decimals >= usual and not _may_lack_exponent(number, before[-1])


class _Spelling(NamedTuple):
    size: float
    decimals: int
    exponent: int
    """How many digits it has."""


def _spelling(word: str) -> _Spelling | None:
    if not (found := compiled(_LAST_NUMBER).search(word)):
        return None
    whole, decimals, sign, exponent = found.groups("")
    size = float(f"{whole}.{decimals}e{sign}{exponent or 0}")
    return _Spelling(size, len(decimals), len(exponent))


def _follows(word: str, earlier: Sequence[str]) -> bool:
    """For whole numbers and clocks. A cut makes one shorter, and makes a counter go back."""
    order = [(len(one), one) for one in (*earlier, word)]
    is_counter = order[:-1] == sorted(order[:-1])
    return order[-1] >= order[-2] if is_counter else len(word) >= min(map(len, earlier))


def _may_lack_exponent(number: _Spelling, previous: _Spelling) -> bool:
    """`1.5` of `1.5e-05`: Python begins to write exponents where a value falls below 0.0001."""
    leaps = not previous.size / 100 < number.size < previous.size * 100
    return 1 <= number.size < 10 and (leaps or previous.exponent > 0)


def _last_word(text: str) -> str:
    return text[len(uncut(text)) :]


def _outline(text: str) -> str:
    return "".join(compiled(_NUMBER).sub("0", text).split())
