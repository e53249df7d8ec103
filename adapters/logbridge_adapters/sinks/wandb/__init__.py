"""Weights & Biases: a project on a server, or a folder of runs for `wandb sync`."""

import os

from logbridge.errors import missing_extra
from logbridge.sinks import Setting, Sink, Tracker


def _open(project: str | None = None, entity: str | None = None, offline: bool = False) -> Sink:
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    try:
        from logbridge_adapters.sinks.wandb import sdk
    except ImportError as error:  # also an SDK that is too old, or a `wandb` folder in its place
        raise missing_extra("W&B", "wandb") from error
    from logbridge_adapters.sinks.wandb.offline import OfflineSink
    from logbridge_adapters.sinks.wandb.online import OnlineSink

    settings = sdk.load_settings(project, entity)
    if offline or settings.mode in ("offline", "dryrun"):
        return OfflineSink(settings)
    return OnlineSink(sdk.Client(settings))


TRACKER = Tracker(
    name="wandb",
    settings=(
        Setting("project", "W&B project. Default: WANDB_PROJECT, else uncategorized.", "NAME"),
        Setting("entity", "W&B team or user. Default: WANDB_ENTITY, else your own.", "NAME"),
        Setting("offline", "Write W&B runs to ./wandb, for `wandb sync` to upload later."),
    ),
    open=_open,
)
