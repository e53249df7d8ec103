"""What the Trainer's state file and its console have in common."""

import re

from logbridge.sources import NativeName

_WANDB_SUMMARY = {
    "train_runtime",
    "train_samples_per_second",
    "train_steps_per_second",
    "train_loss",
    "total_flos",
}


def native_name(tracker: str, name: str) -> NativeName:
    """As the callbacks in `transformers.integrations` name a series."""
    if tracker == "mlflow":
        return NativeName(re.sub(r"[^0-9A-Za-z_\-. :/]", "_", name))
    if tracker == "wandb" and name in _WANDB_SUMMARY:
        return NativeName(name)
    if name.startswith(("eval_", "test_")):
        return NativeName(name.replace("_", "/", 1))
    return NativeName(f"train/{name}")
