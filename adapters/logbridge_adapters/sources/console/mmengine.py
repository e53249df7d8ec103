"""`<timestamp>.log` and the terminal output of MMEngine and the OpenMMLab 2 toolboxes."""

from logbridge.scanning.numbers import compiled
from logbridge.sources import Confidence, Location, Log, NativeName, Source
from logbridge_adapters.sources.console._openmmlab import STEPS, OpenMMLab

_SIGN = r"(?:Epoch|Iter)\(train\) *+\[|- mmengine - INFO - (?:Epoch|Iter)\("


def detect(log: Log) -> Confidence:
    text = log.head_text
    ours = ("(train)" in text or "mmengine" in text) and compiled(_SIGN).search(text)
    return Confidence.CERTAIN if ours else Confidence.NONE


def run_folder(location: Location) -> Location | None:
    """Each launch writes `<timestamp>/<timestamp>.log`."""
    launch = location.parent
    is_dated = compiled(r"\d{8}_\d{6}").fullmatch(launch.name)
    return launch if is_dated and location.name.startswith(launch.name) else None


SOURCE = Source(
    name="mmengine-console",
    summary="MMEngine's text log (MMDetection 3, MMSegmentation 1, MMPreTrain)",
    steps=STEPS,
    times="the logging header",
    detect=detect,
    decode=OpenMMLab.decode,
    folder=run_folder,
    native=lambda _tracker, name: NativeName(name),
)
