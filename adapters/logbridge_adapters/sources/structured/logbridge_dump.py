"""The JSON Lines that `logbridge dump` writes, and that any program can write."""

from logbridge.dump_format import HEADER_KEY, decode_dump
from logbridge.sources import Confidence, Log, Source


def detect(log: Log) -> Confidence:
    header = log.head and log.head[0].text.lstrip("{ ").startswith(f'"{HEADER_KEY}"')
    return Confidence.CERTAIN if header else Confidence.NONE


SOURCE = Source(
    name="logbridge",
    summary="The event stream that `logbridge dump` writes",
    steps="each row's `step`",
    times="each row's `time`",
    detect=detect,
    decode=lambda log: decode_dump(log.lines()),
)
