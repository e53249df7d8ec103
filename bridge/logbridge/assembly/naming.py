"""What a person would call a run."""

import re

from logbridge.locations import Location

_SUFFIXES = re.compile(
    r"(?i)(?:\.(?:gz|bz2|xz|zstd?|log|txt|out|err|jsonl?|ndjson|[ct]sv|md|stdout|stderr))+$"
)
_SAYS_NOTHING = re.compile(
    r"(?i)(?>[-_. ]|train(?:er|ing)?|state|logging|logs?|metrics?|results?|progress|history"
    r"|scalars|summary|std(?:out|err)|output|out|nohup|console|vis|data|files|none"
    r"|tensorboard|tb|summaries|runs|lightning|checkpoints?(?:-\d+)?|events\.out\.tfevents.*)*+"
)
_NEEDS_ITS_PARENT = re.compile(r"(?i)version_\d+|\d{1,4}|[\d_T-]{13,19}")


def default_name(location: Location, numbered: bool = True) -> str:
    """The nearest name on the path that says something, so never `trainer_state`."""
    own = _SUFFIXES.sub("", location.name)
    for _ in range(3):
        name = _SUFFIXES.sub("", location.name)
        if numbered and _NEEDS_ITS_PARENT.fullmatch(name) and location.parent.name:
            return f"{default_name(location.parent, numbered=False)}-{name}"
        if not _SAYS_NOTHING.fullmatch(name):
            return name
        location = location.parent
    return own or "run"
