"""Recognise a file's format by its content."""

from logbridge import registry
from logbridge.errors import InputError
from logbridge.locations import Location
from logbridge.options import Options
from logbridge.sources import Confidence, Log, Source

# Downloads, a config dump or a whole script can precede the first step.
_LONG_HEAD_BYTES = 4 * 2**20


class UnrecognisedError(InputError):
    """The file is no training log that we know."""


def detect(location: Location, options: Options) -> Source:
    if options.format:
        return registry.source(options.format)
    log = Log(location, options)
    if not log.head_bytes:
        raise UnrecognisedError("the file is empty")
    confidence, source = _surest(log)
    if (
        confidence <= Confidence.INFERRED
        and not log.is_binary
        and len(log.head_bytes) == log.head_size
    ):
        confidence, source = _surest(Log(location, options, head_size=_LONG_HEAD_BYTES))
    if confidence:
        return source
    if log.is_binary:
        raise UnrecognisedError("it is a binary file, in no format that logbridge reads")
    raise UnrecognisedError(
        "no training metrics were recognised in it; `logbridge inspect --explain` shows its "
        "numeric lines, and --pattern or --format says how to read them"
    )


def _surest(log: Log) -> tuple[Confidence, Source]:
    verdicts = ((source.detect(log), source) for source in registry.sources().values())
    return max(verdicts, key=lambda verdict: verdict[0])
