"""The framing of `.wandb` files: records cut into chunks that never cross a 32 KiB block.

A chunk is `u32 crc | u16 length | u8 kind | data`.
"""

import struct
import zlib
from collections.abc import Iterator
from typing import IO

from logbridge_adapters._tfrecord import CorruptRecord, TornRecord

MAGIC = b":W&B\xe1\xbe"
"""A version byte follows."""

_BLOCK_BYTES = 32_768
_HEADER = struct.Struct("<IHB")
_FULL, _FIRST, _MIDDLE, _LAST = 1, 2, 3, 4
_CRC_OF_KIND = [zlib.crc32(bytes([kind])) for kind in range(256)]


class Writer:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._room = _BLOCK_BYTES - stream.write(MAGIC + b"\0")

    def write(self, record: bytes) -> None:
        whole, part = _FULL, _FIRST
        while True:
            if self._room < _HEADER.size:
                self._stream.write(bytes(self._room))
                self._room = _BLOCK_BYTES
            fits = self._room - _HEADER.size
            data, record = record[:fits], record[fits:]
            kind = part if record else whole
            header = _HEADER.pack(zlib.crc32(data, _CRC_OF_KIND[kind]), len(data), kind)
            self._room -= self._stream.write(header + data)
            if not record:
                return
            whole, part = _LAST, _MIDDLE


def records(stream: IO[bytes]) -> Iterator[bytes]:
    """Each record of a buffered stream that stands at the start of a file."""
    pieces: list[bytes] = []
    offset = 0
    for offset, kind, data in _chunks(stream):
        if kind not in ((_MIDDLE, _LAST) if pieces else (_FULL, _FIRST)):
            raise CorruptRecord(offset)
        pieces.append(data)
        if kind in (_FULL, _LAST):
            yield b"".join(pieces)
            pieces.clear()
    if pieces:
        raise TornRecord(offset)


def _chunks(stream: IO[bytes]) -> Iterator[tuple[int, int, bytes]]:
    start, at = 0, len(MAGIC) + 1
    while block := stream.read(_BLOCK_BYTES):
        while at < len(block) and at + _HEADER.size <= _BLOCK_BYTES:
            if at + _HEADER.size > len(block):
                raise TornRecord(start + at)
            crc, length, kind = _HEADER.unpack_from(block, at)
            end = at + _HEADER.size + length
            if len(block) < end <= _BLOCK_BYTES:
                raise TornRecord(start + at)
            data = block[end - length : end]
            if end > _BLOCK_BYTES or zlib.crc32(data, _CRC_OF_KIND[kind]) != crc:
                raise CorruptRecord(start + at)
            yield start + at, kind, data
            at = end
        start, at = start + _BLOCK_BYTES, 0
