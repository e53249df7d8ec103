"""The fixtures, sorted by what can be done to them, and how many examples each gets.

`PROPERTY_EXAMPLES=1000 pytest tests/properties` tries far more.
"""

import os
import random
from datetime import UTC
from pathlib import Path

import pytest

import logbridge
from fixture_logs import CASES, case_id, points
from logbridge.reading.encoding import decode, is_binary, sniff_encoding

EXAMPLES = int(os.environ.get("PROPERTY_EXAMPLES", "8"))
IN_UTC = logbridge.Options(timezone=UTC)


def _is_text(case):
    return case.is_file() and not is_binary(case.read_bytes(), "utf-8")


TEXTS = [case for case in CASES if _is_text(case)]
CONSOLES = [case for case in TEXTS if case.parent.name.endswith("-console")]
TABLES = [case for case in TEXTS if case.suffix in (".csv", ".tsv")]


def over(cases):
    return pytest.mark.parametrize("case", cases, ids=case_id)


def seeded(case):
    return random.Random(case_id(case))


def text_of(case):
    data = case.read_bytes()
    return "".join(decode([data], sniff_encoding(data), lambda: None)).replace("\r\n", "\n")


def saved(case, data):
    """In the test's own folder, and under the fixture's name, which may say something."""
    path = Path(case.name)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def read(path):
    return logbridge.read(path, options=IN_UTC)


def curves(path):
    return [points(run) for run in read(path)]
