"""Where a log is. Sources see only `Location`, so they work on disks, archives and buckets."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from logbridge.secrets import redact


class Location(ABC):
    """A file or folder. It is hashable and picklable, and its `str` holds no credentials."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def parent(self) -> "Location":
        """The enclosing folder; a root is its own parent."""

    @property
    def surroundings(self) -> "Location":
        """The parent, but from the top of an archive it leads on to the archive's folder."""
        return self.parent

    @abstractmethod
    def __truediv__(self, relative: str) -> "Location": ...

    @abstractmethod
    def is_file(self) -> bool: ...

    @abstractmethod
    def is_dir(self) -> bool: ...

    @abstractmethod
    def iterdir(self) -> Iterator["Location"]:
        """A folder's entries, by name."""

    @abstractmethod
    def open(self) -> IO[bytes]: ...

    @abstractmethod
    def modified(self) -> float: ...

    def size(self) -> int:
        with self.open() as stream:
            return stream.seek(0, os.SEEK_END)

    @property
    def growing(self) -> bool:
        """It is being followed, so points that later text could change are held back."""
        return False

    def address(self) -> str | None:
        """What says "the same place" from one import to the next, if anything does."""
        return str(self)


@dataclass(frozen=True)
class LocalPath(Location):
    path: Path

    @classmethod
    def of(cls, path: str | os.PathLike[str]) -> "LocalPath":
        return cls(Path(os.path.abspath(path)))

    def __str__(self) -> str:
        return str(self.path)

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def parent(self) -> Location:
        return LocalPath(self.path.parent)

    def __truediv__(self, relative: str) -> Location:
        return LocalPath(self.path / relative)

    def is_file(self) -> bool:
        return os.path.isfile(self.path)

    def is_dir(self) -> bool:
        return os.path.isdir(self.path)

    def iterdir(self) -> Iterator[Location]:
        return (self / name for name in sorted(os.listdir(self.path)))

    def open(self) -> IO[bytes]:
        return self.path.open("rb")

    def modified(self) -> float:
        return self.path.stat().st_mtime

    def address(self) -> str:
        return os.path.realpath(self.path)


class _Lone(Location):
    """A location with no folder around it."""

    @property
    def parent(self) -> Location:
        return Url("")

    def __truediv__(self, relative: str) -> Location:
        return Url("")

    def is_dir(self) -> bool:
        return False

    def iterdir(self) -> Iterator[Location]:
        return iter(())

    def modified(self) -> float:
        return time.time()


@dataclass(frozen=True)
class Piped(_Lone):
    """Standard input or another pipe, kept in a temporary file so that it can be read again."""

    spool: Path

    def __str__(self) -> str:
        return "stdin"

    @property
    def name(self) -> str:
        return "stdin"

    def is_file(self) -> bool:
        return True

    def open(self) -> IO[bytes]:
        return self.spool.open("rb")

    def address(self) -> None:
        return None


@dataclass(frozen=True)
class Url(_Lone):
    """An address that one source understands by its scheme, such as a tracker's server."""

    url: str

    def __str__(self) -> str:
        return redact(self.url)

    @property
    def name(self) -> str:
        return str(self).rstrip("/").rpartition("/")[2]

    def is_file(self) -> bool:
        return False

    def open(self) -> IO[bytes]:
        raise FileNotFoundError(str(self))
