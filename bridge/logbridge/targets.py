"""Where runs go."""

from logbridge import registry
from logbridge.errors import UsageError
from logbridge.sinks import Sink


class Target:
    """A tracker with its settings: `Target("mlflow", experiment="baselines")`."""

    def __init__(self, tracker: str, /, **settings: object) -> None:
        known = [setting.name for setting in registry.tracker(tracker).settings]
        if unknown := sorted(settings.keys() - known):
            raise UsageError(f"{tracker} has no setting {unknown[0]!r}; it has {', '.join(known)}")
        self.tracker = tracker
        self.settings = {name: value for name, value in settings.items() if value is not None}


def open_sink(target: Target) -> Sink:
    return registry.tracker(target.tracker).open(**target.settings)
