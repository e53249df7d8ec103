"""From a word on the command line to the locations that it names."""

import glob
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import IO
from urllib.parse import unquote, urlsplit

from logbridge import registry
from logbridge.locations import LocalPath, Location, Piped, Url


def locate(path: str, scratch: Path) -> Location:
    if path == "-":
        return _spool(sys.stdin.buffer, scratch)
    if path.startswith("file://"):
        return LocalPath.of(unquote(urlsplit(path).path))
    if "://" in path:
        if any(path.partition("://")[0] in one.schemes for one in registry.sources().values()):
            return Url(path)
        from logbridge.discovery.remote import RemotePath

        return RemotePath.of(path, scratch)
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        with open(path, "rb") as pipe:
            return _spool(pipe, scratch)
    return LocalPath.of(path if os.path.lexists(path) else os.path.expanduser(path))


def matches(pattern: Location) -> tuple[Location, list[Location]]:
    """The folder in which a glob starts, and what it matches."""
    from logbridge.discovery.remote import RemotePath

    root, above = pattern, pattern
    while above.parent != above:
        root = above.parent if glob.has_magic(above.name) and not above.is_dir() else root
        above = above.parent
    if root == pattern:
        return root, []
    if isinstance(pattern, RemotePath):
        return root, _outermost(pattern.glob())
    assert isinstance(root, LocalPath)
    found = glob.glob(os.path.relpath(str(pattern), root.path), root_dir=root.path, recursive=True)
    return root, _outermost([LocalPath.of(root.path / name) for name in sorted(found)])


def steps(root: Location, location: Location) -> tuple[str, ...]:
    """The names that lead from the root down to the location; none if it is not below it."""
    names: list[str] = []
    while location != root:
        if location.surroundings == location:
            return ()
        names.append(location.name)
        location = location.surroundings
    return tuple(reversed(names))


def _outermost(found: list[Location]) -> list[Location]:
    """`**` matches a folder and all that is in it, which a walk of the folder meets anyway."""
    everything = set(found)
    return [one for one in found if one.parent not in everything]


def _spool(pipe: IO[bytes], scratch: Path) -> Piped:
    with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as spool:
        shutil.copyfileobj(pipe, spool)
    return Piped(Path(spool.name))
