"""A log directory as a sink."""

import shlex
import shutil
import uuid
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from logbridge.errors import TrackerUnavailableError, UsageError
from logbridge.events import Attachment, Outcome
from logbridge.locks import folder_lock
from logbridge.run import Series
from logbridge.sinks import Address, Description, Limits, Sample, StoredRun
from logbridge_adapters._atomic import inside, replacing, scratch_folder
from logbridge_adapters._folder_index import FolderIndex
from logbridge_adapters._sidecar import SIDECAR_NAME, Sidecar
from logbridge_adapters.sinks.tensorboard import messages
from logbridge_adapters.sinks.tensorboard.event_files import EventFiles, own_files, read_series
from logbridge_adapters.sinks.tensorboard.folders import (
    RunFolders,
    folder_name,
    move_to_free_name,
    sidecar_in,
)

_ATTACHMENTS = "attachments"
_LOCKS = ".logbridge-locks"


class TensorBoardSink:
    limits = Limits(
        float32=True, reserved_names=f"_hparams_/.*|{messages.ABOUT}", lock_is_complete=True
    )

    def __init__(self, logdir: str) -> None:
        if "://" in logdir:
            raise UsageError("--logdir must be a local folder: event files need locks and appends")
        self._given = logdir
        self._logdir = Path(logdir).expanduser().absolute()
        self._folders = RunFolders(self._logdir)
        self._index = FolderIndex(
            self._logdir,
            self._logdir / _LOCKS / "hints",
            lambda: ((folder, sidecar.keys) for folder, sidecar in self._folders),
        )
        self._runs: dict[str, tuple[Path, Sidecar]] = {}
        """The runs of the latest search by keys."""
        self._searched: Collection[str] = ()
        self._files: EventFiles | None = None

    @contextmanager
    def lock(self, keys: Collection[str]) -> Iterator[None]:
        try:
            with folder_lock(self._logdir / _LOCKS, keys):
                yield
        except OSError as error:  # every write happens under the lock
            cause = error.strerror or error
            raise TrackerUnavailableError(f"cannot write to {self._logdir}: {cause}") from error

    def find(self, keys: Collection[str] | None) -> Iterator[StoredRun]:
        wanted = None if keys is None else set(keys)
        if keys is not None and set(keys).isdisjoint(self._searched):
            self._runs, self._searched = {}, keys
        for folder, sidecar in self._folders if keys is None else self._having(keys):
            # A folder whose event files were deleted is as good as deleted.
            if (wanted is None or not wanted.isdisjoint(sidecar.keys)) and (
                sidecar.end is None or any(folder.glob("*tfevents*"))
            ):
                yield _stored(folder, sidecar) if keys is None else self._remember(folder, sidecar)

    def create(self, description: Description) -> StoredRun:
        sidecar = Sidecar(
            id=uuid.uuid4().hex,
            name=description.name or "run",
            group=description.group,
            start=description.start,
            params=description.params,
            keys=description.keys,
            record=description.record,
        )
        parent = self._logdir / folder_name(sidecar.group) if sidecar.group else self._logdir
        while (parent / SIDECAR_NAME).exists():  # runs do not nest
            parent = parent.with_name(f"{parent.name}-runs")
        with scratch_folder(self._logdir / "new") as scratch:
            self._save(scratch, sidecar)
            return self._remember(self._move(scratch, parent, sidecar.name, sidecar.keys), sidecar)

    def update(self, run: StoredRun, description: Description) -> None:
        folder, old = self._runs[run.id]
        sidecar = replace(old, record=description.record, keys=description.keys)
        if set(sidecar.keys) - set(old.keys):
            self._index.announce(folder, sidecar.keys)
        if sidecar != old:
            self._save(folder, sidecar)
        if description.name:
            folder = self._move(folder, folder.parent, description.name, sidecar.keys)
        sidecar = replace(
            sidecar,
            name=description.name or old.name,
            params={**old.params, **description.params},
            tags={**old.tags, **description.tags},
        )
        self._files = EventFiles(folder, sidecar.start)
        self._files.state(
            {messages.SESSION_START: messages.session_start(old.start, sidecar.params)}
        )
        if description.tags:
            self._files.append([messages.about(sidecar.start, sidecar.tags)])
        if description.name or description.params or description.tags:
            self._save(folder, sidecar)
        self._remember(folder, sidecar)

    def read(self, run: StoredRun) -> Mapping[str, Series]:
        return read_series(self._runs[run.id][0] if run.id in self._runs else Path(run.link))

    def append(self, run: StoredRun, samples: Sequence[Sample]) -> None:
        assert self._files
        self._files.append(messages.scalars(samples))

    def attach(self, run: StoredRun, attachment: Attachment) -> None:
        folder = self._runs[run.id][0]
        # TensorBoard would load an attached event file as one more run.
        path = inside(folder / _ATTACHMENTS, attachment.name.replace("tfevents", "tf-events"))
        with attachment.open() as source, replacing(path, folder) as copy:
            shutil.copyfileobj(source, copy)

    def seal(self, run: StoredRun, outcome: Outcome | None, end: float, record: str) -> None:
        assert self._files
        folder, sidecar = self._runs[run.id]
        self._files.state({messages.SESSION_END: messages.session_end(end, outcome)})
        self._files.sync()
        self._save(folder, replace(sidecar, outcome=outcome, end=end, record=record))

    def remove(self, run: StoredRun) -> None:
        folder, sidecar = self._runs.pop(run.id)
        for path in own_files(folder):
            path.unlink()
        shutil.rmtree(folder / _ATTACHMENTS, ignore_errors=True)
        (folder / SIDECAR_NAME).unlink()
        with suppress(OSError):  # whatever else the user put there stays
            folder.rmdir()
            if sidecar.group and folder.parent != self._logdir:
                folder.parent.rmdir()
        self._index.forget(folder)
        for heir in list(self.find(sidecar.keys)):
            if run.id in heir.record and heir.name == sidecar.name:  # its replacement
                path, its = self._runs[heir.id]
                self._move(path, path.parent, heir.name, its.keys)

    def address(self) -> Address:
        settings = {"logdir": str(self._logdir)}
        return Address(settings, settings, [str(self._logdir)])

    def viewer(self) -> str:
        return f"tensorboard --logdir {shlex.quote(self._given)}"

    def close(self) -> None:
        self._files = None

    def _having(self, keys: Collection[str]) -> Iterator[tuple[Path, Sidecar]]:
        folders = self._index.candidates(keys)
        return ((folder, sidecar) for folder in folders if (sidecar := sidecar_in(folder)))

    def _move(self, folder: Path, parent: Path, name: str, keys: Collection[str]) -> Path:
        moved = move_to_free_name(folder, parent, name, lambda to: self._index.announce(to, keys))
        if moved != folder:
            self._index.forget(folder)
        return moved

    def _save(self, folder: Path, sidecar: Sidecar) -> None:
        with replacing(folder / SIDECAR_NAME) as stream:
            stream.write(sidecar.encode())

    def _remember(self, folder: Path, sidecar: Sidecar) -> StoredRun:
        self._runs[sidecar.id] = folder, sidecar
        return _stored(folder, sidecar)


def _stored(folder: Path, sidecar: Sidecar) -> StoredRun:
    return StoredRun(
        id=sidecar.id,
        name=sidecar.name,
        record=sidecar.record,
        params=sidecar.params,
        tags=sidecar.tags,
        link=str(folder),
    )
