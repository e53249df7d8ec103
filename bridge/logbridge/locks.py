"""File locks for sinks. The system releases them when a process dies, however it dies."""

import getpass
import hashlib
import tempfile
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path

_STRIPES = 256


@contextmanager
def folder_lock(folder: Path, keys: Collection[str]) -> Iterator[None]:
    """Lock the keys against everyone who shares the folder."""
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        # Keys share a fixed set of files, taken in order so that no two holders wait on each other.
        for stripe in sorted({int(_hashed(key), 16) % _STRIPES for key in keys}):
            held.enter_context(FileLock(folder / f"{stripe:02x}.lock"))
        yield


def machine_lock(scope: str, keys: Collection[str]) -> AbstractContextManager[None]:
    """Lock the keys against this user's other importers on this machine."""
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        user = ""
    folder = Path(tempfile.gettempdir(), f"logbridge-locks-{_hashed(user)}", _hashed(scope))
    return folder_lock(folder, keys)


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:8]
