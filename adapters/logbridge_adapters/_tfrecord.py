"""The framing of event files: `u64 length | crc(length) | payload | crc(payload)`."""

import struct
from collections.abc import Iterator
from typing import IO

import google_crc32c

MAX_RECORD_BYTES = 2**31
"""Protocol buffers end here, so no writer can have made a longer record."""

_LENGTH = struct.Struct("<Q")
_CHECKSUM = struct.Struct("<I")
_HEADER = struct.Struct("<QI")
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
    length = _LENGTH.pack(len(payload))
    return length + _CHECKSUM.pack(_checksum(length)) + payload + _CHECKSUM.pack(_checksum(payload))


def records(stream: IO[bytes]) -> Iterator[bytes]:
    """Each payload in turn. Offsets count from where the stream stood."""
    offset = 0
    while header := _read(stream, _HEADER.size):
        if len(header) < _HEADER.size:
            raise TornRecord(offset)
        length, checksum = _HEADER.unpack(header)
        if checksum != _checksum(header[: _LENGTH.size]) or length > MAX_RECORD_BYTES:
            raise CorruptRecord(offset)
        body = _read(stream, length + _CHECKSUM.size)
        if len(body) < length + _CHECKSUM.size:
            raise TornRecord(offset)
        payload = body[:length]
        if _CHECKSUM.unpack_from(body, length)[0] != _checksum(payload):
            raise CorruptRecord(offset)
        yield payload
        offset += _HEADER.size + len(body)


def _checksum(data: bytes) -> int:
    crc: int = google_crc32c.value(data)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def _read(stream: IO[bytes], size: int) -> bytes:
    """Up to `size` bytes, in chunks, so that a false length reserves no memory."""
    data = stream.read(min(size, _CHUNK_BYTES))
    if len(data) == size:
        return data
    chunks, missing = [data], size - len(data)
    while missing and (chunk := stream.read(min(missing, _CHUNK_BYTES))):
        chunks.append(chunk)
        missing -= len(chunk)
    return b"".join(chunks)
