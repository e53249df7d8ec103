"""The run folders of a log directory."""

import errno
import os
import re
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from logbridge_adapters._sidecar import SIDECAR_NAME, Sidecar

_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069/\\:*?"<>|]')
_MAX_NAME_BYTES = 200


class RunFolders:
    """Finds our runs wherever the user has moved them within the log directory."""

    def __init__(self, logdir: Path) -> None:
        self._logdir = logdir

    def __iter__(self) -> Iterator[tuple[Path, Sidecar]]:
        pending = [str(self._logdir)]
        while pending:
            folder = pending.pop()
            if sidecar := sidecar_in(Path(folder)):
                yield Path(folder), sidecar
                continue
            try:
                with os.scandir(folder) as entries:
                    pending += (
                        entry.path
                        for entry in entries
                        if entry.is_dir(follow_symlinks=False) and not entry.name.startswith(".")
                    )
            except (FileNotFoundError, PermissionError):
                continue


def sidecar_in(folder: Path) -> Sidecar | None:
    try:
        return Sidecar.decode((folder / SIDECAR_NAME).read_bytes())
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None


def folder_name(name: str) -> str:
    """A run's name as one plain, visible path component."""
    safe = _UNSAFE.sub("_", name).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    return re.sub(r"^\.|[. ]$", "_", safe) or "run"


def move_to_free_name(
    folder: Path, parent: Path, name: str, announce: Callable[[Path], None]
) -> Path:
    """`name`, or else `name-2`, `name-3` and so on."""
    parent.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        target = parent / (folder_name(name) + (f"-{number}" if number > 1 else ""))
        if target == folder:
            break
        try:
            if not os.path.lexists(target):
                announce(target)
                return folder.rename(target)
        except OSError as error:  # another importer took the name first
            if error.errno not in (errno.EEXIST, errno.ENOTEMPTY):
                raise
    return folder
