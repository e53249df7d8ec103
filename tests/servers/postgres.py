"""A real PostgreSQL: `with Postgres() as postgres`, then `postgres.new_database()`."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

from servers.process import ServerProcess

USER, PASSWORD = "tracker", "staple-in-the-uri"

_INITDB = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=0)
BINARIES = Path(_INITDB).resolve().parent if _INITDB else None
"""None where PostgreSQL is not installed."""


class Postgres(ServerProcess):
    stop_signal = signal.SIGQUIT  # at once, but it frees its shared memory

    def __init__(self):
        # It refuses to run as root, and no other user can enter pytest's folders.
        super().__init__(Path(tempfile.mkdtemp(prefix="postgres-")))
        self._user = "nobody" if os.geteuid() == 0 else None
        (self.folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self.folder, self._user)
        options = ["--pwfile=password", "--auth=md5", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run(
            [BINARIES / "initdb", "data", "-U", USER, *options],
            cwd=self.folder,
            user=self._user,
            check=True,
            capture_output=True,
        )

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def uri(self, database):
        return f"postgresql+psycopg2://{USER}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """The URI of an empty one."""
        name = f"db_{uuid.uuid4().hex[:8]}"
        self._client("createdb", name).check_returncode()
        return self.uri(name)

    def launch(self, **options):
        command = [BINARIES / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port)]
        return subprocess.Popen([*command, "-k", "", "-F"], user=self._user, **options)

    def is_ready(self):
        return self._client("pg_isready").returncode == 0

    def _client(self, program, *arguments):
        return subprocess.run(
            [BINARIES / program, "-h", "127.0.0.1", "-p", str(self.port), "-U", USER, *arguments],
            env=os.environ | {"PGPASSWORD": PASSWORD},
            capture_output=True,
        )
