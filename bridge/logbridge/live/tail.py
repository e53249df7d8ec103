"""Copy what is new in a file, through rotations and rewrites."""

import os
from contextlib import suppress
from pathlib import Path
from typing import IO

from logbridge.live.spool import Spool, split_at_line_end, thinned

_CHUNK_BYTES = 4 * 2**20
_SEAM_BYTES = 1024


class Tail:
    def __init__(self, path: Path, copy: Path) -> None:
        self.path, self.spool = path, Spool(copy)
        self.rotated = False
        """The copy holds text that the file no longer has."""
        self.undecided = False
        """It is not yet known whether the file's new text goes on from the old."""
        self._offset = 0
        self._first = self._last = self._rest = b""
        self._has_lines = False

    def catch_up(self) -> None:
        with suppress(FileNotFoundError), self.path.open("rb") as stream:
            if not self._goes_on(stream):
                self._finish_rotated_file()
                self.spool.write(self._rest + b"\n")
                self.rotated = self.undecided = True
                self._offset = 0
                self._first = self._last = self._rest = b""
            self._read(stream)

    def finish(self) -> None:
        """Nothing more will come, so the last line counts as it is."""
        self.spool.write(b"", self._rest)

    def _goes_on(self, stream: IO[bytes]) -> bool:
        """Whether this file still begins with, and still has, the text that was read last."""
        if stream.read(len(self._first)) != self._first:
            return False
        stream.seek(self._offset - len(self._last))
        return stream.read(len(self._last)) == self._last

    def _finish_rotated_file(self) -> None:
        """Lines may have gone into the old file since the last look."""
        for name in sorted(os.listdir(self.path.parent)):
            if name != self.path.name and name.startswith(self.path.stem):
                with suppress(OSError), (self.path.parent / name).open("rb") as stream:
                    if self._goes_on(stream):
                        self._read(stream)
                        return

    def _read(self, stream: IO[bytes]) -> None:
        stream.seek(self._offset)
        while chunk := stream.read(_CHUNK_BYTES):
            self._offset += len(chunk)
            self._first = (self._first + chunk[:_SEAM_BYTES])[:_SEAM_BYTES]
            self._last = (self._last + chunk[-_SEAM_BYTES:])[-_SEAM_BYTES:]
            whole, self._rest = split_at_line_end(self._rest + chunk)
            self._has_lines |= bool(whole)
            # A JSON document on one line has no line end to wait for.
            self.spool.write(thinned(whole), b"" if self._has_lines else self._rest)
