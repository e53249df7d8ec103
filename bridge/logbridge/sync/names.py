"""Names that a tracker accepts. Two names never become one."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

from logbridge.assembly.history import digest
from logbridge.assembly.params import storable
from logbridge.sinks import Limits

_SPELLED = {"@": "_at_", "%": "_pct"}


def legal_names(
    names: Iterable[str], limits: Limits, reserved: str | None = None
) -> dict[str, str]:
    """Each name to its stored name. A name that is legal already always keeps itself."""
    wanted = {name: _legal(name, limits, reserved) for name in names}
    taken = {name for name, legal in wanted.items() if name == legal}
    files: set[str] = set()
    folders: set[str] = set()
    result = {}
    for name, legal in wanted.items():
        if limits.names_are_files:
            legal = _beside(legal, files, folders)
        if legal != name and legal in taken:
            numbered = (f"{legal[: limits.name_length - 8]}_{n}" for n in count(2))
            legal = next(free for free in numbered if free not in taken and free not in folders)
        taken.add(legal)
        result[name] = legal
        if limits.names_are_files:
            files.add(legal)
            folders.update(legal[: slash.start()] for slash in re.finditer("/", legal))
    return result


def _legal(name: str, limits: Limits, reserved: str | None) -> str:
    legal = storable(name)
    if limits.illegal_characters and re.search(limits.illegal_characters, legal):
        composed = unicodedata.normalize("NFC", legal)
        legal = re.sub(limits.illegal_characters, lambda bad: _SPELLED.get(bad[0], "_"), composed)
    if limits.names_are_paths:
        legal = "/".join(part if part.strip(".") else "_" for part in legal.split("/"))
        legal = re.sub(r"^\.\.", "__", legal)
    if not legal or (reserved and re.fullmatch(reserved, legal)):
        legal += "_"
    measure = len(legal.encode()) if limits.names_are_files else len(legal)
    if measure > limits.name_length:
        room = (limits.name_length - 9) * len(legal) // measure
        legal = f"{legal[:room]}_{digest(name, length=8)}"
    return legal


def _beside(name: str, files: set[str], folders: set[str]) -> str:
    """A name that is neither inside an earlier file nor an earlier name's folder."""
    for slash in re.finditer("/", name):
        if name[: slash.start()] in files:
            name = f"{name[: slash.start()]}_{name[slash.end() :]}"
    while name in folders:
        name += "_"
    return name
