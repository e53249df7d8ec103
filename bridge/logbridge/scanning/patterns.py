"""Line patterns: a template such as `iter {step}: loss {loss}`, or a regex with named groups.

A field or group is a series, unless it has one of these names:

    step        the counter. A line without one stands at the latest step
    last_step   the counter's total: reaching it finishes the run
    epoch       a series too, but the step in a format that has no other counter
    batch, batches   a counter within the epoch and its total, which give one global step
    timestamp   the row's clock
    elapsed     the time since the start
    pairs       any number of `name: value`, `name=value` or `name value`

In a template, `{}` skips any text, a space matches any spacing, and `{{` is a brace. A leading `^`
means that only a logging header may come before.
"""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Protocol, TypeAlias

from logbridge.errors import UsageError
from logbridge.scanning.numbers import FIELD, NUMBER

COUNTERS = ("step", "last_step", "batch", "batches")

_PART = r"(\{\{|\}\}|\{[^{}]*\})"
_MESSAGE_START = r"(?:^|[-\]|:] )\s*+"
_ANYTHING = r".{0,500}?"


class Match(Protocol):
    def groupdict(self) -> Mapping[str, str | None]: ...


class Searcher(Protocol):
    def search(self, text: str, /) -> Match | None: ...


Engine: TypeAlias = Callable[[str], Searcher]
"""Compiles a regex. Users' own patterns need an engine that can time out."""


class LinePattern:
    """It may match anywhere in a line, and is compiled only once a line has its longest word."""

    def __init__(self, text: str, engine: Engine = re.compile) -> None:
        self.text = text
        self._engine = engine
        self._template = text.strip().removeprefix("^")
        self._is_regex = "(?P<" in text or text.startswith("(?")

    @cached_property
    def keyword(self) -> str:
        """Text that every matching line has. A regex promises none."""
        words = [] if self._is_regex else " ".join(re.split(_PART, self._template)[::2]).split()
        return max(words, key=len, default="")

    @property
    def fields(self) -> list[str]:
        if self._is_regex:
            return re.findall(r"\(\?P<(\w+)>", self.text)
        return list(self._translation[1].values())

    def read(self, line: str) -> dict[str, str] | None:
        """The text of each field, if the line matches."""
        if self.keyword not in line or not (found := self.searcher.search(line)):
            return None
        names = self._translation[1]
        groups = found.groupdict().items()
        return {names.get(group, group): text for group, text in groups if text is not None}

    @cached_property
    def searcher(self) -> Searcher:
        try:
            return self._engine(self._translation[0])
        except Exception as error:  # each engine has an error class of its own
            raise UsageError(f"the pattern {self.text!r} is not valid: {error}") from error

    @cached_property
    def _translation(self) -> tuple[str, dict[str, str]]:
        """The regex, and the field behind each group: a field's name need not be a legal one."""
        if self._is_regex:
            return self.text, {}
        parts = [part for part in re.split(_PART, self._template) if part]
        word_start = r"(?<!\w)" if re.match(r"\w|\{[^{}]", self._template) else ""
        pieces = [_MESSAGE_START if self.text.startswith("^") else word_start]
        names: dict[str, str] = {}
        for at, part in enumerate(parts):
            if part in ("{{", "}}"):
                pieces.append(re.escape(part[0]))
            elif part == "{}":
                pieces.append(_ANYTHING)
            elif re.fullmatch(_PART, part):
                names[f"f{at}"] = name = part[1:-1].strip()
                padding = r"\s*+" if at else ""
                pieces.append(f"{padding}(?P<f{at}>{_field(name, at == len(parts) - 1)})")
            else:
                pieces.append(r"\s*+".join(map(re.escape, re.split(r"\s+", part))))
        return "".join(pieces), names


def _field(name: str, is_last: bool) -> str:
    if name in COUNTERS:
        return r"(?:\d{1,3}(?>,\d{3})++|\d{1,18}+)(?!\.?\d)"
    if name in ("pairs", "timestamp", "elapsed"):
        return ".*" if is_last else r".+?" if name == "pairs" else r"\S.{0,60}?(?![\w.:])"
    return NUMBER if is_last and name != "epoch" else FIELD
