"""Where runs go."""

from datetime import tzinfo

from logbridge import registry, templates
from logbridge.errors import InputError, UsageError
from logbridge.run import Run
from logbridge.secrets import redact
from logbridge.sinks import Address, Addressed, Sink


class Target:
    """A tracker with its settings: `Target("mlflow", experiment="baselines")`."""

    def __init__(self, tracker: str, /, **settings: object) -> None:
        known = [setting.name for setting in registry.tracker(tracker).settings]
        if unknown := sorted(settings.keys() - known):
            raise UsageError(f"{tracker} has no setting {unknown[0]!r}; it has {', '.join(known)}")
        self.tracker = tracker
        self.settings = {name: value for name, value in settings.items() if value is not None}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Target) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.tracker, *sorted(map(str, self.settings.values()))))

    def __repr__(self) -> str:
        settings = (f", {name}={redact(str(value))!r}" for name, value in self.settings.items())
        return f"Target({self.tracker!r}{''.join(settings)})"


def open_sink(target: Target) -> Sink:
    return registry.tracker(target.tracker).open(**target.settings)


def address_of(target: Target, sink: Sink) -> Address:
    if isinstance(sink, Addressed):
        return sink.address()
    secret = {n: redact(v) for n, v in target.settings.items() if isinstance(v, str)}
    return Address(target.settings, {**target.settings, **secret})


def templates_of(target: Target) -> dict[str, str]:
    """The settings that have to be filled in for each run."""
    texts = {name: str(target.settings.get(name, "")) for name in _per_run(target)}
    templates.check(texts.values())
    return {name: text for name, text in texts.items() if "{" in text}


def without_templates(target: Target) -> Target:
    return Target(target.tracker, **target.settings | dict.fromkeys(templates_of(target)))


def target_for(run: Run, target: Target, zone: tzinfo | None) -> Target:
    """The one place to which this run goes, by the templates and the manifest."""
    listed = {name: text for name, text in run._asked.settings.items() if name in _per_run(target)}
    filled = {
        name: templates.fill(text, run, zone)
        for name, text in (templates_of(target) | listed).items()
    }
    for name, text in filled.items():
        if not text.strip():
            raise InputError(f"the template for --{name} gives no text for this run")
    return Target(target.tracker, **target.settings | filled) if filled else target


def _per_run(target: Target) -> list[str]:
    return [one.name for one in registry.tracker(target.tracker).settings if one.per_run]
