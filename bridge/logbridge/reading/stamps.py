"""Times that are spelled as for a file's name, such as `20240131_235959`, and other odd ones."""

import re

_MONTH, _DAY = r"(?:0[1-9]|1[0-2])", r"(?:[0-2]\d|3[01])"
_HOUR, _SIXTY = r"(?:[01]\d|2[0-3])", r"[0-5]\d"
_MINUTES = rf"{_HOUR}[-_.:h]?{_SIXTY}(?!\d|[-_.:m]\d)"
# With one separator throughout, since the `-05` of `13:02-05:00` is a zone.
_AFTER_HOUR = "|".join(f"{gap}{_SIXTY}{gap}{_SIXTY}" for gap in ("", "-", "_", r"\.", ":"))
_SECONDS = rf"{_HOUR}(?:{_AFTER_HOUR}|h{_SIXTY}m{_SIXTY}s?)(?!\d)"
_TIME = rf"(?:{_SECONDS}|{_MINUTES})"
# Two numbers with a space between them may well be columns.
_THEN = r"(?:[-_T]|--| (?=\d\d(?:[-_:h]|\.\d\d\.\d)))"

YEAR_FIRST = (
    rf"20\d\d[-_.]?{_MONTH}[-_.]?{_DAY}(?:{_SECONDS}|{_THEN}{_TIME})"
    rf"|20\d\d{_MONTH}{_DAY} {_SECONDS}"
    rf"|20\d\d(?:[- ][A-Z][a-z]{{2}}[- ]|\. {_MONTH}\. ){_DAY}\.?{_THEN}{_TIME}"
)
"""Those that can be read only one way."""
STAMP_IN_A_NAME = rf"(?<!\d)(?:{YEAR_FIRST})"
STAMP = (
    rf"(?=\d\d[\d_.-])(?:{YEAR_FIRST}|{_DAY}[-_]{_DAY}[-_]20\d\d{_THEN}{_TIME}"
    rf"|(?:1[3-9]|[23]\d)(?:{_MONTH}{_DAY}(?! )|[-_]{_MONTH}[-_]{_DAY}){_THEN}{_SECONDS})"
)
"""It has no groups."""
LONE_STAMP = rf"(?<![\w/.-]){STAMP}(?![-_/]\w|\.[A-Za-z])"
"""One that is no part of a path."""
PARTIAL_STAMP = (
    rf"{_MONTH}{_DAY}[ -]{_HOUR}:\d\d:\d\d(?= [AP]M| @)|{_MONTH}{_DAY}_{_SECONDS}"
    rf"|{_MONTH}-{_DAY} {_HOUR}:\d\d(?=[ \]])|{_HOUR}_{_SIXTY}_{_SIXTY}(?![\w-])"
)
"""With no year. Only at the start of a line is it sure to be a time."""

WIDE_GAP = r"(?:(?<=20\d\d)|(?<=20\d\d[-/.]\d\d[-/.]\d\d))(?: [-|] |,? at |\] ?\[)"
"""Between a date and its time. After a mere `10/12`, a duration is likelier."""

_DATE_LAST = (
    r"(?m)^([\[(]?)(\d\d:\d\d:\d\d(?:[.,]\d++)?),? "
    r"(20\d\d[-/]\d\d[-/]\d\d|\d\d[-/.]\d\d[-/.]20\d\d|[A-Z][a-z]{2} \d\d?,? 20\d\d)"
)
_UNPADDED = r"[\[(]?20\d\d[-/]\d\d?[-/]\d\d? \d\d?:(?:\d:\d\d?|\d\d:\d)(?![\d:])"
_OPENING = rf"[\[(]?(?:(?P<whole>{STAMP})|(?P<partial>{PARTIAL_STAMP}))"
_YEAR_LAST = r"\d\d[-_]\d\d[-_]20\d\d"


def with_usual_opening(text: str) -> str:
    """A stamp that opens the text, as `2024-01-31 23:59:59` or in whatever order it has."""
    if not text[1:2].isdigit():
        return text
    if unpadded := re.match(_UNPADDED, text):
        return re.sub(r":(\d)\b", r":0\1", unpadded[0]) + text[unpadded.end() :]
    found = re.match(_OPENING, text)
    if not found or not found.lastgroup:
        return text
    stamp, (start, end) = found[found.lastgroup], found.span(found.lastgroup)
    return text[:start] + (usual(stamp) if found["whole"] else _with_no_year(stamp)) + text[end:]


def with_date_first(text: str) -> str:
    """In each line that opens with a time and then its date."""
    return re.sub(_DATE_LAST, r"\1\3 \2", text)


def usual(stamp: str) -> str:
    fields = re.findall(r"\d\d|[A-Z][a-z]{2}", stamp)
    if re.match(YEAR_FIRST, stamp):
        fields[:2] = ["".join(fields[:2])]
        fields[:3] = fields[2::-1] if fields[1].isalpha() else fields[:3]
    elif re.match(_YEAR_LAST, stamp):
        fields[2:4] = ["".join(fields[2:4])]
    return f"{'-'.join(fields[:3])} {':'.join(fields[3:])}"


def _with_no_year(stamp: str) -> str:
    fields = re.findall(r"\d\d", stamp)
    if len(fields) == 3:
        return ":".join(fields)
    return f"{'-'.join(fields[:2])} {':'.join([*fields[2:], '00'][:3])}"
