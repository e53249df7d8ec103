"""Runs on a W&B server. A write has succeeded only once the server reports it back."""

import logging
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import count
from pathlib import Path

from logbridge.errors import TrackerError, TransientError
from logbridge.events import Attachment, Outcome
from logbridge.locks import machine_lock
from logbridge.run import Series
from logbridge.sinks import Address, Description, Sample, StoredRun
from logbridge_adapters.sinks.wandb.entry import OURS, Entry
from logbridge_adapters.sinks.wandb.history import LIMITS, Tail, read_rows
from logbridge_adapters.sinks.wandb.project import Project
from logbridge_adapters.sinks.wandb.sdk import Client, IdTakenError
from logbridge_adapters.sinks.wandb.segment import Segment

CONFIRM_SECONDS = 20.0
"""How long the server may take to show a write that it accepted."""
_MOST_DELETED_IDS = 1_000
_log = logging.getLogger("logbridge")


class OnlineSink:
    limits = LIMITS

    def __init__(self, client: Client) -> None:
        self._client = client
        self._project = Project(client)
        self._known: dict[str, set[str]] = {}
        """The keys of each run met so far, because a listing may lag behind a write."""
        self._tails: dict[str, Tail] = {}

    def lock(self, keys: Collection[str]) -> AbstractContextManager[object]:
        return machine_lock(f"wandb {self._client.settings.base_url} {self._project.name}", keys)

    def find(self, keys: Collection[str] | None) -> list[StoredRun]:
        entries = list(self._project.entries(keys))
        expected = {id for id, own in self._known.items() if keys is None or own & set(keys)}
        unlisted = sorted(expected - {entry.id for entry in entries})
        entries += filter(None, map(self._project.entry, unlisted))
        return [self._meet(entry) for entry in entries if entry.has_any(keys)]

    def create(self, description: Description) -> StoredRun:
        deleted = 0
        for id in self._free_ids(description.keys):
            entry = Entry(id, self._project.entity, self._project.name)
            entry.describe(description)
            try:
                self._project.save(entry)
                break
            except IdTakenError:
                if (deleted := deleted + 1) == _MOST_DELETED_IDS:
                    raise
        if deleted:
            _log.warning(
                "%s: a run that began like this one was deleted in W&B, which keeps nothing of "
                "it and bars its id, so this log is imported anew as %s",
                entry.name,
                entry.id,
            )
        self._tails[entry.id] = Tail()
        return self._meet(entry)

    def update(self, run: StoredRun, description: Description) -> None:
        entry = self._entry(run)
        entry.describe(description)
        self._project.save(entry)

    def read(self, run: StoredRun) -> Mapping[str, Series]:
        series, self._tails[run.id] = read_rows(self._project.rows(self._entry(run)))
        return series

    def append(self, run: StoredRun, samples: Sequence[Sample]) -> None:
        with self._uploading(run) as segment:
            segment.add_rows(samples)
            segment.pause()
        rows = segment.tail.rows
        _confirm(lambda: self._entry(run).rows == rows, f"exactly {rows:,} rows in {run.id}")
        self._tails[run.id] = segment.tail

    def attach(self, run: StoredRun, attachment: Attachment) -> None:
        with self._uploading(run) as segment:
            name, size = segment.add_file(attachment)
            segment.pause()
        _confirm(lambda: self._project.file_size(run.id, name) == size, f"{name} in {run.id}")
        self._tails[run.id] = segment.tail

    def seal(self, run: StoredRun, outcome: Outcome | None, end: float, record: str) -> None:
        with self._uploading(run) as segment:
            segment.entry.seal(record, outcome, segment.tail.rows)
            segment.finish(outcome, end)
        _confirm(lambda: self._entry(run).is_sealed, f"{run.id} as complete")
        # The SDK drops `_step` from the summary of a file that has no rows.
        runtime = segment.runtime(end)
        summary = {**segment.tail.latest, "_runtime": runtime, "_wandb": {"runtime": runtime}}
        self._project.save_summary(run.id, summary)

    def remove(self, run: StoredRun) -> None:
        if entry := self._project.entry(run.id):
            entry.config[OURS]["removed"] = True
            self._project.save(entry)
            self._project.delete(run.id)

    def address(self) -> Address:
        place = self._client.place
        settings = {"project": place.project, "entity": place.entity or None}
        return Address(settings, settings)

    def viewer(self) -> str:
        return self._project.url

    def close(self) -> None:
        """Nothing stays open between calls."""

    def _meet(self, entry: Entry) -> StoredRun:
        self._known[entry.id] = set(entry.config[OURS]["keys"].split())
        return entry.stored(f"{self._project.url}/runs/{entry.id}")

    def _entry(self, run: StoredRun) -> Entry:
        entry = self._project.entry(run.id)
        if entry is None or not entry.has_any(None):
            raise TransientError(f"the run {run.id} is gone from W&B")
        return entry

    def _free_ids(self, keys: Sequence[str]) -> Iterator[str]:
        for number in count(1):
            id = f"{keys[0]}-{number}"
            if id in self._known:
                continue
            entry = self._project.entry(id)
            if entry is None:
                yield id
            elif entry.has_any(keys):
                self._meet(entry)
                raise TransientError(f"W&B did not yet list the run {id}")

    @contextmanager
    def _uploading(self, run: StoredRun) -> Iterator[Segment]:
        """A file that goes on from the run's last row, and is uploaded when the block ends."""
        entry = self._entry(run)
        # Taken out, so that no failure leaves behind a tail that the server may not have.
        tail = self._tails.pop(run.id, None) or read_rows(self._project.rows(entry))[1]
        if tail.rows != entry.rows:
            raise TransientError(f"something else is writing to the run {run.id}")
        try:
            with tempfile.TemporaryDirectory(
                prefix="logbridge-wandb-", ignore_cleanup_errors=True
            ) as temp:
                with closing(Segment(Path(temp, "run.wandb"), entry, tail)) as segment:
                    yield segment
                self._client.upload(segment.path)
        except OSError as error:
            raise TrackerError(f"cannot prepare the upload to W&B: {error}") from error


def _confirm(shown: Callable[[], bool], what: str) -> None:
    deadline, pause = time.monotonic() + CONFIRM_SECONDS, 0.05
    while not shown():
        if time.monotonic() > deadline:
            raise TransientError(f"W&B accepted an upload, but does not show {what}")
        time.sleep(pause)
        pause = min(2 * pause, 2)
