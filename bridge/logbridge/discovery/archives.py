"""Zip and tar archives as folders.

A zip is read in place. A tar can only be read from its start, so each machine copies its members
once into a plain zip in the job's temporary folder. No member's name ever becomes a path on disk.
"""

import shutil
import stat
import struct
import tarfile
import time
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import IO

from logbridge.discovery.clutter import is_bulk
from logbridge.discovery.streams import explained, explaining
from logbridge.errors import InputError
from logbridge.limits import (
    EXPANSION_ALLOWANCE_BYTES,
    MAX_ARCHIVE_MEMBERS,
    MAX_EXPANSION_RATIO,
    MAX_NESTING,
)
from logbridge.locations import Location
from logbridge.reading.compression import decompressed
from logbridge.scratch import made_once

_UNIX_TIME_FIELD = 0x5455
_DAMAGED = "the archive is damaged or cut off"


@dataclass(frozen=True)
class Archive:
    file: Location
    is_tar: bool
    scratch: Path
    with_bulk: bool
    """Whether weights and media are wanted too, as attachments."""

    @classmethod
    def of(cls, file: Location, scratch: Path, with_bulk: bool) -> "Archive | None":
        """By its first bytes."""
        with file.open() as raw:
            if raw.read(4) == b"PK\3\4":
                return cls(file, False, scratch, with_bulk)
            raw.seek(0)
            head = decompressed(raw).read(512)
        is_tar = head[257:263] in (b"ustar\0", b"ustar ")
        return cls(file, True, scratch, with_bulk) if is_tar else None

    def refused(self) -> list[str]:
        """The members whose paths lead out of the archive, or absurdly deep into it."""
        return _contents(self).refused


@dataclass(frozen=True)
class Member(Location):
    archive: Archive
    parts: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "/".join([str(self.archive.file), *self.parts])

    @property
    def name(self) -> str:
        if self.parts:
            return self.parts[-1]
        return self.archive.file.name.rpartition(".")[0].removesuffix(".tar") or "archive"

    @property
    def parent(self) -> Location:
        return Member(self.archive, self.parts[:-1])

    @property
    def surroundings(self) -> Location:
        return self.parent if self.parts else self.archive.file.parent

    def __truediv__(self, relative: str) -> Location:
        return Member(self.archive, self.parts + _parts(relative))

    def is_file(self) -> bool:
        return self.parts in _contents(self.archive).files

    def is_dir(self) -> bool:
        return not self.parts or self.parts in _contents(self.archive).folders

    def iterdir(self) -> Iterator[Location]:
        names = sorted(_contents(self.archive).folders.get(self.parts, ()))
        return (Member(self.archive, (*self.parts, name)) for name in names)

    def open(self) -> IO[bytes]:
        contents = _contents(self.archive)
        if (entry := contents.files.get(self.parts)) is None:
            raise FileNotFoundError(2, "No such file in the archive", str(self))
        if entry.flag_bits & 1:
            raise InputError("it is encrypted; unpack the archive first")
        # `zipfile` expands the other methods with no bound, whatever size the entry states.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("it is not packed with deflate, as is usual; unpack the archive first")
        _refuse_expansion(entry.file_size, entry.compress_size)
        with _reading():
            return explained(contents.zip.open(entry), _reading)

    def modified(self) -> float:
        entry = _contents(self.archive).files.get(self.parts)
        return _modified(entry) if entry else self.archive.file.modified()

    def size(self) -> int:
        return _contents(self.archive).files[self.parts].file_size

    def address(self) -> str | None:
        outer = self.archive.file.address()
        return outer and "/".join([outer, *self.parts])


@dataclass
class _Contents:
    stream: IO[bytes]
    zip: zipfile.ZipFile
    files: dict[tuple[str, ...], zipfile.ZipInfo] = field(default_factory=dict)
    folders: dict[tuple[str, ...], set[str]] = field(default_factory=lambda: defaultdict(set))
    refused: list[str] = field(default_factory=list)

    def __del__(self) -> None:
        self.stream.close()


@lru_cache(maxsize=8)
def _contents(archive: Archive) -> _Contents:
    if archive.is_tar:
        plain = made_once(archive.scratch, f"tar {archive.file!r}", lambda to: _repack(archive, to))
        stream: IO[bytes] = plain.open("rb")
    else:
        stream = archive.file.open()
    try:
        with _reading():
            contents = _Contents(stream, zipfile.ZipFile(stream))
    except InputError:
        stream.close()
        raise
    for entry in contents.zip.infolist():
        parts = _parts(entry.filename.replace("\\", "/"))
        if not parts or entry.is_dir() or stat.S_ISLNK(entry.external_attr >> 16):
            continue
        if ".." in parts or len(parts) > MAX_NESTING:
            contents.refused.append(entry.filename)
            continue
        contents.files[parts] = entry
        for depth, name in enumerate(parts):
            contents.folders[parts[:depth]].add(name)
    # Members can overlap, so that each is modest and all together are not.
    wanted = (entry for parts, entry in contents.files.items() if not is_bulk(parts[-1]))
    _refuse_expansion(sum(entry.file_size for entry in wanted), stream.seek(0, 2))
    return contents


def _repack(archive: Archive, target: Path) -> None:
    with _reading(), archive.file.open() as raw, zipfile.ZipFile(target, "w") as plain:
        stream = decompressed(raw, on_cut=_refuse_cut)
        # Where it can seek, it never has to read the weights that it passes over.
        with tarfile.open(fileobj=stream, mode="r:" if stream is raw else "r|") as tar:
            for number, member in enumerate(iter(tar.next, None)):
                tar.members.clear()  # type: ignore[attr-defined]
                if number >= MAX_ARCHIVE_MEMBERS:
                    raise InputError(f"it passes the limit of {MAX_ARCHIVE_MEMBERS:,} members")
                wanted = archive.with_bulk or not is_bulk(member.name.rpartition("/")[2])
                if wanted and member.isreg() and not member.issparse():
                    _copy(member, tar, plain)


def _copy(member: tarfile.TarInfo, tar: tarfile.TarFile, plain: zipfile.ZipFile) -> None:
    name = member.name.encode("utf-8", "replace").decode()
    entry = zipfile.ZipInfo(name)
    # A tar that was appended to holds a name twice. The later one counts, and needs no warning.
    plain.NameToInfo.pop(entry.filename, None)
    entry.extra = struct.pack("<HHBI", _UNIX_TIME_FIELD, 5, 1, int(member.mtime) % 2**32)
    entry.file_size = member.size
    content = tar.extractfile(member)
    assert content
    with plain.open(entry, "w") as copy:
        shutil.copyfileobj(content, copy)


def _modified(entry: zipfile.ZipInfo) -> float:
    """A zip's own field has no zone, so the Unix time that most tools add is better."""
    extra = entry.extra
    while len(extra) >= 9:
        kind, size, flags, seconds = struct.unpack_from("<HHBI", extra)
        if kind == _UNIX_TIME_FIELD and flags & 1:
            return float(seconds)
        extra = extra[4 + size :]
    return time.mktime((*entry.date_time, 0, 0, -1))


def _parts(path: str) -> tuple[str, ...]:
    return tuple(part for part in path.split("/") if part not in ("", "."))


def _refuse_expansion(size: int, packed_size: int) -> None:
    if size > max(EXPANSION_ALLOWANCE_BYTES, MAX_EXPANSION_RATIO * packed_size):
        raise InputError(
            f"it expands more than {MAX_EXPANSION_RATIO} times, the limit on compressed input; "
            "unpack the archive first if it really holds logs"
        )


def _refuse_cut() -> None:
    raise InputError(f"{_DAMAGED}; unpack what is left of it, and import that")


def _reading() -> AbstractContextManager[None]:
    return explaining(_DAMAGED)
