"""A job's results as they come, and the report file that outlasts a kill."""

import json
import os
import time
import uuid
from collections.abc import Sequence
from pathlib import Path

from logbridge.backfill.worker import Done
from logbridge.discovery.problems import Problem
from logbridge.errors import UsageError
from logbridge.options import Options
from logbridge.report import REPORT_VERSION, Report, Result
from logbridge.secrets import redact
from logbridge.sinks import Address

_SAVE_SECONDS = 2.0
_WORK_A_SAVE = 30
"""A long report is saved less often, so that saving stays a small share of the job."""


class Ledger:
    def __init__(self, paths: Sequence[str], options: Options) -> None:
        self._options = options
        self._paths = sorted(
            redact(path) if "://" in path or path == "-" else os.path.abspath(path)
            for path in paths
        )
        self._results: list[tuple[int, Result]] = []
        self._unrecognised: dict[str, str] = {}
        self._save_at = 0.0
        self.viewers: dict[str, None] = {}
        self.complete = False
        earlier = _earlier(options)
        # The same command again continues the same job, so that one `undo` covers all its passes.
        again = earlier is not None and list(earlier.paths) == self._paths
        self.job = earlier.job if earlier and again else uuid.uuid4().hex[:16]
        self._targets = list(earlier.targets) if earlier and again else []

    def add(self, number: int, done: Done) -> None:
        self._results.append((number, done.result))
        if time.monotonic() >= self._save_at:
            self.save()

    def pass_over(self, problem: Problem) -> None:
        self._unrecognised[problem.source] = redact(problem.message)

    def reach(self, tracker: str, address: Address) -> None:
        if (target := {"tracker": tracker, "settings": dict(address.public)}) not in self._targets:
            self._targets.append(target)
            self.save()

    def report(self) -> Report:
        return Report(
            results=[result for _, result in sorted(self._results, key=lambda pair: pair[0])],
            viewers=list(self.viewers),
            dry_run=self._options.dry_run,
            unrecognised=self._unrecognised,
            complete=self.complete,
            job=self.job,
            paths=self._paths,
            targets=self._targets,
        )

    def save(self) -> None:
        if self._options.report is None:
            self._save_at = float("inf")
            return
        began, path = time.monotonic(), Path(self._options.report)
        draft = path.with_name(f".logbridge-{os.getpid()}-{path.name}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("w", encoding="ascii") as stream:
                json.dump(self.report().to_json(), stream, indent=2, default=str)
            draft.replace(path)
        except OSError as error:
            raise UsageError(f"the report cannot be written to {path}: {error.strerror}") from error
        finally:
            if os.path.exists(draft):
                draft.unlink()
        now = time.monotonic()
        self._save_at = now + max(_SAVE_SECONDS, _WORK_A_SAVE * (now - began))


def read_report(path: str | os.PathLike[str]) -> Report:
    """Without its results: the trackers know which runs a job created."""
    try:
        document = json.loads(Path(path).read_bytes())
        if document["version"] > REPORT_VERSION:
            raise UsageError(f"a newer logbridge wrote {path}; upgrade this one")
        targets = [
            {"tracker": str(one["tracker"]), "settings": dict(one["settings"])}
            for one in document["targets"]
        ]
        return Report(
            results=(), job=str(document["job"]), paths=list(document["paths"]), targets=targets
        )
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise UsageError(f"{path} is not a report of `logbridge import --report`") from error


def _earlier(options: Options) -> Report | None:
    """Only a report is ever overwritten: `--report run.log` must not cost the user that log."""
    path = options.report
    if path is None or not os.path.exists(path):
        return None
    if not os.path.isfile(path):
        raise UsageError(f"--report needs a plain file, not {path}; --json prints the report")
    return read_report(path) if os.path.getsize(path) else None
