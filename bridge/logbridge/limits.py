"""Bounds on untrusted input. Each lies far above any real log; docs/guarantees.md lists them."""

import re
from itertools import accumulate

from logbridge.errors import InputError

MAX_LINE_CHARACTERS = 64 * 2**20
MAX_DOCUMENT_CHARACTERS = 512 * 2**20
MAX_SETTINGS_BYTES = 4 * 2**20
MAX_SETTINGS_VALUES = 100_000
MAX_NESTING = 100
MAX_PREFIX_CHARACTERS = 1_000
"""The keys above a nested value are repeated in the name of everything below them."""
MAX_SERIES = 50_000
MAX_RUNS = 50_000
MAX_PARAMS = 20_000
MAX_ARCHIVE_MEMBERS = 2_000_000
MAX_EXPANSION_RATIO = 500
EXPANSION_ALLOWANCE_BYTES = 128 * 2**20
"""The ratio is enforced only beyond this many bytes, since small files can shrink very far."""

TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"
_DEEPER = {"[": 1, "{": 1, "]": -1, "}": -1}


def json_depths(text: str) -> list[int]:
    """How deep JSON text is nested at its start and after each token. It need not be valid."""
    tokens = re.findall(r'"(?>[^"\\\n]|\\.)*+"?|[][{}]', text)
    return list(accumulate((_DEEPER.get(token, 0) for token in tokens), initial=0))


def check_series(count: int) -> None:
    if count > MAX_SERIES:
        raise InputError(f"it has more than {MAX_SERIES:,} series, the limit for one run")


def check_prefix(prefix: str) -> None:
    if len(prefix) > MAX_PREFIX_CHARACTERS:
        raise InputError(
            f"the keys above a value pass the limit of {MAX_PREFIX_CHARACTERS:,} characters"
        )


def check_settings_values(count: int) -> None:
    if count > MAX_SETTINGS_VALUES:
        raise InputError(f"it holds more than the limit of {MAX_SETTINGS_VALUES:,} values")
