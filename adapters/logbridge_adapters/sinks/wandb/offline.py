"""Runs in a `wandb` folder, for `wandb sync` to upload.

A run is a folder with a `.wandb` file and its entry as JSON. A file gets its name only once it is
complete. One that was synced never changes: later rows go into a further file.
"""

import dataclasses
import json
import logging
import secrets
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

from logbridge.errors import TrackerError, TransientError
from logbridge.events import Attachment, Outcome
from logbridge.locks import machine_lock
from logbridge.run import Series
from logbridge.sinks import Address, Description, Sample, StoredRun
from logbridge_adapters._atomic import replacing, scratch_folder
from logbridge_adapters._folder_index import FolderIndex
from logbridge_adapters.sinks.wandb.entry import OURS, Entry, final_states
from logbridge_adapters.sinks.wandb.history import LIMITS, Tail, read_rows
from logbridge_adapters.sinks.wandb.place import Place
from logbridge_adapters.sinks.wandb.segment import Segment, rows_in

_ENTRY = "logbridge.json"
_DRAFT = "draft"
_log = logging.getLogger("logbridge")


@contextmanager
def _file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TrackerError(f"cannot use W&B's offline folder: {error}") from error


class OfflineSink:
    limits = LIMITS

    def __init__(self, place: Place) -> None:
        self._root = place.folder
        self._place = (place.entity, place.project)
        self._index = FolderIndex(
            self._root,
            self._root / ".logbridge-hints",
            lambda: ((folder, _keys(entry)) for folder, entry in self._entries(None)),
        )
        self._drafts: dict[str, tuple[Segment, Path]] = {}
        """For each open run, its new file and the name that it will get."""

    @contextmanager
    def lock(self, keys: Collection[str]) -> Iterator[None]:
        with machine_lock(f"wandb {self._root.resolve()}", keys), _file_errors():
            try:
                yield
            finally:
                self.close()

    @_file_errors()
    def find(self, keys: Collection[str] | None) -> list[StoredRun]:
        return [entry.stored(str(folder)) for folder, entry in self._entries(keys)]

    def create(self, description: Description) -> StoredRun:
        # With no server to ask, a counter could name another run, and `wandb sync` would mix them.
        entry = Entry(f"{description.keys[0]}-{secrets.token_hex(4)}", *self._place)
        entry.describe(description)
        start = datetime.fromtimestamp(entry.start, UTC)
        folder = self._root / f"offline-run-{start:%Y%m%d_%H%M%S}-{entry.id}"
        self._index.announce(folder, description.keys)
        folder.mkdir(parents=True)
        _save(folder, entry)
        return entry.stored(str(folder))

    def update(self, run: StoredRun, description: Description) -> None:
        folder = Path(run.link)
        entry = _load(folder)
        if set(description.keys) - set(_keys(entry)):
            self._index.announce(folder, description.keys)
        entry.describe(description)
        _save(folder, entry)
        if run.id in self._drafts:
            self._drafts[run.id][0].entry = entry
            return
        files = _files(folder)
        segment = Segment(folder / _DRAFT, entry, self._read(run)[1])
        if files and not _is_synced(files[-1]):  # one file to sync, so that order cannot matter
            segment.take_over(target := files[-1])
        else:
            target = folder / f"run-{run.id}{f'-{len(files) + 1}' if files else ''}.wandb"
        self._drafts[run.id] = segment, target

    @_file_errors()
    def read(self, run: StoredRun) -> Mapping[str, Series]:
        return self._read(run)[0]

    def append(self, run: StoredRun, samples: Sequence[Sample]) -> None:
        self._drafts[run.id][0].add_rows(samples)

    def attach(self, run: StoredRun, attachment: Attachment) -> None:
        self._drafts[run.id][0].add_file(attachment)

    def seal(self, run: StoredRun, outcome: Outcome | None, end: float, record: str) -> None:
        segment, target = self._drafts[run.id]
        entry = segment.entry
        entry.rows, entry.state = segment.tail.rows, final_states(outcome)[0]
        entry.seal(record, outcome, entry.rows)
        segment.finish(outcome, end)
        segment.close()
        del self._drafts[run.id]
        if _is_synced(target):
            segment.path.unlink()
            raise TransientError(f"`wandb sync` uploaded {target} during the import")
        segment.path.replace(target)
        _save(Path(run.link), entry)

    def remove(self, run: StoredRun) -> None:
        if any(map(_is_synced, _files(Path(run.link)))):
            _log.warning("%s was synced already: delete the run %s in W&B too", run.name, run.id)
        with _file_errors(), scratch_folder(Path(run.link)) as scratch:
            Path(run.link).rename(scratch / run.id)  # too deep for `find` and `wandb sync`
        self._index.forget(Path(run.link))

    def address(self) -> Address:
        entity, project = self._place
        settings = {"project": project, "entity": entity or None, "offline": True}
        return Address(settings, settings)

    def viewer(self) -> str:
        return shlex.join(["wandb", "sync", str(self._root)])

    def close(self) -> None:
        while self._drafts:
            segment, _ = self._drafts.popitem()[1]
            with suppress(OSError):  # a full disk refuses the last buffer too
                segment.close()
            segment.path.unlink(missing_ok=True)

    def _entries(self, keys: Collection[str] | None) -> Iterator[tuple[Path, Entry]]:
        folders = (
            sorted(self._root.glob("offline-run-*"))
            if keys is None
            else self._index.candidates(keys)
        )
        for folder in folders:
            with suppress(FileNotFoundError, NotADirectoryError):  # not ours, or just removed
                entry = _load(folder)
                if (entry.entity, entry.project) == self._place and entry.has_any(keys):
                    yield folder, entry

    def _read(self, run: StoredRun) -> tuple[dict[str, Series], Tail]:
        files = _files(Path(run.link))
        if run.id in self._drafts:
            segment, target = self._drafts[run.id]
            segment.flush()
            files = [*(file for file in files if file != target), segment.path]
        return read_rows(chain.from_iterable(map(rows_in, files)))


def _files(folder: Path) -> list[Path]:
    """In the order in which they were written."""
    return sorted(folder.glob("run-*.wandb"), key=lambda file: (len(file.name), file.name))


def _is_synced(file: Path) -> bool:
    return file.with_suffix(".wandb.synced").exists()


def _load(folder: Path) -> Entry:
    try:
        return Entry(**json.loads((folder / _ENTRY).read_bytes()))
    except (ValueError, TypeError) as error:
        raise TrackerError(f"{folder / _ENTRY} is damaged; delete its folder") from error


def _keys(entry: Entry) -> list[str]:
    return str(entry.config[OURS]["keys"]).split()


def _save(folder: Path, entry: Entry) -> None:
    with replacing(folder / _ENTRY) as stream:
        stream.write(json.dumps(dataclasses.asdict(entry)).encode())
