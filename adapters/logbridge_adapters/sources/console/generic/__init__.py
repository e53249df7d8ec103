"""Home-made prints: the line shapes that repeat with an advancing counter are the metrics.

`_collector` sorts the lines by shape, `_steps` picks the metrics and gives them steps, `_names`
names them, and `_decoder` puts that together.
"""

from collections.abc import Iterable

from logbridge.events import Event
from logbridge.sources import Confidence, Log, Source


def detect(log: Log) -> Confidence:
    from logbridge_adapters.sources.console.generic._evidence import shows_training

    return Confidence.INFERRED if shows_training(log) else Confidence.NONE


def decode(log: Log) -> Iterable[Event]:
    from logbridge_adapters.sources.console.generic import _decoder

    return _decoder.decode(log)


SOURCE = Source(
    name="generic-console",
    summary="Home-made prints, inferred from the lines that repeat with an advancing counter",
    steps="the counter that the lines print (inferred)",
    times="the clock at the start of each line, if there is one",
    detect=detect,
    decode=decode,
    last_resort=True,
)
