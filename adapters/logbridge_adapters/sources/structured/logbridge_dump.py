"""The JSON Lines that `logbridge dump` writes, and that any program can write."""

from logbridge.dump_format import HEADER_KEY, decode_dump
from logbridge.sources import Confidence, Log, Source
from logbridge_adapters.sources.structured._tables.json import first_records


def detect(log: Log) -> Confidence:
    if f'"{HEADER_KEY}"' not in log.head_text:
        return Confidence.NONE
    opens = log.head[0].text.lstrip("{ ").startswith(f'"{HEADER_KEY}"')
    # Some writers sort their keys.
    has_version = any(type(first.get(HEADER_KEY)) is int for first in first_records(log.head, 1))
    return Confidence.CERTAIN if opens or has_version else Confidence.NONE


SOURCE = Source(
    name="logbridge",
    summary="The event stream that `logbridge dump` writes",
    steps="each row's `step`",
    times="each row's `time`",
    detect=detect,
    decode=lambda log: decode_dump(log.lines()),
)
