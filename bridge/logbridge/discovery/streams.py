"""Archives and remote file systems fail with errors of their own. Make those ours."""

import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import IO, TYPE_CHECKING, TypeAlias

from logbridge.errors import InputError, LogbridgeError
from logbridge.secrets import redact

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_Guard: TypeAlias = Callable[[], AbstractContextManager[None]]


@contextmanager
def explaining(what: str) -> Iterator[None]:
    try:
        yield
    except (LogbridgeError, FileNotFoundError):
        raise
    except Exception as error:
        raise InputError(f"{what} ({redact(str(error)) or type(error).__name__})") from error


def explained(stream: IO[bytes], guard: _Guard) -> IO[bytes]:
    """The stream, with every read and seek done under the guard."""
    return io.BufferedReader(_Guarded(stream, guard))


class _Guarded(io.RawIOBase):
    def __init__(self, stream: IO[bytes], guard: _Guard) -> None:
        self._stream, self._guard = stream, guard

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        with self._guard():
            data = self._stream.read(len(view))
        view[: len(data)] = data
        return len(data)

    def tell(self) -> int:
        return self._stream.tell()

    def seek(self, offset: int, whence: int = 0) -> int:
        with self._guard():
            self._stream.seek(offset, whence)
        return self.tell()

    def close(self) -> None:
        self._stream.close()
        super().close()
