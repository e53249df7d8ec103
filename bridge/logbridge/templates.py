"""Labels such as `{dir[0]}/{params.lr}`, filled in for each run.

Only the fields below exist, and a value is only ever formatted: nothing is evaluated. A brace that
no name follows is plain text, so JSON needs no escaping; `{{name}}` gives `{name}`.
"""

import re
from collections.abc import Iterable
from datetime import datetime, tzinfo

from logbridge.assembly.notes import listed
from logbridge.errors import InputError, UsageError
from logbridge.run import Run

_BRACED = re.compile(r"\{(\{[^{}]*\})\}|\{([A-Za-z_][^{}]*)\}")
_FIELD = re.compile(
    r"(?P<field>name|path|file|stem|format|group|date|dir(?:\[(?P<index>-?\d{1,3})\])?"
    r"|(?P<table>params|tags)\.(?P<key>[^:|]+))"
    r"(?::(?P<spec>[<>^+0,]{0,3}\d{0,2}(?:\.\d{1,2})?[defgs%]?))?(?:\|(?P<default>.*))?"
)
_FIELDS = "dir[N], dir, path, file, stem, name, group, format, date, params.NAME and tags.NAME"


def is_template(text: str | None) -> bool:
    return any(found[2] for found in _BRACED.finditer(text or ""))


def check(templates: Iterable[str | None]) -> None:
    for template in templates:
        for found in _BRACED.finditer(template or ""):
            if found[2] and not _FIELD.fullmatch(found[2]):
                raise UsageError(
                    f"{found[0]} is no template field; there are {_FIELDS}. "
                    f"For the text itself, write {{{found[0]}}}"
                )


def fill(template: str, run: Run, zone: tzinfo | None = None) -> str:
    check([template])
    return _BRACED.sub(lambda found: found[1] or _text(found[2], run, zone), template)


def _text(expression: str, run: Run, zone: tzinfo | None) -> str:
    parsed = _FIELD.fullmatch(expression)
    assert parsed
    value, known = _value(parsed, run, zone)
    if value is None:
        if parsed["default"] is not None:
            return parsed["default"]
        raise InputError(
            f"the run has no {{{parsed['field']}}}{f' (it has {known})' if known else ''}; "
            f"give a default, as in {{{parsed['field']}|none}}"
        )
    try:
        return (
            format(_number(value, parsed["spec"]), parsed["spec"]) if parsed["spec"] else str(value)
        )
    except (ValueError, OverflowError):
        raise InputError(f"{{{expression}}} cannot format the value {value!r}") from None


def _value(parsed: re.Match[str], run: Run, zone: tzinfo | None) -> tuple[object, str]:
    """The field's value, and what there is instead in case it has none."""
    origin = run._asked.origin
    if parsed["table"]:
        table = run.params if parsed["table"] == "params" else run.tags
        key = parsed["key"]
        return table.get(key, table.get(key.replace(".", "/"))), listed(table, 8)
    if parsed["index"]:
        index, folders = int(parsed["index"]), origin.folders
        return folders[index] if -len(folders) <= index < len(folders) else None, "/".join(folders)
    if parsed["field"] == "date":  # a made-up one would move as the file grows
        if run.time_kind in ("estimated", "unknown") and run._identity.given_start is None:
            return None, "no date of its own"
        return f"{datetime.fromtimestamp(run.start, zone):%Y-%m-%d}", ""
    return {
        "name": run.name,
        "path": origin.path,
        "dir": "/".join(origin.folders) or None,
        "file": origin.file,
        "stem": re.sub(r"(?<=.)\.\w+(\.(gz|bz2|xz|zst))?$", "", origin.file),
        "format": run.format,
        "group": run.group,
    }[parsed["field"]], ""


def _number(value: object, spec: str) -> object:
    """Trackers and consoles give numbers as text."""
    if isinstance(value, str) and spec[-1] in "defg%":
        return int(value) if spec[-1] == "d" else float(value)
    return value
