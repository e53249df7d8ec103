"""MLflow's client with its own retries off, and its failures sorted into ours."""

import os
import re
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any

from logbridge.errors import LogbridgeError, TrackerError, TrackerUnavailableError, TransientError
from logbridge.secrets import REDACTED, redact

FIRST_CONTACT_SECONDS = 8

_TIMEOUT = "MLFLOW_HTTP_REQUEST_TIMEOUT"
_FORCED = {
    # Its retries block for minutes on a closed port, and older ones create twin runs.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ASYNC_LOGGING": "false",
}
_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_ALLOW_FILE_STORE": "true",
    "MLFLOW_LOGGING_LEVEL": "CRITICAL",  # it logs the traceback of errors that it also raises
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    _TIMEOUT: "60",
}
_LASTING = r"disk is full|No space left|readonly database|unable to open database|disk I/O error"
_REFUSED_LOGIN = r"authentication failed|no password supplied|Access denied|does not exist"
# Two importers wrote the same row at once, or one removed the twin that the other was writing.
_RACE = r"IntegrityError|UniqueViolation|[Dd]eadlock|The run \w+ must be in (the )?'active'"
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504, *range(520, 525))
_PASSWORD = re.compile(r"(?<=://)[^/:]*:(.+)@")


class RefusedError(TrackerError):
    """The tracker understood a request and said no."""

    def __init__(self, where: str, reason: str, status: int | None) -> None:
        super().__init__(f"{where} refused: {reason}")
        self.reason, self.status = reason, status


def shown_uri(uri: str) -> str:
    return _without_secrets(uri, uri)


class _Environment:
    """MLflow takes its settings only from the environment, which all threads share."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._own: dict[str, str] = {}

    @contextmanager
    def quiet(self, timeout: int | None = None) -> Iterator[None]:
        """A host program gets its own values back when the last caller leaves."""
        with self._lock:
            if not self._callers:
                self._own = {n: os.environ[n] for n in _DEFAULTS | _FORCED if n in os.environ}
            self._callers += 1
            hurry = {_TIMEOUT: str(timeout)} if timeout else {}
            os.environ.update(_DEFAULTS | self._own | _FORCED | hurry)
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if self._callers:
                    os.environ.update(_DEFAULTS | self._own | _FORCED)
                else:
                    for name in (_DEFAULTS | _FORCED).keys() - self._own.keys():
                        os.environ.pop(name, None)
                    os.environ.update(self._own)


quiet_environment = _Environment().quiet


@contextmanager
def calling_mlflow(uri: str, timeout: int | None = None) -> Iterator[None]:
    with quiet_environment(timeout):
        try:
            yield
        except LogbridgeError:
            raise
        except Exception as error:  # it lets through those of requests, SQLAlchemy and its plug-ins
            raise _sorted(error, uri) from error


def _sorted(error: Exception, uri: str) -> TrackerError:
    where = f"MLflow at {shown_uri(uri)}"
    causes = list(_causes(error))
    kinds = {kind.__name__ for cause in causes for kind in type(cause).__mro__}
    text, root = _brief(error, uri), _brief(causes[-1], uri)
    code = getattr(error, "error_code", None)
    response = _response(causes)
    status = getattr(response, "status_code", None) or getattr(response, "status", None)

    if status in (401, 403) or code in ("UNAUTHENTICATED", "PERMISSION_DENIED"):
        return TrackerUnavailableError(
            f"{where} refused the login ({status or code}); set MLFLOW_TRACKING_USERNAME and "
            "MLFLOW_TRACKING_PASSWORD, or MLFLOW_TRACKING_TOKEN, for a user with access"
        )
    if status in _PASSING_STATUSES:
        said = f" ({text})" if "RestException" in kinds else ""  # not a gateway's page of HTML
        return TransientError(f"{where} answered {status}{said}", _retry_after(response, status))
    if re.search(_RACE, text):
        return TransientError(f"{where} was being changed by someone else ({text})")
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
    return RefusedError(where, text, status)


def _brief(error: BaseException, uri: str) -> str:
    """A database's error goes on to quote the statement, and with it whatever the log holds."""
    text = _without_secrets(str(error), uri).partition("[SQL")[0]
    return " ".join(text.split())[:400]


def _without_secrets(text: str, uri: str) -> str:
    """A database's password may hold `/` or a space, where `redact` cannot tell its end."""
    found = _PASSWORD.search(uri)
    return redact(text.replace(f":{found[1]}@", f":{REDACTED}@") if found else text)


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


def _retry_after(response: Any, status: int) -> float | None:
    header = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return 0.0 if status == 429 else None
