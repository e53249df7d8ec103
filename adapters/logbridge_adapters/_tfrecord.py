"""The framing of event files: `u64 length | crc(length) | payload | crc(payload)`."""

import struct
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import IO

import google_crc32c

MAX_RECORD_BYTES = 2**31
"""Protocol buffers end here, so no writer can have made a longer record."""

_LENGTH = struct.Struct("<Q")
_CHECKSUM = struct.Struct("<I")
_HEADER_BYTES, _CHECKSUM_BYTES = 12, 4
_CHUNK_BYTES = 2**20


class BadRecord(Exception):
    """Nothing from `offset` on was read."""

    def __init__(self, offset: int) -> None:
        super().__init__(f"the record at byte {offset:,} cannot be read")
        self.offset = offset


class TornRecord(BadRecord):
    """The file ends inside a record: its writer is still at work, or was killed."""


class CorruptRecord(BadRecord):
    """A checksum is wrong, or a length is impossible."""


def frame(payload: bytes) -> bytes:
    return _header(len(payload)) + payload + _CHECKSUM.pack(_checksum(payload))


def records(stream: IO[bytes], skip: Callable[[int], None] | None = None) -> Iterator[bytes]:
    """Each payload in turn. Offsets count from where the stream stood.

    A damaged payload does not hide the next record: `skip` gets its offset, and reading goes on.
    """
    offset = 0
    while header := stream.read(_HEADER_BYTES):
        if len(header) < _HEADER_BYTES:
            raise TornRecord(offset)
        if (length := _length(header)) is None:
            raise CorruptRecord(offset)
        size = length + _CHECKSUM_BYTES
        body = stream.read(size) if size <= _CHUNK_BYTES else _read_long(stream, size)
        if len(body) < size:
            raise TornRecord(offset)
        payload = body[:length]
        if _checksum(payload) == _CHECKSUM.unpack_from(body, length)[0]:
            yield payload
        elif skip:
            skip(offset)
        else:
            raise CorruptRecord(offset)
        offset += _HEADER_BYTES + size


@lru_cache(maxsize=1024)  # a file has few different lengths
def _header(length: int) -> bytes:
    packed = _LENGTH.pack(length)
    return packed + _CHECKSUM.pack(_checksum(packed))


@lru_cache(maxsize=1024)
def _length(header: bytes) -> int | None:
    length: int = _LENGTH.unpack_from(header)[0]
    intact = _checksum(header[: _LENGTH.size]) == _CHECKSUM.unpack_from(header, _LENGTH.size)[0]
    return length if intact and length <= MAX_RECORD_BYTES else None


def _checksum(data: bytes) -> int:
    crc: int = google_crc32c.value(data)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def _read_long(stream: IO[bytes], size: int) -> bytes:
    """Up to `size` bytes, in chunks, so that a false length reserves no memory."""
    chunks = []
    while size and (chunk := stream.read(min(size, _CHUNK_BYTES))):
        chunks.append(chunk)
        size -= len(chunk)
    return b"".join(chunks)
