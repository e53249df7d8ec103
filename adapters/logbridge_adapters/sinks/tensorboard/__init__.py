"""TensorBoard event files: one folder for each run."""

import os

from logbridge.sinks import Setting, Sink, Tracker


def _open(logdir: str | os.PathLike[str] = "runs") -> Sink:
    from logbridge_adapters.sinks.tensorboard.sink import TensorBoardSink

    return TensorBoardSink(os.fspath(logdir))


TRACKER = Tracker(
    name="tensorboard",
    settings=[Setting("logdir", "Where run folders go. [default: ./runs]", "DIR")],
    open=_open,
)
