"""Writes that a kill or a full disk leaves either done or not begun."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def replacing(path: Path, scratch: Path | None = None) -> Iterator[IO[bytes]]:
    """A stream whose content takes the file's place at the end. `scratch` is on the same disk."""
    draft = (scratch or path.parent) / f".{uuid.uuid4().hex}.tmp"
    try:
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def scratch_folder(beside: Path) -> Iterator[Path]:
    """A folder in which to build something that is then moved into place."""
    folder = beside.parent / f".logbridge-{uuid.uuid4().hex}.tmp"
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def inside(folder: Path, name: str) -> Path:
    """Where a relative name from a log goes: never outside the folder."""
    parts = [part for part in name.replace("\\", "/").split("/") if part.strip(". ")]
    return folder.joinpath(*(part.replace(":", "_").replace("\0", "_") for part in parts or ["_"]))
