"""Before Python 3.11.5, `(?:...)*+` keeps what a failed try has read; `(?>...)*+` does not."""

import ast
import re
from pathlib import Path

import logbridge
import logbridge_adapters

BRACKET = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|(\()|(\))")
POSSESSIVE = re.compile(r"(?:[?*+]|\{[\d,]+\})\+")


def strings(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value for part in node.values if isinstance(part, ast.Constant))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def unsafe_groups(source):
    for text in strings(source):
        opened = []
        for found in BRACKET.finditer(text):
            if found[1]:
                opened.append(found.start())
            elif found[2] and opened:
                group = text[opened.pop() : found.end()]
                if POSSESSIVE.match(text, found.end()) and not group.startswith("(?>"):
                    yield group


def test_the_search_finds_such_a_group():
    assert list(unsafe_groups(r'x = r"(?:a[)])?+(?>b)*+" r"(?:c)*\)++"')) == ["(?:a[)])"]


def test_every_possessive_group_is_atomic():
    roots = (Path(next(iter(package.__path__))) for package in (logbridge, logbridge_adapters))
    files = [path for root in roots for path in root.rglob("*.py")]
    assert len(files) > 100
    assert [group for path in files for group in unsafe_groups(path.read_text("utf-8"))] == []
