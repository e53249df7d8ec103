"""Settings to flat parameters, with secrets redacted."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from itertools import islice, pairwise

from logbridge.assembly.notes import Notes, listed
from logbridge.errors import InputError
from logbridge.events import Note, ParamValue
from logbridge.limits import MAX_NESTING, MAX_PARAMS, TOO_DEEP
from logbridge.reading.values import flatten
from logbridge.secrets import REDACTED, is_secret_name, redact

_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and nothing can encode half a surrogate pair."""
    return _UNSTORABLE.sub("\ufffd", text)


def as_params(settings: Iterable[Mapping[str, object]], notes: Notes) -> dict[str, ParamValue]:
    params: dict[str, ParamValue] = {}
    for mapping in settings:
        try:
            leaves = list(islice(flatten(mapping), MAX_PARAMS + 1))
            if len(leaves) > MAX_PARAMS:
                raise InputError(f"there are more than the limit of {MAX_PARAMS:,}")
            params.update({storable(name): _value(_safe(name, leaf)) for name, leaf in leaves})
        except (InputError, ValueError) as error:  # Python will not print a huge integer
            notes.add(Note(f"settings were left out: {error}", warning=True))
    if secret := [name for name, value in params.items() if REDACTED in str(value)]:
        notes.add(Note(f"values that look like secrets were redacted: {listed(secret)}"))
    return params


def _safe(name: str, value: object, depth: int = 0) -> object:
    if depth > MAX_NESTING:
        raise InputError(f"lists are {TOO_DEEP}")
    if isinstance(value, Mapping):
        return {str(key): _safe(str(key), item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return [
            _safe(_flag(before) or name, item, depth + 1)
            for before, item in pairwise([None, *items])
        ]
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | float):  # a number of tokens is no token
        return REDACTED if is_secret_name(name) and not name.lower().endswith("token") else value
    text = str(value)
    unset = text in ("", "None") or re.fullmatch(r"<\w+>", text)
    return REDACTED if is_secret_name(name) and not unset else storable(redact(text))


def _flag(word: object) -> str | None:
    """In a command line, `--api-key` names the word after it."""
    is_flag = isinstance(word, str) and re.fullmatch(r"--[\w.-]+", word) and is_secret_name(word)
    return str(word) if is_flag else None


def _value(value: object) -> ParamValue:
    if isinstance(value, list):
        return storable(json.dumps(value, ensure_ascii=False))
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, int) and abs(value) <= 2**53:
        return value
    return str(value)
