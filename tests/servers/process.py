"""A server process on loopback, with everything that it forks."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress

_START_SECONDS = 300  # a busy machine needs minutes for MLflow's first start


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class ServerProcess:
    """A context manager. It can be stopped and started again, on the same port and data."""

    stop_signal = signal.SIGKILL

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.log = folder / "server.log"
        self._process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with self.log.open("ab") as log:
            self._process = self.launch(
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                start_new_session=True,
            )
        deadline = time.monotonic() + _START_SECONDS
        while not self.is_ready():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"the server did not start:\n{self.log.read_text()[-3000:]}")
            time.sleep(0.1)

    def stop(self):
        """Abruptly, as a crash would."""
        if self._process:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, self.stop_signal)
            self._process.wait()
            self._process = None

    def restart(self):
        self.stop()
        self.start()

    def launch(self, **options):
        """Start the process, with these `Popen` options."""
        raise NotImplementedError

    def is_ready(self):
        raise NotImplementedError
