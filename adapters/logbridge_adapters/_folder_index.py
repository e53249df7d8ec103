"""Find run folders by key without reading all of them for each run.

A process scans the folders once. From then on it follows a file in which every importer announces
a folder before giving it a key. That file holds only hints: without it, a new process finds the
same runs.
"""

import json
import os
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path


class FolderIndex:
    def __init__(
        self, root: Path, hints: Path, scan: Callable[[], Iterable[tuple[Path, Collection[str]]]]
    ) -> None:
        self._root, self._hints, self._scan = root, hints, scan
        self._folders: dict[str, tuple[str, ...]] | None = None
        self._present: set[str] = set()
        self._offset = 0

    def candidates(self, keys: Collection[str]) -> list[Path]:
        """Every folder that has any of the keys, and perhaps others. The caller checks each."""
        names = self._named(keys)
        if any(name in self._present and not (self._root / name).exists() for name in names):
            self._folders = None  # the user has moved it
            names = self._named(keys)
        names = [name for name in names if (self._root / name).exists()]
        self._present.update(names)
        return [self._root / name for name in names]

    def announce(self, folder: Path, keys: Collection[str]) -> None:
        """Before the folder gets there or gets the keys, so that a kill cannot hide it."""
        from filelock import FileLock

        name = str(folder.relative_to(self._root))
        self._present.add(name)
        self._hints.parent.mkdir(parents=True, exist_ok=True)
        # Appending is not atomic on network disks; the first newline ends any half-written hint.
        with FileLock(f"{self._hints}.lock"), self._hints.open("a", encoding="ascii") as hints:
            hints.write(f"\n{json.dumps([name, *keys])}\n")

    def forget(self, folder: Path) -> None:
        """We moved or removed it ourselves, so its absence is no reason to scan again."""
        self._present.discard(str(folder.relative_to(self._root)))

    def _named(self, keys: Collection[str]) -> list[str]:
        size = os.path.getsize(self._hints) if self._hints.exists() else 0
        if self._folders is None or size < self._offset:
            self._folders, self._present, self._offset = {}, set(), 0
            try:
                for folder, own in self._scan():
                    self._present.add(name := str(folder.relative_to(self._root)))
                    self._add(name, *own)
            except BaseException:
                self._folders = None
                raise
        with suppress(FileNotFoundError), self._hints.open("rb") as hints:
            hints.seek(self._offset)
            for line in hints:
                if line.endswith(b"\n"):
                    self._offset += len(line)
                    with suppress(ValueError, TypeError):
                        self._add(*json.loads(line))
        return sorted({name for key in keys for name in self._folders.get(key, ())})

    def _add(self, name: str, *keys: str) -> None:
        assert self._folders is not None
        if not (os.path.isabs(name) or ".." in Path(name).parts):
            for key in keys:
                if name not in (known := self._folders.get(key, ())):
                    self._folders[key] = (*known, name)
