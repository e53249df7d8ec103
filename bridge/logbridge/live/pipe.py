"""Pass a training job's output through, and keep a copy with the time of each line.

The job must never wait for us or lose its reader, so a thread does nothing but read and write.
"""

import os
import re
import select
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime

from logbridge.live.spool import Spool, is_plain_text, split_at_line_end, thinned

_STDIN, _STDOUT = 0, 1
_CHUNK_BYTES = 2**16
_HAS_ITS_TIME = re.compile(rb"\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+) ")
_RELAY = "import os\nwhile data := os.read(0, 65536):\n while data: data = data[os.write(1, data):]"


def start_relay() -> None:
    """A process that outlives ours, and only passes the job's output through."""
    relay = [sys.executable, "-ISc", _RELAY]
    subprocess.Popen(relay, stderr=subprocess.DEVNULL, start_new_session=True)


class Pipe:
    def __init__(self) -> None:
        self.closed = threading.Event()
        self._arrivals: deque[tuple[float, bytes]] = deque()
        self._leaving = False
        self._is_text: bool | None = None
        self._line, self._latest = b"", 0.0
        self._pump = threading.Thread(target=self._pass_through, daemon=True)
        self._pump.start()

    def copy_to(self, spool: Spool, *, last: bool = False) -> bool:
        """Whether anything has arrived. The time goes where a container's prefix would be."""
        arrivals = [self._arrivals.popleft() for _ in range(len(self._arrivals))]
        settled = []
        for self._latest, chunk in arrivals:
            if self._is_text is None:
                self._is_text = is_plain_text(chunk)
            if not self._is_text:
                settled.append(chunk)
                continue
            *lines, rest = (self._line + chunk).split(b"\n")
            settled += (self._timed(thinned(line)) + b"\n" for line in lines)
            self._line = thinned(rest)
        end = self._line if last else split_at_line_end(self._line)[0]
        if arrivals or last:
            spool.write(b"".join(settled), end and self._timed(end))
        return bool(arrivals)

    def leave(self) -> None:
        """If the job is still writing, a bare relay takes our place until it ends."""
        self._leaving = True
        self._pump.join(5)
        if not self.closed.is_set():
            start_relay()

    def _timed(self, line: bytes) -> bytes:
        if _HAS_ITS_TIME.match(line):
            return line
        stamp = datetime.fromtimestamp(self._latest, UTC).isoformat(timespec="milliseconds")
        return stamp.encode() + b" " + line

    def _pass_through(self) -> None:
        while not self._leaving:
            if os.name == "posix" and not select.select([_STDIN], [], [], 0.2)[0]:
                continue
            if not (chunk := os.read(_STDIN, _CHUNK_BYTES)):
                self.closed.set()
                return
            self._arrivals.append((time.time(), chunk))
            with suppress(OSError):  # whoever read our output has gone, but the job has not
                while chunk:
                    chunk = chunk[os.write(_STDOUT, chunk) :]
