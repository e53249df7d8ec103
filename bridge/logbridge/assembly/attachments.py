"""Keep the secrets in a log out of the copy that `--attach` uploads."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from tempfile import TemporaryFile
from typing import IO

from logbridge.assembly.notes import Notes
from logbridge.events import Attachment, Note
from logbridge.reading.compression import decompressed
from logbridge.reading.encoding import decode, is_binary, sniff_encoding
from logbridge.reading.lines import whole_lines
from logbridge.secrets import redact

_CHUNK_BYTES = 2**20
_ONE_DIGIT = bytes.maketrans(b"0123456789", b"1" * 10)


def without_secrets(log: Attachment, notes: Notes) -> Attachment:
    """The log itself, byte for byte, unless it is text that holds a secret."""
    if not any(map(_holds_a_secret, _blocks(log))):
        return log
    notes.add(Note(f"{log.name} holds what looks like a secret, so a redacted copy is attached"))
    return Attachment(f"{log.name}.redacted.txt", partial(_redacted, log))


def _holds_a_secret(block: str) -> bool:
    """Redacting is slow, and most lines differ only in their digits."""
    shapes = block.encode(errors="replace").translate(_ONE_DIGIT).splitlines()
    text = b"\n".join(set(shapes)).decode()
    return redact(text) != text


def _redacted(log: Attachment) -> IO[bytes]:
    copy = TemporaryFile()  # noqa: SIM115 (it goes when the sink closes it)
    copy.writelines(redact(block).encode(errors="replace") for block in _blocks(log))
    copy.seek(0)
    return copy


def _blocks(log: Attachment) -> Iterator[str]:
    with decompressed(log.open()) as stream:
        chunks = iter(partial(stream.read, _CHUNK_BYTES), b"")
        head = next(chunks, b"")
        if not is_binary(head, encoding := sniff_encoding(head)):
            yield from whole_lines(decode(chain([head], chunks), encoding, lambda: None))
