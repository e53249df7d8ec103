"""A format: `# ticks`, then lines of `seconds-since-1970 ! step ! name ! value`."""

from collections.abc import Iterator

from logbridge.events import End, Event, Note, Row
from logbridge.sources import Confidence, Log, Source


def detect(log: Log) -> Confidence:
    return Confidence.CERTAIN if log.head_text.startswith("# ticks") else Confidence.NONE


def decode(log: Log) -> Iterator[Event]:
    for line in log.lines():
        if line.text == "# done":
            yield End("finished")
        elif not line.ending:  # its last number may lack digits
            yield Note("a line that is cut off was skipped", line.number, warning=True)
        elif not line.text.startswith("#"):
            try:
                time, step, name, value = line.text.split(" ! ")
                yield Row(int(step), {name: float(value)}, float(time))
            except ValueError:
                yield Note("a line that is no tick was skipped", line.number, warning=True)


SOURCE = Source(
    name="ticks",
    summary="The example plug-in's format",
    steps="each line's second field",
    times="each line's first field",
    detect=detect,
    decode=decode,
)
