"""One input, as a source sees it."""

import zlib
from collections.abc import Iterator
from functools import cached_property, partial
from typing import IO, NamedTuple

from logbridge.errors import InputError
from logbridge.events import Note
from logbridge.limits import MAX_DOCUMENT_CHARACTERS
from logbridge.locations import Location
from logbridge.options import Options
from logbridge.reading.compression import decompressed
from logbridge.reading.encoding import decode, is_binary, sniff_encoding
from logbridge.reading.lines import Fleeting, Line, clean_lines

HEAD_BYTES = 128 * 2**10
CHUNK_BYTES = 2**20


class Extent(NamedTuple):
    """A log's bytes up to some place."""

    size: int = 0
    checksum: int = 0

    def after(self, chunk: bytes) -> "Extent":
        return Extent(self.size + len(chunk), zlib.crc32(chunk, self.checksum))


class Log:
    """It can be read any number of times; each reading starts from the beginning."""

    def __init__(
        self,
        location: Location,
        options: Options | None = None,
        *,
        part: str | None = None,
        head_size: int = HEAD_BYTES,
    ) -> None:
        self.location = location
        self.options = options or Options()
        self.part = part
        self.head_size = head_size
        self.notes: set[Note] = set()
        """What the reading layer had to repair. The core adds these to the run."""
        self.extent: Extent | None = None
        """Known once all its lines have been read."""

    def open(self) -> IO[bytes]:
        """The bytes, decompressed. The stream may not be seekable."""
        cut = Note("the compressed file is cut off; it was read as far as it goes", warning=True)
        return decompressed(self.location.open(), partial(self.notes.add, cut))

    def lines(self, fleeting: Fleeting | None = None) -> Iterator[Line]:
        with self.open() as stream:
            yield from self._clean(self._chunks(stream), fleeting)

    def text(self) -> str:
        """All clean lines as one text, for formats that are one document."""
        pieces, size = [], 0
        for line in self.lines():
            pieces.append(line.text)
            size += len(line.text)
            if size > MAX_DOCUMENT_CHARACTERS:
                raise InputError(
                    f"it is longer than the limit of {MAX_DOCUMENT_CHARACTERS:,} characters"
                )
        return "\n".join(pieces)

    @cached_property
    def head_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read(self.head_size)

    @cached_property
    def head(self) -> list[Line]:
        """The opening lines; none for a binary file. The last may be cut."""
        return [] if self.is_binary else list(self._clean(iter([self.head_bytes])))

    @cached_property
    def head_text(self) -> str:
        return "\n".join(line.text for line in self.head)

    @cached_property
    def is_binary(self) -> bool:
        return is_binary(self.head_bytes, self._encoding)

    @cached_property
    def _encoding(self) -> str:
        return self.options.encoding or sniff_encoding(self.head_bytes)

    def _chunks(self, stream: IO[bytes]) -> Iterator[bytes]:
        extent = Extent()
        while chunk := stream.read(CHUNK_BYTES):
            extent = extent.after(chunk)
            yield chunk
        self.extent = extent

    def _clean(self, chunks: Iterator[bytes], fleeting: Fleeting | None = None) -> Iterator[Line]:
        legacy = Note("bytes that are not UTF-8 were read as Windows-1252; --encoding overrules")
        garbled = Note("garbled text can spoil names; try --encoding, as with gbk", warning=True)
        add = self.notes.add
        texts = decode(chunks, self._encoding, partial(add, legacy), partial(add, garbled))
        return clean_lines(texts, fleeting)
