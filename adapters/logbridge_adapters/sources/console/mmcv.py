"""The text log of MMCV 1's runners."""

from logbridge.scanning.numbers import compiled
from logbridge.sources import Confidence, Log, Source
from logbridge_adapters.sources.console._openmmlab import STEPS, OpenMMLab

_SIGN = (
    r"(?:Epoch \[\d++\]|Iter )\[\d++/\d++\]\s++\w{0,40}?lr\w{0,40}+: .{0,400}?eta: "
    r"|- INFO - Epoch\(val\) \[\d++\]\[\d++\]\s"
)


def detect(log: Log) -> Confidence:
    text = log.head_text
    ours = ("data_time: " in text or "Epoch(val)" in text) and compiled(_SIGN).search(text)
    return Confidence.CERTAIN if ours else Confidence.NONE


SOURCE = Source(
    name="mmcv-console",
    summary="MMCV's text log (MMDetection 2, MMSegmentation 0, MMClassification)",
    steps=STEPS,
    times="the logging header",
    detect=detect,
    decode=OpenMMLab.decode,
)
