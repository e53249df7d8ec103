"""What the Hugging Face Trainer prints: dicts with no step, between the states of a bar."""

from collections.abc import Iterator

from logbridge.events import Event
from logbridge.scanning.bars import last_bar
from logbridge.scanning.numbers import compiled
from logbridge.sources import Confidence, Log, Source
from logbridge_adapters.sources._transformers import native_name
from logbridge_adapters.sources.console.hf.dicts import split_dicts

_TRAINING_NAMES = {"loss", "learning_rate", "epoch"}
_OWN_LOSS = r"\bloss ?[:=] ?(?:\d|nan)"
_OWN_STEP = r"(?im)^\W{0,4}(?:epoch|step|iter)\w{0,6}\W{1,3}\d.{0,80}?\bloss\b"
_MANY_LINES = 20
_FEW_LINES = 3


def detect(log: Log) -> Confidence:
    if "'epoch': " not in log.head_text and "_runtime': " not in log.head_text:
        return Confidence.NONE
    confidence, is_timed = Confidence.NONE, False
    for line in log.head:
        for _, entry in split_dicts(line.text):
            if entry and entry.values.keys() >= _TRAINING_NAMES:
                return Confidence.CERTAIN
            is_timed |= bool(entry and entry.values.keys() & {"train_runtime", "eval_runtime"})
            if entry and not confidence and "loss" in entry.values:
                confidence = Confidence.GENERIC
    if is_timed and (confidence or not _has_own_curve(log.head_text)):
        return Confidence.CERTAIN
    # A home-made loop can print `loss` and `epoch` too, but seldom beside a bar.
    has_bar = confidence and any(last_bar(line.text) for line in log.head)
    return Confidence.LIKELY if has_bar else Confidence.NONE


def _has_own_curve(text: str) -> bool:
    """A script that prints its losses in its own way has its curve there, and not in the dicts."""
    only_evaluates = "'epoch': " not in text and "'train_runtime': " not in text
    if only_evaluates and len(compiled(_OWN_STEP).findall(text)) >= _FEW_LINES:
        return True
    return len(compiled(_OWN_LOSS).findall(text)) >= _MANY_LINES


def decode(log: Log) -> Iterator[Event]:
    from logbridge_adapters.sources.console.hf import reader

    return reader.decode(log)


SOURCE = Source(
    name="hf-console",
    summary="Hugging Face Trainer's console output, TRL's and LLaMA-Factory's included",
    steps="the training bar, checked against `epoch` and the logging interval",
    times="the last clock line before the bar, plus the bar's elapsed time",
    detect=detect,
    decode=decode,
    native=native_name,
)
