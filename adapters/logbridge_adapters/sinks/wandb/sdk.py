"""Everything that leans on the SDK's insides: its settings, its login and its upload service.

The SDK's public `run.log` overwrites `_runtime`, takes tags and config from the importing
machine, and hides failed uploads. So rows go the way of `wandb sync`, which does none of that.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import wandb
from wandb.apis.public.service_api import ServiceApi
from wandb.sdk import wandb_setup
from wandb.sdk.lib import wbauth
from wandb.sdk.lib.service.service_connection import WandbApiFailedError
from wandb.sdk.lib.service.service_token import WandbServiceConnectionError
from wandb.sdk.mailbox.mailbox import MailboxClosedError
from wandb.sdk.mailbox.mailbox_handle import HandleAbandonedError, ServerResponseError

from logbridge.errors import TrackerError, TrackerUnavailableError, TransientError, UsageError
from logbridge_adapters.sinks.wandb.place import Place

_REQUEST_SECONDS = 60
_LOG_IN = "run `wandb login` or set WANDB_API_KEY, or import with --offline"
_OWN_SETTINGS = {
    "program": "logbridge",
    "x_disable_stats": True,
    "x_disable_meta": True,
    "x_disable_machine_info": True,
    # Left alone, the SDK retries for a week. One retry is the least that it can be told.
    **{
        f"x_{channel}_{name}": value
        for channel in ("graphql", "file_stream", "file_transfer")
        for name, value in (("retry_max", 1), ("retry_wait_min_seconds", 1))
    },
    "x_graphql_timeout_seconds": _REQUEST_SECONDS,
    "x_file_stream_timeout_seconds": 3 * _REQUEST_SECONDS,
}


class IdTakenError(TrackerError):
    """W&B's answer to a write under the id of a deleted run."""


class Client:
    """A logged-in connection. It never asks a question."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.settings = settings = _settings(place)
        try:
            login = wbauth.authenticate_session(
                host=settings.base_url, source="logbridge", prompt=False, update_session=False
            )
        except wandb.Error as error:
            raise TrackerUnavailableError(f"W&B's login is not valid: {error}") from error
        if login is None or not login.host.is_same_url(settings.base_url):
            raise TrackerUnavailableError(f"there is no login for W&B: {_LOG_IN}")
        wbauth.set_auth_settings(settings, login)
        self._api = ServiceApi(settings, timeout=3 * _REQUEST_SECONDS)

    def ask(self, query: str, **variables: object) -> Any:
        """The data of one GraphQL operation."""
        try:
            with _service_failures():
                return self._api.execute_graphql(query, variables)
        except WandbApiFailedError as error:
            raise _failure(error.response.http_status if error.response else 0, error) from error

    def upload(self, file: Path) -> None:
        """Replay a `.wandb` file in a scratch folder. Returning is no proof that it arrived."""
        session = wandb_setup.singleton()
        settings = self.settings.model_copy(update={"root_dir": str(file.parent)})

        async def sync() -> Any:
            overrides = dict.fromkeys(("entity", "project", "run_id", "job_type"), "")
            starting = await service.init_sync(
                {file}, settings, cwd=None, live=False, tag_replacements={}, **overrides
            )
            started = await starting.wait_async(timeout=_REQUEST_SECONDS)
            return await (await service.sync(started.id, parallelism=1)).wait_async(timeout=None)

        with _service_failures():
            service = session.ensure_service()
            messages = session.asyncer.run(sync).messages
        for message in messages:
            if message.severity >= message.SEVERITY_ERROR:
                raise _failure(*_logged_cause(Path(settings.wandb_dir), message.content))


def _settings(place: Place) -> wandb.Settings:
    """What the SDK's files and variables say now, apart from any run of this process."""
    try:
        settings = wandb.Settings(settings_system=str(place.settings_file))
        settings.update_from_system_settings()
        settings.update_from_env_vars(dict(os.environ))
        settings.update_from_dict(_OWN_SETTINGS)
    except (wandb.Error, ValueError) as error:
        raise UsageError(f"W&B's settings are not valid: {error}") from error
    return settings


@contextmanager
def _service_failures() -> Iterator[None]:
    """The SDK does its requests in a process of its own, which may not start, or may be killed."""
    try:
        yield
    except (
        OSError,
        wandb.Error,
        HandleAbandonedError,
        MailboxClosedError,
        ServerResponseError,
        WandbServiceConnectionError,
    ) as error:
        raise TrackerUnavailableError(f"W&B's own wandb-core process failed: {error!r}") from error


def _logged_cause(folder: Path, fallback: str) -> tuple[int, str]:
    """Only the service's log tells a refusal, with its status, from a server that is down."""
    status, cause = 0, fallback
    for log in folder.glob("logs/debug-sync*.log"):
        for line in log.read_text("utf-8", "replace").splitlines():
            if '"level":"ERROR' in line and line.endswith("}"):
                entry = json.loads(line)
                if entry.get("method") == "POST":
                    status = status or entry.get("status", 0)
                cause = entry["msg"].partition("fatal error: filestream: ")[2] or cause
    return status, cause


def _failure(status: int, cause: object) -> TrackerError:
    said = " ".join(str(cause).rpartition("while retrying:")[2].split())[:500]
    if said.startswith("input:"):  # an error inside a GraphQL reply, whose status is 200
        return TrackerError(f"W&B refused a request: {said.removeprefix('input: ')}")
    if status == 401:
        return TrackerUnavailableError(f"W&B refused the login ({said}): {_LOG_IN}")
    if status == 403:
        return TrackerUnavailableError(f"W&B denied access ({said}): check the key and --entity")
    if status == 409:
        return IdTakenError(f"W&B says that the run was deleted ({said})")
    if status in (0, 408, 429) or status >= 500:
        return TransientError(f"W&B failed: {said}")
    return TrackerError(f"W&B refused a request (HTTP {status}): {said}")
