"""What the frameworks' own integrations call a series, for each log that they leave."""

import re

from logbridge.sources import NativeName


def lightning_native(tracker: str, name: str) -> NativeName:
    return NativeName(re.sub(r"[^a-zA-Z0-9_/. -]+", "", name) if tracker == "mlflow" else name)


def ultralytics_native(tracker: str, name: str) -> NativeName:
    """`name` is a column of results.csv. Only the MLflow integration counts epochs from 0."""
    return NativeName(re.sub(r"[()]", "", name), -1) if tracker == "mlflow" else NativeName(name)
