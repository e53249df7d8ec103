"""MLflow's client with its own retries off, and its failures sorted into ours."""

import os
import re
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any

from logbridge.errors import LogbridgeError, TrackerError, TrackerUnavailableError, TransientError
from logbridge.secrets import redact

FIRST_CONTACT_SECONDS = 8

_FORCED = {
    # Its retries block for minutes on a closed port, and older ones create twin runs.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ASYNC_LOGGING": "false",
}
_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_ALLOW_FILE_STORE": "true",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "60",
}
_LASTING = r"disk is full|No space left|readonly database|unable to open database|disk I/O error"
_REFUSED_LOGIN = r"authentication failed|no password supplied|Access denied|does not exist"
_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)


class RefusedError(TrackerError):
    """The tracker understood a request and said no."""

    def __init__(self, message: str, code: str | None, status: int | None) -> None:
        super().__init__(message)
        self.code, self.status = code, status


@contextmanager
def quiet_environment(timeout: int | None = None) -> Iterator[None]:
    """MLflow takes these only from the environment. A host program gets its own values back."""
    wanted = {name: os.environ.get(name, value) for name, value in _DEFAULTS.items()} | _FORCED
    if timeout:
        wanted["MLFLOW_HTTP_REQUEST_TIMEOUT"] = str(timeout)
    before = {name: os.environ.get(name) for name in wanted}
    os.environ.update(wanted)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextmanager
def calling_mlflow(uri: str, timeout: int | None = None) -> Iterator[None]:
    with quiet_environment(timeout):
        try:
            yield
        except LogbridgeError:
            raise
        except Exception as error:  # it lets through those of requests, SQLAlchemy and its plug-ins
            raise _sorted(error, f"MLflow at {redact(uri)}") from error


def _sorted(error: Exception, where: str) -> TrackerError:
    causes = list(_causes(error))
    kinds = {kind.__name__ for cause in causes for kind in type(cause).__mro__}
    text = redact(" ".join(str(error).split()))[:400]
    root = redact(" ".join(str(causes[-1]).split()))[:200]
    code = getattr(error, "error_code", None)
    response = _response(causes)
    status = getattr(response, "status_code", None) or getattr(response, "status", None)

    if status in (401, 403) or code in ("UNAUTHENTICATED", "PERMISSION_DENIED"):
        return TrackerUnavailableError(
            f"{where} refused the login ({status or code}); set MLFLOW_TRACKING_USERNAME and "
            "MLFLOW_TRACKING_PASSWORD, or MLFLOW_TRACKING_TOKEN, for a user with access"
        )
    if status in _TRANSIENT_STATUSES:
        return TransientError(f"{where} answered {status}", _retry_after(response))
    if "SSLCertVerificationError" in kinds:
        return TrackerUnavailableError(f"{where}: {root}; see MLFLOW_TRACKING_SERVER_CERT_PATH")
    if kinds & {"ConnectionError", "Timeout", "TimeoutError", "ChunkedEncodingError"}:
        return TransientError(f"{where} does not answer ({root})")
    if "ImportError" in kinds:
        remedy = "pip install 'logbridge[postgres]'" if "psycopg" in root else "install it"
        return TrackerUnavailableError(f"{where} needs a package ({root}): {remedy}")
    if status is None and (isinstance(causes[-1], OSError) or re.search(_LASTING, root)):
        return TrackerUnavailableError(f"{where} cannot be written or opened: {root}")
    if "OperationalError" in kinds and re.search(_REFUSED_LOGIN, str(causes[-1])):
        return TrackerUnavailableError(f"{where} refused the connection: {root}")
    if "OperationalError" in kinds or code == "TEMPORARILY_UNAVAILABLE":
        return TransientError(f"{where} is not available ({root})")
    return RefusedError(f"{where} refused: {text}", code, status)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _response(causes: list[BaseException]) -> Any:
    """MLflow's exceptions drop the status and `Retry-After`; the frames that raised have them."""
    for cause in causes:
        for frame, _ in reversed(list(traceback.walk_tb(cause.__traceback__))):
            if hasattr(response := frame.f_locals.get("response"), "headers"):
                return response
    return None


def _retry_after(response: Any) -> float | None:
    header = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None
