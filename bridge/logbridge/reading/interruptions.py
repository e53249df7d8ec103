"""Lines that a library's message cut in two, because stdout is buffered and stderr is not."""

import re
from collections.abc import Container, Sequence

_SIGNS = ("Warning: ", ": I ", ": W ", ": E ", "WARNING:")
_MESSAGE = re.compile(
    r"(?:/|[A-Z]:\\)[A-Za-z_]\S{0,300}\.py:\d++: \w*Warning: "
    r"|20\d\d-\d\d-\d\d \d\d:\d\d:\d\d\.\d{6}: [IWE] "
    r"|WARNING:(?:tensorflow|absl|root):"
)
_MAX_MESSAGE_LINES = 8
_MAX_CHARACTERS = 1000


def mended(block: str) -> str:
    """With each such message above its line, if the halves make a line like another in the log."""
    if not any(sign in block for sign in _SIGNS):
        return block
    lines = block.split("\n")
    outlines: set[str] = set()
    for at, line in enumerate(lines):
        if cut := _cut(line):
            outlines = outlines or {_outline(one) for one in lines if not _cut(one)}
            below = lines[at + 1 : min(at + 1 + _MAX_MESSAGE_LINES, len(lines) - 1)]
            if (rest := _rest(line[:cut], below, outlines)) is not None:
                lines[at], lines[at + 1 + rest] = line[cut:], line[:cut] + below[rest]
    return "\n".join(lines)


def _cut(line: str) -> int:
    """Where a message begins in mid-line, or 0. A bar is drawn anew, and so needs no mending."""
    is_signed = any(sign in line for sign in _SIGNS) and "\r" not in line and "%|" not in line
    found = _MESSAGE.search(line, 0, _MAX_CHARACTERS) if is_signed else None
    # A bare number would make any line that opens with one look whole.
    return found.start() if found and line[: found.start()].strip(" \t0123456789") else 0


def _rest(head: str, below: Sequence[str], outlines: Container[str]) -> int | None:
    """Which line goes on from the head. A blank one may be the message's, so it comes second."""
    blank = None
    for index, line in enumerate(below):
        whole = head + line
        if _outline(whole) in outlines and re.search(r"\d\.\d", whole):
            if line.strip():
                return index
            blank = index if blank is None else blank
    return None if re.search(r"(?<![\d.])\d++$", head) else blank  # `8` may be half of `85`


def _outline(line: str) -> str:
    """It keeps the first decimals' places, so that half a number does not pass for a whole one."""
    digits = re.sub(r"(?<![\d.])\d++|(?<=\.\d{6})\d++", "", line[:_MAX_CHARACTERS])
    return re.sub(r"\d", "0", digits).replace(" ", "").replace("-", "")
