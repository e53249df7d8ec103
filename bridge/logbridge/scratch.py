"""A job's temporary folder. Each machine that works for the job has one of the same name."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def new_scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="logbridge-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def made_once(scratch: Path, what: str, make: Callable[[Path], None]) -> Path:
    """The file that `make` writes. Of a machine's processes, only the first has to make it."""
    from filelock import FileLock

    folder = _here(scratch)
    path = folder / hashlib.sha256(what.encode("utf-8", "backslashreplace")).hexdigest()[:32]
    if not path.exists():
        folder.mkdir(mode=0o700, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                draft = path.with_suffix(".draft")
                draft.unlink(missing_ok=True)
                make(draft)
                draft.replace(path)
    return path


def remove_scratch(scratch: Path) -> None:
    shutil.rmtree(_here(scratch), ignore_errors=True)


def _here(scratch: Path) -> Path:
    return scratch if scratch.is_dir() else Path(tempfile.gettempdir(), scratch.name)
