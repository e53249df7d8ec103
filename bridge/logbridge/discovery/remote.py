"""Files and folders behind any fsspec URL."""

import posixpath
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, TypeAlias

from logbridge.discovery.streams import explained, explaining
from logbridge.errors import InputError, missing_extra
from logbridge.locations import Location
from logbridge.scratch import made_once
from logbridge.secrets import redact

_Info: TypeAlias = Mapping[str, Any]

# The default of many megabytes would fetch a whole file for the sake of its head.
_BLOCK_BYTES = 256 * 2**10
_TIME_FIELDS = ("mtime", "LastModified", "last_modified", "updated", "time", "created")


@dataclass(frozen=True, repr=False)
class RemotePath(Location):
    url: str
    """As the user gave it: it says which file system this is, and may hold credentials."""
    path: str
    scratch: Path
    """Listings are cached for as long as one job lasts."""

    @classmethod
    def of(cls, url: str, scratch: Path) -> "RemotePath":
        return cls(url, _opened(url, scratch)[1].rstrip("/"), scratch)

    def __str__(self) -> str:
        return redact(self.address())

    def __repr__(self) -> str:
        return f"RemotePath({self})"

    def address(self) -> str:
        if self._is_web:
            return self.path.partition("?")[0]  # a signature changes from one day to the next
        first, link, rest = self.url.partition("::")
        given = _opened(self.url, self.scratch)[1].strip("/")
        outer, found, _ = first.rpartition(given) if given else (first, "/", "")
        if not found or "://" not in outer:
            return str(self._system.unstrip_protocol(self.path))
        return redact(f"{outer}{self.path.lstrip('/')}{link}{rest}")

    @property
    def name(self) -> str:
        return posixpath.basename(self.path.partition("?")[0] if self._is_web else self.path)

    @property
    def parent(self) -> Location:
        above = posixpath.dirname(self.path.partition("?")[0] if self._is_web else self.path)
        is_top = above.endswith(":") or (not above and "::" not in self.url)
        return self if is_top else replace(self, path=above)

    def __truediv__(self, relative: str) -> Location:
        return replace(self, path=posixpath.join(self.path, relative))

    def is_file(self) -> bool:
        return self._info().get("type") in ("file", "link")

    def is_dir(self) -> bool:
        return self._info().get("type") == "directory"

    def iterdir(self) -> Iterator[Location]:
        return (self / name for name in sorted({} if self._is_web else _listing(self)))

    def open(self) -> IO[bytes]:
        with _reading():
            if self._is_web:  # many servers cannot send part of a file
                copy = made_once(self.scratch, self.path, lambda to: self._download(to))
                return copy.open("rb")
            return explained(self._system.open(self.path, block_size=_BLOCK_BYTES), _reading)

    def modified(self) -> float:
        info = self._info()
        stated = next((info[name] for name in _TIME_FIELDS if info.get(name)), None)
        with suppress(ValueError):
            stated = datetime.fromisoformat(stated) if isinstance(stated, str) else stated
        if isinstance(stated, datetime):
            return stated.timestamp()
        return float(stated) if isinstance(stated, int | float) else time.time()

    def size(self) -> int:
        return int(self._info().get("size") or 0)

    def glob(self) -> list[Location]:
        with _reading():
            found = [] if self._is_web else sorted(self._system.glob(self.path))
        return [replace(self, path=path.rstrip("/")) for path in found]

    @property
    def _system(self) -> Any:
        return _opened(self.url, self.scratch)[0]

    @property
    def _is_web(self) -> bool:
        return self.url.startswith(("http://", "https://"))

    def _download(self, target: Path) -> None:
        self._system.get_file(self.path, str(target))

    def _info(self) -> _Info:
        """One listing answers for a whole folder, but a user may have no right to list."""
        if self._is_web and self.path != self.url.rstrip("/"):
            return {}  # only the address that was given is ever asked for
        if isinstance(parent := self.parent, RemotePath) and parent != self and not self._is_web:
            with suppress(InputError):
                return _listing(parent).get(self.name, {})
        return _own_info(self)


@lru_cache(maxsize=32)
def _opened(url: str, scratch: Path) -> tuple[Any, str]:
    from fsspec.core import url_to_fs

    try:
        system, path = url_to_fs(url, skip_instance_cache=True, use_listings_cache=False)
    except ImportError as error:
        if url.startswith(("s3://", "s3a://")):
            raise InputError(str(missing_extra("Reading from S3", "s3"))) from error
        raise InputError(f"its file system is not installed: {error}") from error
    except Exception as error:
        raise InputError(f"this address cannot be opened ({redact(str(error))})") from error
    return system, path


@lru_cache(maxsize=256)
def _listing(folder: RemotePath) -> dict[str, _Info]:
    with suppress(FileNotFoundError, NotADirectoryError), _reading():
        entries = folder._system.ls(folder.path, detail=True)
        named = ((entry["name"].rstrip("/"), entry) for entry in entries)
        return {posixpath.basename(path): entry for path, entry in named if path != folder.path}
    return {}


@lru_cache(maxsize=256)
def _own_info(location: RemotePath) -> _Info:
    with suppress(FileNotFoundError), _reading():
        return dict(location._system.info(location.path))
    return {}


def _reading() -> AbstractContextManager[None]:
    return explaining("it cannot be fetched; check the address and your login")
