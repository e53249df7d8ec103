"""The text of an option to its value."""

import codecs
import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any

import click


def converted(convert: Callable[[Any], object]) -> Callable[..., object]:
    def callback(ctx: click.Context, parameter: click.Parameter, given: object) -> object:
        try:
            return None if given is None else convert(given)
        except (ValueError, LookupError, OSError) as error:
            raise click.BadParameter(str(error)) from error

    return callback


def pairs(given: Sequence[str]) -> dict[str, str]:
    for pair in given:
        if pair.find("=") < 1:
            raise ValueError(f"{pair!r} is not of the form NAME=VALUE")
    return dict(pair.split("=", 1) for pair in given)


def typed_pairs(given: Sequence[str]) -> dict[str, object]:
    """`8` and `0.1` become numbers, so that trackers can sort by them; `007` stays text."""

    def typed(text: str) -> object:
        if re.fullmatch(r"-?(0|[1-9]\d*)", text):
            return int(text)
        return (
            float(text)
            if re.fullmatch(r"-?(\d\.?\d*[eE]-\d+|(0|[1-9]\d*)\.\d*[1-9])", text)
            else text
        )

    return {name: typed(text) for name, text in pairs(given).items()}


def moment(text: str) -> datetime:
    try:
        is_seconds = re.fullmatch(r"\d{9,10}(\.\d+)?", text)
        parsed = (
            datetime.fromtimestamp(float(text), UTC) if is_seconds else datetime.fromisoformat(text)
        )
    except ValueError:
        raise ValueError(f"{text!r} is not a date like 2024-03-01T14:30") from None
    if not 1970 < parsed.year < 3000:
        raise ValueError(f"{text!r} is not between 1971 and 2999")
    return parsed


def zone(text: str) -> tzinfo:
    from zoneinfo import ZoneInfo

    if text.upper() in ("UTC", "Z"):
        return UTC
    if found := re.fullmatch(r"(?:UTC)?([+-])(\d\d?):?(\d\d)?", text):
        offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return timezone(-offset if found[1] == "-" else offset)
    try:
        return ZoneInfo(text)
    except (LookupError, ValueError, OSError):
        raise ValueError(f"{text!r} is not a zone like Europe/Berlin, UTC or +05:30") from None


def encoding(name: str) -> str:
    b"0".decode(name, "ignore")  # refuses codecs that do not give text
    return codecs.lookup(name).name


def since(text: str) -> datetime:
    if found := re.fullmatch(r"(\d{1,4})([hdw])", text):
        hours = int(found[1]) * {"h": 1, "d": 24, "w": 168}[found[2]]
        return datetime.now(UTC) - timedelta(hours=hours)
    try:
        return moment(text)
    except ValueError as error:
        raise ValueError(f"{error}, nor an age like 12h, 7d or 2w") from None


def shard(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)):
        raise ValueError(f"{text!r} is not of the form I/N, as in 1/8")
    return int(found[1]), int(found[2])
