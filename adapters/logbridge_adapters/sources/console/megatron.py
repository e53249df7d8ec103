"""What Megatron-LM and Megatron-DeepSpeed print."""

from collections.abc import Iterator

from logbridge.events import Event, Launch, Row, Start
from logbridge.reading.clocks import parse_time
from logbridge.scanning.frame import FINISHED, Decoder
from logbridge.scanning.numbers import COUNTER, compiled, fields
from logbridge.sources import Confidence, Line, Log, Source

_TRAINING = rf"\biteration ++{COUNTER} \|"
_VALIDATION = (
    r"(?:validation(?:-(?P<set>\d{1,3}))?|test(?= results at the end)) (?:loss|results) "
    r"(?:at iteration (?P<step>\d{1,18})|at the end of training|on)(?P<data>[^|]{0,60})\|"
)
# These can share a step with the last ordinary validation, so they get names of their own.
_CLOSING = {
    "on validation set": "final/",
    "for val data": "final/",
    "on test set": "test/",
    "for test data": "test/",
}
_BEGINNING = "[before the start of training step] datetime: "
_LOADED = r"load(?:ed|ing) checkpoint from .{1,500} at iteration (\d{1,18})"
_MEAN = r"/(?<=\d/)\d++\.\d++(?= *+\|)"  # some forks print one after each speed
_DURATION = r"(?:elapsed|remaining) time: [^|]*+"  # ms-swift's, as in `1h 22m 30s`
_BARE_FIELD = r"(?<=[a-z]) ++(?=(?:[-\d][\d.E+-]*+|NAN|INF) *+\|)"
_MILLISECONDS = "elapsed time per iteration (ms)"


class Megatron(Decoder):
    opening = _TRAINING

    def __init__(self) -> None:
        self._step: int | None = None
        self._end: int | None = None
        """Where training ends if it does so before the next line is due."""
        self._loaded = 0
        self._elapsed = 0.0

    def read(self, line: Line) -> Iterator[Event]:
        text = line.text
        if found := compiled(_TRAINING).search(text):
            step, total, values = int(found[1]), int(found[2]), _values(text[found.end() :])
            self._end = total if step < total < 2 * step - (self._step or step) else step
            self._advance(step, values.get(_MILLISECONDS, 0))
            yield Row(step, values, elapsed=self._elapsed)
        elif found := compiled(_VALIDATION).search(text):
            at = int(found["step"]) if found["step"] else self._step
            data = compiled(r"\d++-sample draw from ").sub("", found["data"].strip(" []"))
            group = _CLOSING.get(data, f"{data}/" if data else "")
            group += f"validation-{found['set']}/" if found["set"] else ""
            values = {group + n: v for n, v in fields(text[found.end() :], "|").items()}
            if at is not None:
                closing = data in _CLOSING
                yield Row(at, values, elapsed=self._elapsed, validation=True, closing=closing)
        elif _BEGINNING in text and line.ending:
            self._step, self._elapsed = None, 0.0
            yield Start(time=parse_time(text.partition(_BEGINNING)[2]))
        elif "using world size: " in text:
            self._loaded = 0
            yield Launch()
        elif "checkpoint from " in text and (loaded := compiled(_LOADED).search(text)):
            self._loaded = int(loaded[1])
        elif "[after training is done]" in text:
            self._step = self._end if self._step is not None else None
            yield FINISHED

    def _advance(self, step: int, milliseconds: float) -> None:
        """The time is a mean since the line before, or since the checkpoint."""
        first = self._loaded if 0 < self._loaded < step else 0 if step <= 100 else step - 1
        previous = first if self._step is None else self._step
        if milliseconds > 0:
            self._elapsed += max(0, step - previous) * milliseconds / 1000
        self._step = step


def _values(text: str) -> dict[str, float]:
    if "loss: " not in text:  # the earliest versions print no colon
        text = compiled(_BARE_FIELD).sub(": ", text)
    return fields(compiled(f"{_MEAN}|{_DURATION}").sub("", text), "|")


def detect(log: Log) -> Confidence:
    text = log.head_text
    ours = "elapsed time per iteration" in text and compiled(_TRAINING).search(text)
    return Confidence.CERTAIN if ours else Confidence.NONE


SOURCE = Source(
    name="megatron-console",
    summary="What Megatron-LM and Megatron-DeepSpeed print",
    steps="`iteration N/M`",
    times="the line's clock, or the start of training plus the time per iteration",
    detect=detect,
    decode=Megatron.decode,
)
