"""JSON Lines and JSON documents, which may be cut at any byte or lie under a page's menus."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from logbridge.errors import InputError
from logbridge.events import Note
from logbridge.limits import MAX_NESTING, TOO_DEEP, json_depths
from logbridge.sources import Line

_MAX_CHROME_LINES = 200
_OPENING = r'(?m)^[ \t]*+(?:\{\s*+"|\[\s*+[\[{])'
_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*+")
# All that can be left of a value that the end of the text cuts short.
_STUMP = r'\s*+(?:"(?>[^"\\\n]|\\.)*+\\?|[-+.\w\\]*+)\s*+'


class Document(NamedTuple):
    value: Any
    damage: Note | None
    """Says where reading stopped, if the document does not reach its closing bracket."""


def json_lines(lines: Iterable[Line]) -> Iterator[tuple[dict[str, Any], Line] | Note]:
    """Each object with its line, and a note for each line that is none."""
    started = False
    for line in lines:
        records = objects_in(line)
        for record in records:
            yield record, line
        if records:
            started = True
        elif not line.ending and line.text.lstrip().startswith("{"):
            yield Note("the last record is cut off and was left out", line.number)
        elif started or line.text.lstrip().startswith('{"'):
            yield Note("a line that is no JSON object was skipped", line.number, warning=True)
        else:
            yield Note("text above the first record was skipped", line.number)


def objects_in(line: Line) -> list[dict[str, Any]]:
    """The whole objects that a line begins with: one, unless the writer forgot its newlines."""
    text, records = line.text.lstrip(), []
    at = 0
    while text.startswith("{", at):
        try:
            record, at = _DECODER.raw_decode(text, at)
        except RecursionError:
            raise _too_deep(line.number) from None
        except ValueError:
            if json_depths(text)[-1] > MAX_NESTING:
                raise _too_deep(line.number) from None
            break
        records.append(record)
        if at == len(text):
            break
        at = _skip(text, at + text.startswith(",", at))
    return records


def first_records(lines: Iterable[Line], count: int = 50) -> list[dict[str, Any]]:
    """The opening objects of JSON Lines, for `detect`. It never raises."""
    records: list[dict[str, Any]] = []
    for at, line in enumerate(lines):
        if len(records) >= count or (not records and at > _MAX_CHROME_LINES):
            break
        try:
            records += objects_in(line)
        except InputError:
            break
    return records


def json_document(text: str) -> Document:
    """The first JSON value in `text`; of one that is cut off, the part that is certain.

    A cut array keeps its whole items, and a cut object its whole members and what is certain of a
    cut array or object in it. So a record in a list is there in full or not at all.
    """
    opening = re.search(_OPENING, text)
    if not opening or text.count("\n", 0, opening.start()) > _MAX_CHROME_LINES:
        raise InputError("it holds no JSON object or list of records")
    start = _skip(text, opening.start())
    try:
        try:
            return Document(_shallow(_DECODER.raw_decode(text, start)[0]), None)
        except ValueError as error:
            return Document(_salvage(text, start, 0), _damage(text, getattr(error, "pos", start)))
    except RecursionError:
        raise _too_deep(None) from None


def head_document(text: str) -> Any:
    """What is certain of the document that `text` begins, or None; for `detect`."""
    try:
        return json_document(text).value
    except InputError:
        return None


def member(parent: Any, key: str, kind: type) -> Any:
    """An empty one of its kind, if the document is not as expected."""
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, kind) else kind()


def _shallow(document: Any) -> Any:
    """How deep the parser itself goes depends on the version of Python."""
    level = [document]
    for _ in range(MAX_NESTING):
        inner = (one.values() if type(one) is dict else one for one in level)
        if not (level := [v for values in inner for v in values if type(v) in (dict, list)]):
            return document
    raise _too_deep(None)


def _salvage(text: str, at: int, depth: int) -> Any:
    """The certain part of the broken array or object at `at`."""
    if depth > MAX_NESTING:
        raise _too_deep(None)
    if text[at] == "[":
        items: list[Any] = []
        while text.startswith("," if items else "[", at) and (item := _whole(text, at + 1)):
            items.append(item[0])
            at = item[1]
        return items
    members: dict[str, Any] = {}
    while text.startswith("," if members else "{", at) and (key := _whole(text, at + 1)):
        if not (isinstance(key[0], str) and text.startswith(":", key[1])):
            break
        at = _skip(text, key[1] + 1)
        if member := _whole(text, at):
            members[key[0]], at = member
        else:
            if text.startswith(("[", "{"), at):
                members[key[0]] = _salvage(text, at, depth + 1)
            break
    return members


def _whole(text: str, at: int) -> tuple[Any, int] | None:
    """The value at `at` and where the next token begins. A number needs a token after it."""
    try:
        value, end = _DECODER.raw_decode(text, _skip(text, at))
    except ValueError:
        return None
    end = _skip(text, end)
    if isinstance(value, int | float) and not text.startswith((",", "]", "}"), end):
        return None
    return value, end


def _damage(text: str, fault: int) -> Note:
    if re.compile(_STUMP).fullmatch(text, fault):
        return Note("the JSON is cut off; its whole records were read")
    excerpt = " ".join(text[fault : fault + 30].split())
    return Note(f"the JSON is broken at `{excerpt}`; the rest was skipped", warning=True)


def _skip(text: str, at: int) -> int:
    return _SPACE.match(text, at).end()  # type: ignore[union-attr]


def _too_deep(line: int | None) -> InputError:
    place = f"line {line:,}" if line else "it"
    return InputError(f"{place} is {TOO_DEEP}")
