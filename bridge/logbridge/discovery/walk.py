"""From what the user named to the logs that are there."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeAlias

from logbridge import registry
from logbridge.discovery.bundles import Bundle, Found, bundle
from logbridge.discovery.detection import UnrecognisedError, detect
from logbridge.errors import InputError, LogbridgeError, UsageError
from logbridge.locations import LocalPath, Location, Piped, Url
from logbridge.options import Options
from logbridge.sources import Log, Source

PathLike: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class Problem:
    """An input that gives no run."""

    source: str
    message: str
    skipped: bool = False
    """It was left out on purpose."""

    def __str__(self) -> str:
        return f"{self.source}: {self.message}"


def discover(
    paths: Iterable[PathLike], options: Options, scratch: Path
) -> Iterator[Bundle | Problem]:
    """`scratch` holds piped input for as long as the bundles are in use."""
    found: dict[Found, None] = {}
    for path in paths:
        location = _locate(os.fspath(path), scratch)
        try:
            found.update(dict.fromkeys(_logs_at(location, options)))
        except UsageError:
            raise
        except (LogbridgeError, OSError) as error:
            yield Problem(str(location), describe(error))
    yield from bundle(found, options)


def describe(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)


def _locate(path: str, scratch: Path) -> Location:
    if path == "-":
        return _spool(sys.stdin.buffer, scratch)
    if "://" in path:
        return Url(path)
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        with open(path, "rb") as pipe:
            return _spool(pipe, scratch)
    return LocalPath.of(path)


def _spool(pipe: IO[bytes], scratch: Path) -> Piped:
    with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as spool:
        shutil.copyfileobj(pipe, spool)
    return Piped(Path(spool.name))


def _logs_at(location: Location, options: Options) -> list[Found]:
    if isinstance(location, Url):
        scheme = location.url.partition("://")[0]
        for source in registry.sources().values():
            if scheme in source.schemes:
                return list(_parts(location, source, options))
        raise InputError(f"no format reads {scheme}:// addresses")
    if location.is_file():
        return list(_parts(location, detect(location, options), options))
    if not location.is_dir():
        raise InputError("there is no such file or folder")
    if logs := list(_walk(location, options)):
        return logs
    raise InputError("no training log was recognised in this folder")


def _walk(folder: Location, options: Options) -> Iterator[Found]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _walk(entry, options)
        elif entry.is_file():
            try:
                yield from _parts(entry, detect(entry, options), options)
            except UnrecognisedError:
                continue


def _parts(location: Location, source: Source, options: Options) -> Iterator[Found]:
    parts = source.parts(Log(location, options)) if source.parts else [None]
    folder = source.folder(location)
    return (Found(location, source.name, folder, part) for part in parts)
