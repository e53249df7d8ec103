"""Undo what copying a log from a web page or a chat adds to it."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count, takewhile

_MAX_CHROME_LINES = 200
_FILLER = re.compile(r"[ \t]*+(?:(?:```|~~~)[\w-]*+|[|][| \t]*+|[|](?: ?:?-{3,}+:? ?[|]){1,3})\s*")
_CELL = re.compile(r"\| ?(?:\| )?(.*?)(?: ?\|(?: +\|)?)?")
_NUMBER_CELL = re.compile(r"\| \d+ (?=\| )")
COUNTER = r"(?i)(?:step|epoch|iter)[a-z]{0,8}+\W{0,12}+\d"
_NUMBERED = re.compile(r" *+(\d{1,9})(?:\t|: | ?[|│] ?| |$)")


@dataclass(frozen=True)
class Wrapping:
    """How a log's opening is wrapped. The same wrapping is taken off all its lines."""

    chrome_lines: int = 0
    unwrap: Callable[[str], str] | None = None


def is_filler(line: str) -> bool:
    """A code fence, or a table row with nothing in it."""
    return bool(_FILLER.fullmatch(line))


def find_wrapping(lines: Sequence[str]) -> Wrapping:
    return _gutter_above(lines) or _table(lines) or _gutter_beside(lines) or Wrapping()


def _gutter_above(lines: Sequence[str]) -> Wrapping | None:
    """Line numbers that were copied as a column of their own, under the page's menus."""
    for start, line in enumerate(lines[:_MAX_CHROME_LINES]):
        if line.strip() == "1":
            rest = [(at, text.strip()) for at, text in enumerate(lines) if at >= start]
            numbers = zip((entry for entry in rest if entry[1]), count(1))
            gutter = list(takewhile(lambda pair: pair[0][1] == str(pair[1]), numbers))
            end = gutter[-1][0][0] + 1
            if len(gutter) >= 5 and not _is_printed(lines[:start], lines[end:]):
                return Wrapping(chrome_lines=end)
    return None


def _is_printed(above: Sequence[str], below: Sequence[str]) -> bool:
    """A program can count to five too. Unlike a page's menus, its lines come again.

    They do so below the count, or above it as results of one shape.
    """
    results = Counter(_shape(line) for line in above if re.search(r"\d\.\d\d\d", line))
    if max(results.values(), default=0) > 2:
        return True
    shapes = {_shape(line) for line in above if re.search(r"\d", line) and _shape(line).strip()}
    return any(_shape(line) in shapes for line in below)


def _shape(line: str) -> str:
    return re.sub(r"[-+.\de]+", "", line)


def _table(lines: Sequence[str]) -> Wrapping | None:
    """One unbroken table with a log line in each row, unlike the tables that programs print."""
    written = [(at, line.rstrip()) for at, line in enumerate(lines) if line.strip()]
    barred = [index for index, (_, line) in enumerate(written) if line.startswith("|")]
    rows = [written[index][1] for index in barred if not is_filler(written[index][1])]
    if not rows or barred[-1] - barred[0] >= len(barred):
        return None
    # A document that is one long line has fewer rows than the page has menus.
    is_bulk = rows[0].endswith("| |") and 2 * len(rows[0]) > sum(len(line) for _, line in written)
    if 2 * len(barred) <= len(written) and not is_bulk:
        return None
    whole = rows[:-1] or rows
    numbered = all(map(_NUMBER_CELL.match, whole))
    cell = _cell_after_number if numbered else _cell
    single_cells = sum(" | " not in cell(row) for row in whole)
    if all(row.endswith("|") for row in whole) and (
        2 * single_cells > len(whole) or all(row.endswith("| |") for row in whole)
    ):
        return Wrapping(chrome_lines=written[barred[0]][0], unwrap=cell)
    return None


def _cell(row: str) -> str:
    found = _CELL.fullmatch(row.rstrip())
    return found[1].replace("\\|", "|") if found else row


def _cell_after_number(row: str) -> str:
    number = _NUMBER_CELL.match(row)
    return _cell(row[number.end() :] if number else row)


def _gutter_beside(lines: Sequence[str]) -> Wrapping | None:
    """Every line begins with its own number, as from `cat -n`."""
    whole = [line for line in lines[:-1] if line.strip() and not is_filler(line)]
    for number, line in enumerate(whole, 1):
        found = _NUMBERED.match(line)
        if not found or int(found[1]) != number:
            return None
    # Where nothing else counts, these numbers are the log's own steps and have to stay.
    shapes = {_shape(_without_number(line)) for line in whole}
    counted = len(shapes) > 1 or all(re.search(COUNTER, line) for line in whole)
    return Wrapping(unwrap=_without_number) if len(whole) >= 3 and counted else None


def _without_number(line: str) -> str:
    found = _NUMBERED.match(line)
    return line[found.end() :] if found else line
