"""Read gzip, bzip2, xz and zstd by their first bytes, as far as the file goes."""

import io
from collections.abc import Callable
from typing import IO, TYPE_CHECKING, cast

from logbridge.errors import InputError
from logbridge.limits import EXPANSION_ALLOWANCE_BYTES, MAX_EXPANSION_RATIO

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_BLOCK_BYTES = 2**17 + 16
"""The most that a codec takes from the file at once."""


def _gzip(raw: IO[bytes]) -> object:
    import gzip

    return gzip.GzipFile(fileobj=raw)


def _bzip2(raw: IO[bytes]) -> object:
    import bz2

    return bz2.BZ2File(raw)


def _xz(raw: IO[bytes]) -> object:
    import lzma

    return lzma.LZMAFile(raw)


def _zstd(raw: IO[bytes]) -> object:
    import zstandard

    return zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True)


_OPENERS: dict[tuple[bytes, ...], Callable[[IO[bytes]], object]] = {
    (b"\x1f\x8b\x08",): _gzip,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): _bzip2,
    (b"\xfd7zXZ\x00",): _xz,
    (b"\x28\xb5\x2f\xfd",): _zstd,
}


def decompressed(raw: IO[bytes], on_cut: Callable[[], None] = lambda: None) -> IO[bytes]:
    """The file's content. Closing it closes `raw`; `on_cut` hears of a stream that stops short."""
    magic = raw.read(10)
    raw.seek(0)
    for magics, opener in _OPENERS.items():
        if magic.startswith(magics):
            return io.BufferedReader(_Expander(raw, cast(io.BufferedIOBase, opener(raw)), on_cut))
    return raw


class _Expander(io.RawIOBase):
    def __init__(
        self, raw: IO[bytes], stream: io.BufferedIOBase, on_cut: Callable[[], None]
    ) -> None:
        self._raw, self._stream, self._on_cut = raw, stream, on_cut
        self._expanded = 0
        self._cut = False
        self._ahead = bytearray()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        if not self._ahead:
            self._ahead += self._expand(len(view))
            # A bomb is refused in a moment only if nothing parses it on the way to the limit.
            while self._may_be_a_bomb() and (more := self._expand(_BLOCK_BYTES)):
                self._ahead += more
        size = min(len(view), len(self._ahead))
        view[:size] = self._ahead[:size]
        del self._ahead[:size]
        return size

    def _may_be_a_bomb(self) -> bool:
        consumed = self._raw.tell() - _BLOCK_BYTES
        return self._expanded > max(2 * _BLOCK_BYTES, MAX_EXPANSION_RATIO * consumed)

    def _expand(self, size: int) -> bytes:
        try:
            data = b"" if self._cut else self._stream.read1(size)
        except EOFError:
            self._cut = True
            self._on_cut()
            return b""
        except Exception as error:  # each codec has error classes of its own
            raise InputError(f"its compressed data is damaged ({error})") from error
        self._expanded += len(data)
        if self._expanded > max(EXPANSION_ALLOWANCE_BYTES, MAX_EXPANSION_RATIO * self._raw.tell()):
            raise InputError(
                f"it expands more than {MAX_EXPANSION_RATIO} times, the limit on compressed "
                "input; decompress it first if it really is a log"
            )
        return data

    def close(self) -> None:
        self._raw.close()
        super().close()
