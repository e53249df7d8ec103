"""Weights & Biases: a project on a server, or a folder of runs for `wandb sync`."""

import os

from logbridge.errors import missing_extra
from logbridge.sinks import Setting, Sink, Tracker


def _open(project: str | None = None, entity: str | None = None, offline: bool = False) -> Sink:
    from logbridge_adapters.sinks.wandb.place import find_place

    place = find_place(project, entity)
    if offline or place.mode in ("offline", "dryrun"):
        from logbridge_adapters.sinks.wandb.offline import OfflineSink

        return OfflineSink(place)
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    try:
        from logbridge_adapters.sinks.wandb.sdk import Client
    except ImportError as error:  # also an SDK that is too old, or a `wandb` folder in its place
        raise missing_extra("Uploading to W&B", "wandb") from error
    from logbridge_adapters.sinks.wandb.online import OnlineSink

    return OnlineSink(Client(place))


TRACKER = Tracker(
    name="wandb",
    settings=(
        Setting(
            "project",
            "W&B project, or a template. Default: WANDB_PROJECT, else uncategorized.",
            "NAME",
            per_run=True,
        ),
        Setting("entity", "W&B team or user. Default: WANDB_ENTITY, else your own.", "NAME"),
        Setting("offline", "Write W&B runs to ./wandb, for `wandb sync` to upload later."),
    ),
    open=_open,
)
