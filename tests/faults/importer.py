"""The real command line in a process of its own, which can be stopped at any write.

It is forked, because importing a tracker's library takes far longer than a small import does.
"""

import os
import signal
import sys
import time
import traceback
from contextlib import suppress
from dataclasses import replace
from multiprocessing import Pipe

from logbridge.cli import main
from logbridge.sync.destination import Destination

_WRITES = ("create", "update", "append", "attach", "seal", "remove")


class Importer:
    """`prepare` runs in the child first. A `stepped` one waits for `writes` before each write."""

    def __init__(self, *arguments, env=None, prepare=None, batch_points=None, stepped=False):
        self.status, self.output = None, ""
        self._line, line = Pipe()
        self._output, output = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            status = 70
            try:
                self._line.close()
                _detach(output, env or {})
                _watch_sinks(line if stepped else None, batch_points)
                if prepare:
                    prepare()
                sys.argv = ["logbridge", *map(str, arguments)]
                main()
            except SystemExit as exit:
                status = exit.code
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(status)
        line.close()
        os.close(output)

    def writes(self):
        """Yields the name of each write, while the importer stands just before it."""
        with suppress(EOFError):
            while True:
                yield self._line.recv()
                self.proceed()

    def proceed(self):
        """Let the write that is due begin."""
        self._line.send("go")

    def next_output(self):
        return os.read(self._output, 2**16).decode()

    def kill(self, after=0.0, number=signal.SIGKILL):
        """Let the write that is due begin, and send the signal that many seconds later."""
        self.proceed()
        time.sleep(after)
        os.kill(self.pid, number)
        self.status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self.wait()

    def wait(self):
        if self.status is None:
            for _ in self.writes():
                pass
            self.status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        os.set_blocking(self._output, False)  # a helper process may still hold the other end
        with open(self._output, "rb") as output:
            self.output = (output.read() or b"").decode()
        self._line.close()
        return self


def _detach(output, env):
    """Shed what belongs to the parent: its streams, folder for locks and database connections."""
    for descriptor in (1, 2):
        os.dup2(output, descriptor)
    sys.stdout = sys.stderr = open(output, "w", buffering=1)  # noqa: SIM115
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ.update({name: str(value) for name, value in env.items()})
    sys.modules["tempfile"].tempdir = None
    if module := sys.modules.get("mlflow.store.tracking.sqlalchemy_store"):
        for engine in module.SqlAlchemyStore._engine_map.values():
            engine.dispose(close=False)


def _watch_sinks(line, batch_points):
    class Watched:
        def __init__(self, sink):
            self._sink = sink

        def __getattr__(self, name):
            if line and name in _WRITES:
                line.send(name)
                line.recv()
            found = getattr(self._sink, name)
            if name == "limits" and batch_points:
                return replace(found, batch_points=min(batch_points, found.batch_points))
            return found

    def post_init(destination, original=Destination.__post_init__):
        original(destination)
        destination.sink = Watched(destination.sink)

    Destination.__post_init__ = post_init
