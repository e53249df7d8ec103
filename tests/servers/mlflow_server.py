"""A real `mlflow server`: `with MlflowServer(folder) as server`, then `server.url`."""

import http.client
import os
import subprocess
import sys
from base64 import b64encode
from contextlib import closing
from pathlib import Path

from servers.process import ServerProcess

MLFLOW2_PYTHON = os.environ.get("MLFLOW2_PYTHON")
"""An interpreter that has MLflow 2.x, if there is one."""

USER, PASSWORD = "admin", "correct-horse-battery"

_AUTH_SETTINGS = f"""[mlflow]
default_permission = READ
database_uri = sqlite:///users.db
admin_username = {USER}
admin_password = {PASSWORD}
authorization_function = mlflow.server.auth:authenticate_request_basic_auth
auth_cache_ttl_seconds = 600
"""


class MlflowServer(ServerProcess):
    """`backend` is a database URI; by default, `mlflow.db` in the folder."""

    def __init__(self, folder, backend=None, *, auth=False, workers=1, python=sys.executable):
        super().__init__(Path(folder).absolute())
        self.folder.mkdir(parents=True, exist_ok=True)
        self.url = f"http://127.0.0.1:{self.port}"
        self.backend = backend or f"sqlite:///{self.folder / 'mlflow.db'}"
        self._auth, self._workers, self._python = auth, workers, python

    def launch(self, **options):
        command = [self._python, "-m", "mlflow", "server", "--host", "127.0.0.1"]
        command += ["--port", str(self.port), "--workers", str(self._workers)]
        command += ["--backend-store-uri", self.backend]
        command += ["--artifacts-destination", str(self.folder / "artifacts")]
        environment = {k: v for k, v in os.environ.items() if not k.startswith("MLFLOW_")} | {
            "PATH": f"{Path(self._python).parent}{os.pathsep}{os.environ['PATH']}",
            "MLFLOW_DISABLE_TELEMETRY": "true",
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
            "MLFLOW_MODEL_CATALOG_URI": "",
        }
        if self._auth:
            (self.folder / "auth.ini").write_text(_AUTH_SETTINGS)
            command += ["--app-name", "basic-auth"]
            environment["MLFLOW_AUTH_CONFIG_PATH"] = str(self.folder / "auth.ini")
            environment["MLFLOW_FLASK_SERVER_SECRET_KEY"] = "only-for-tests"
        return subprocess.Popen(command, env=environment, **options)

    def is_ready(self):
        """A real query, because the first one opens the database, and that takes seconds."""
        login = {"Authorization": f"Basic {b64encode(f'{USER}:{PASSWORD}'.encode()).decode()}"}
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as server:
                server.request(
                    "GET", "/api/2.0/mlflow/experiments/get?experiment_id=0", None, login
                )
                return server.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
