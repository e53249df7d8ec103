"""Recognise a file's format by its content."""

import re
from collections.abc import Iterable

from logbridge import registry
from logbridge.errors import InputError
from logbridge.limits import MAX_NESTING, TOO_DEEP, json_depths
from logbridge.locations import Location
from logbridge.options import Options
from logbridge.sources import Confidence, Log, Source

# Downloads, a config dump or a whole script can precede the first step.
_LONG_HEAD_BYTES = 4 * 2**20
_JSON = r'\s*(?:\{\s*"|\[\s*[\[{])'


class UnrecognisedError(InputError):
    """The file is no training log that we know."""


def detect(location: Location, options: Options) -> Source:
    if options.format:
        return registry.source(options.format, options)
    log = Log(location, options)
    if not log.head_bytes:
        raise UnrecognisedError("the file is empty")
    heads = [log]
    if not log.is_binary and len(log.head_bytes) == log.head_size:
        heads.append(Log(location, options, head_size=_LONG_HEAD_BYTES))
    for sources in _candidates(options):
        is_data = False
        for head in heads:
            confidence, source = _surest(head, sources)
            if source and confidence > Confidence.DATA:
                return source
            is_data |= confidence == Confidence.DATA
        if is_data:
            raise UnrecognisedError(
                "no training metrics were recognised in it: its rows look like data or final "
                "results; if it is a log, --step-key names the column that counts"
            )
    if options.pattern:
        raise UnrecognisedError(
            "no line matches --pattern; `logbridge inspect --explain` suggests patterns that do"
        )
    if log.is_binary:
        raise UnrecognisedError("it is a binary file, in no format that logbridge reads")
    # Detectors pass over what they cannot read, so the cause has to be found again.
    if re.match(_JSON, log.head_text) and max(json_depths(log.head_text)) > MAX_NESTING:
        raise UnrecognisedError(f"it is {TOO_DEEP}")
    if len(heads[-1].head_bytes) == _LONG_HEAD_BYTES and len(heads[-1].head) == 1:
        raise UnrecognisedError(
            f"its first line is longer than the {_LONG_HEAD_BYTES:,} bytes in which a format is "
            "looked for, and none was recognised; --format says how to read it"
        )
    raise UnrecognisedError(
        "no training metrics were recognised in it; `logbridge inspect --explain` shows its "
        "numeric lines, and --pattern or --format says how to read them"
    )


def _candidates(options: Options) -> list[list[Source]]:
    """Groups of sources. A group is asked only if none before it claims the file."""
    own, ours = registry.own_sources(options), registry.sources().values()
    if options.pattern:
        return [[own["pattern"]]]
    return [
        list(own.values()),
        [source for source in ours if not source.last_resort],
        [source for source in ours if source.last_resort],
    ]


def _surest(log: Log, sources: Iterable[Source]) -> tuple[Confidence, Source | None]:
    verdicts = ((source.detect(log), source) for source in sources)
    return max(verdicts, key=lambda verdict: verdict[0], default=(Confidence.NONE, None))
