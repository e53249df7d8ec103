"""What is being followed: files and folders, or a pipe."""

import glob
import os
import shutil
import uuid
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Protocol

from logbridge import registry
from logbridge.assembly.identity import Identity
from logbridge.discovery import clutter
from logbridge.discovery.bundles import Bundle, Found
from logbridge.discovery.detection import detect
from logbridge.discovery.problems import Problem
from logbridge.discovery.walk import discover
from logbridge.errors import InputError, UsageError
from logbridge.live.pipe import Pipe
from logbridge.live.spool import Copied, Spool, is_plain_text
from logbridge.live.tail import Tail
from logbridge.loading import load
from logbridge.locations import LocalPath, Location, Piped
from logbridge.options import Options
from logbridge.reading.log import HEAD_BYTES
from logbridge.run import Run

_MOST_SEQUELS = 12


class Watch(Protocol):
    def identified(self, run: Run) -> Run:
        """With the keys of each file that it has gone on in, so that those find it later."""

    def changed(self) -> list[Bundle] | None:
        """The bundles with news since the last call; None if nothing at all has happened."""

    def is_over(self, all_runs_ended: bool) -> bool: ...

    def everything(self, *, ended: bool) -> list[Bundle | Problem]:
        """Unless the logs have `ended`, what is unsettled is still held back."""


class PipeWatch:
    def __init__(self, pipe: Pipe, options: Options, scratch: Path) -> None:
        self._pipe, self._options = pipe, options
        self._spool = Spool(scratch / "followed")
        # The first lines can look like another format; an address keeps them the same run.
        self._address = f"pipe {uuid.uuid4()}"

    def identified(self, run: Run) -> Run:
        return run

    def changed(self) -> list[Bundle] | None:
        if not self._pipe.copy_to(self._spool):
            return None
        return [one for one in self._found(growing=True) if isinstance(one, Bundle)]

    def is_over(self, all_runs_ended: bool) -> bool:
        return self._pipe.closed.is_set()

    def everything(self, *, ended: bool) -> list[Bundle | Problem]:
        ended = self._pipe.closed.wait(0 if ended else 3) or ended  # a signalled job's last words
        self._pipe.copy_to(self._spool, last=ended)
        return self._found(growing=not ended)

    def keep(self, folder: Path) -> Path:
        """Save the text with its times, for another try."""
        return shutil.copyfile(self._spool.path, folder / f"logbridge-{uuid.uuid4().hex[:8]}.log")

    def _found(self, growing: bool) -> list[Bundle | Problem]:
        log = Copied(Piped(self._spool.path), None, growing, self._address)
        try:
            return [Bundle((Found(log, detect(log, self._options).name),))]
        except InputError as error:
            return [Problem.of(log, error)]


class FileWatch:
    def __init__(
        self, paths: Sequence[str], options: Options, scratch: Path, outputs: Collection[str]
    ) -> None:
        if any("://" in path or path == "-" for path in paths):
            raise UsageError("--follow takes local files and folders, or `-` alone")
        self._paths, self._options, self._scratch = paths, options, scratch
        self._outputs = {os.path.realpath(path) for path in outputs}
        self._copies = (scratch / f"followed-{number}" for number in count())
        self._states: dict[Path, tuple[int, int, int]] = {}
        self._tails: dict[Path, Tail] = {}
        self._items: list[Bundle | Problem] = []
        self._sequels: dict[tuple[str, ...], tuple[str, ...]] = {}
        """By a run's openings: those of the files that took its log's place."""

    def identified(self, run: Run) -> Run:
        openings = run._identity.openings
        later = self._sequels.get(openings[:1], ())[-_MOST_SEQUELS:]
        return replace(run, _identity=replace(run._identity, openings=openings + later))

    def changed(self) -> list[Bundle] | None:
        before, self._states = self._states, dict(self._look())
        touched = {path for path, state in self._states.items() if before.get(path) != state}
        for path in touched & self._tails.keys():
            self._tails[path].catch_up()
        # A short file may yet turn out to be another format.
        if any(path not in self._tails or self._states[path][1] < HEAD_BYTES for path in touched):
            self._rediscover()
        news = [one for one in self._items if isinstance(one, Bundle) and self._has(one, touched)]
        return [self._copied(bundle, growing=True) for bundle in news] or None

    def is_over(self, all_runs_ended: bool) -> bool:
        return all_runs_ended

    def everything(self, *, ended: bool) -> list[Bundle | Problem]:
        self.changed()
        self._rediscover()
        items = [
            self._copied(one, growing=not ended) if isinstance(one, Bundle) else one
            for one in self._items
        ]
        for tail in self._tails.values() if ended else ():
            tail.finish()
        return items

    def _look(self) -> Iterator[tuple[Path, tuple[int, int, int]]]:
        for pattern in self._paths:
            roots = [pattern] if os.path.exists(pattern) else glob.glob(pattern, recursive=True)
            for path in (path for root in roots for path in self._files(os.path.abspath(root))):
                try:
                    status = path.stat()
                except OSError:
                    continue
                yield path, (status.st_ino, status.st_size, status.st_mtime_ns)

    def _files(self, root: str) -> Iterator[Path]:
        yield from [Path(root)] if os.path.isfile(root) else ()
        for folder, folders, files in os.walk(root):
            folders[:] = [
                name
                for name in folders
                if not clutter.is_tool_folder(name, files)
                and os.path.realpath(os.path.join(folder, name)) not in self._outputs
            ]
            for name in files:
                if not (clutter.is_never_a_log(name) or clutter.is_bulk(name)):
                    yield Path(folder, name)

    def _rediscover(self) -> None:
        """A rotated log stays what it was, and its old files are in its copy already."""
        rotated = [path for path, tail in self._tails.items() if tail.rotated]

        def is_rotated(item: Bundle | Problem) -> bool:
            sources = (
                [item.source] if isinstance(item, Problem) else [str(o.location) for o in item.logs]
            )
            return any(source.startswith(str(path)) for source in sources for path in rotated)

        def has_rotated_tail(item: Bundle | Problem) -> bool:
            return isinstance(item, Bundle) and any(_path(o.location) in rotated for o in item.logs)

        found = discover(self._paths, self._options, self._scratch, self._outputs)
        self._items = [
            *filter(has_rotated_tail, self._items),
            *(i for i in found if not is_rotated(i)),
        ]

    def _has(self, bundle: Bundle, touched: Collection[Path]) -> bool:
        for log in bundle.logs:
            path, home = _path(log.location), _path(log.folder or log.location)
            if path in touched or (home and any(one.is_relative_to(home) for one in touched)):
                return True
        return False

    def _copied(self, bundle: Bundle, growing: bool) -> Bundle:
        return Bundle(tuple(self._copy_of(log, growing) for log in bundle.logs))

    def _copy_of(self, log: Found, growing: bool) -> Found:
        path, source = _path(log.location), registry.source(log.format, self._options)
        if path is None or source.parts or source.owns_folder:
            return log
        if path not in self._tails:
            try:
                with path.open("rb") as stream:
                    if not is_plain_text(stream.read(HEAD_BYTES)):
                        return replace(log, location=Copied(log.location, None, growing))
            except OSError:
                return log  # reading it will say what is wrong
            self._tails[path] = self._new_tail(path)
        if self._tails[path].undecided:
            self._decide(log, path)
        return replace(log, location=Copied(log.location, self._tails[path].spool.path, growing))

    def _new_tail(self, path: Path) -> Tail:
        tail = Tail(path, next(self._copies))
        tail.catch_up()
        return tail

    def _decide(self, log: Found, path: Path) -> None:
        """New text that counts from the beginning again is a rewrite or a new run, not more."""
        joined, alone = self._tails[path], self._new_tail(path)
        new = self._earliest(log, alone)
        old = new and self._earliest(log, joined)
        joined.undecided = new is None
        if new and old and new.first_step > old.first_step:
            self._sequels[old.openings] = self._sequels.get(old.openings, ()) + new.openings
        elif new:
            self._tails[path], alone = alone, joined
        alone.spool.path.unlink()

    def _earliest(self, log: Found, tail: Tail) -> Identity | None:
        copy = replace(log, location=Copied(log.location, tail.spool.path, is_growing=True))
        runs = (run for run in load(Bundle((copy,)), self._options) if isinstance(run, Run))
        return min((run._identity for run in runs), key=lambda one: one.first_step, default=None)


def _path(location: Location) -> Path | None:
    return location.path if isinstance(location, LocalPath) else None
