"""Look through files and folders for logs, a few dozen at a time, in any process."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from logbridge import registry
from logbridge.discovery import clutter
from logbridge.discovery.archives import Archive, Member
from logbridge.discovery.bundles import Found
from logbridge.discovery.detection import UnrecognisedError, detect
from logbridge.discovery.problems import Problem, Unrecognised
from logbridge.errors import UsageError
from logbridge.locations import LocalPath, Location
from logbridge.options import Options
from logbridge.sources import Log, Source

_ENTRIES_A_TASK = 128
_MAX_NESTED_LINKS = 4
# A larger archive that merely lies in a folder is most likely a data set.
_MAX_UNNAMED_ARCHIVE_BYTES = 256 * 2**20
_OWN_REPORT = re.compile(rb'\s*\{\s*"version": ?\d+,\s*"(?:ok|runs)":')


class Entry(NamedTuple):
    """A file or folder that has yet to be looked at."""

    location: Location
    path: tuple[str, ...] = ()
    """From the root of the walk."""
    entered: tuple[str, ...] = ()
    """The real paths of the root, and of each linked folder on the way here."""


@dataclass(frozen=True)
class Scan:
    """The walk of one path that the user gave."""

    root: Location
    options: Options
    scratch: Path
    outputs: Collection[str] = ()
    """The real paths of what this job writes."""
    own_output: bool = False
    """The user named what logbridge wrote, so it is wanted."""

    def __call__(self, entries: Sequence[Entry]) -> tuple[list[Found | Problem], list[Entry]]:
        """What lies in and under the entries, in order, and the entries that are still left."""
        results: list[Found | Problem] = []
        stack = list(reversed(entries))
        for _ in range(_ENTRIES_A_TASK):
            if not stack:
                break
            entry = stack.pop()
            try:
                for item in self._visit(entry):
                    (stack if isinstance(item, Entry) else results).append(item)  # type: ignore[arg-type]
                    if isinstance(item, Found) and self._owns_its_folder(item):
                        _forget_folder(entry, stack, results)
            except UsageError:
                raise
            except Exception as error:  # one bad file never stops the walk
                results.append(Problem.of(entry.location, error))
        return results, stack[::-1]

    def _visit(self, entry: Entry) -> Iterator[Entry | Found | Problem]:
        location, name = entry.location, entry.location.name
        if _matches(entry.path, self.options.exclude_paths) or self._is_output(entry):
            return
        if location.is_dir():
            yield from self._folder(entry)
        elif clutter.is_never_a_log(name) or not location.is_file():
            return
        elif clutter.is_archive_name(name):
            yield from self._archive(entry)
        elif not self.options.include_paths or _matches(entry.path, self.options.include_paths):
            yield from self._file(location)

    def _is_output(self, entry: Entry) -> bool:
        names = map(os.path.basename, self.outputs)
        return (
            bool(entry.path)
            and entry.path[-1] in names
            and entry.location.address() in self.outputs
        )

    def _folder(self, entry: Entry) -> Iterator[Entry | Problem]:
        """Its entries, the last first. Files come before folders, since one may own the folder."""
        folder, entered = entry.location, entry.entered
        if isinstance(folder, LocalPath) and (not entered or folder.path.is_symlink()):
            real = Path(folder.address())
            if any(real.is_relative_to(one) or Path(one).is_relative_to(real) for one in entered):
                return  # the walk gets there anyway, or has been there
            if len(entered) > _MAX_NESTED_LINKS:
                yield Unrecognised(str(folder), "too many links lead here; name it to import it")
                return
            entered = (*entered, str(real))
        if isinstance(folder, Member) and not folder.parts:
            for name in folder.archive.refused():
                yield Unrecognised(f"{folder}/{name}", "its path leads out of the archive")
        children = list(folder.iterdir())
        names = {child.name for child in children}
        if entry.path and clutter.holds_no_runs(names):
            return
        if clutter.OWN_FOLDER_MARK in names and not self.own_output:
            return
        folders = dict.fromkeys(child for child in children if child.is_dir())
        files = (
            one for one in children if not (one in folders or clutter.is_never_a_log(one.name))
        )
        for child in reversed([*files, *folders]):
            if not clutter.is_tool_folder(child.name, names):
                yield Entry(child, (*entry.path, child.name), entered)

    def _archive(self, entry: Entry) -> Iterator[Entry | Problem]:
        file = entry.location
        if clutter.is_packed_model(file.name) or file.size() > _MAX_UNNAMED_ARCHIVE_BYTES:
            reason = "the archive seems to hold a model or data; name it to import it"
            yield Unrecognised(str(file), reason)
        elif isinstance(file, Member):
            yield Unrecognised(str(file), "an archive inside an archive is not opened")
        elif archive := Archive.of(file, self.scratch, self.options.attach):
            yield Entry(Member(archive), entry.path)

    def _file(self, file: Location) -> Iterator[Found | Problem]:
        log_like = clutter.looks_like_a_log(file.name)
        try:
            source = detect(file, self.options)
        except UnrecognisedError as error:
            if any(file.name in source.own_names for source in registry.sources().values()):
                yield Problem(str(file), f"it is cut off or damaged: {error}")
            elif log_like and file.size() and not _is_own_report(file):
                yield (Problem if self.options.strict else Unrecognised)(str(file), str(error))
            return
        # --format skips detection, but a folder holds more than logs.
        doubtful = self.options.format and not log_like
        if (doubtful and not source.detect(Log(file, self.options))) or _is_own_report(file):
            return
        for found in parts(file, source, self.options):
            log = Log(file, self.options, part=found.part)
            ours = not self.own_output and source.is_own_output(log)
            yield replace(found, root=self.root, own_output=ours)

    def _owns_its_folder(self, found: Found) -> bool:
        return bool(found.folder) and registry.source(found.format, self.options).owns_folder


def parts(location: Location, source: Source, options: Options) -> Iterator[Found]:
    keys = source.parts(Log(location, options)) if source.parts else [None]
    folder = source.folder(location)
    return (Found(location, source.name, folder, part) for part in keys)


def _forget_folder(owner: Entry, stack: list[Entry], results: list[Found | Problem]) -> None:
    """Nothing else in the folder of this file can be a log of its own, so spare the effort."""
    folder, prefix = owner.path[:-1], f"{owner.location.parent}/"
    while stack and stack[-1].path[: len(folder)] == folder:
        stack.pop()
    results[:] = [
        one for one in results if not (type(one) is Unrecognised and one.source.startswith(prefix))
    ]


def _matches(path: Sequence[str], patterns: Sequence[str]) -> bool:
    """A pattern may fit any one name on the path, or the path up to any of them."""
    texts = (*path, *accumulate(path, "{}/{}".format)) if patterns else ()
    return any(fnmatchcase(text, pattern.strip("/")) for pattern in patterns for text in texts)


def _is_own_report(file: Location) -> bool:
    is_json = file.name.endswith(".json")
    return is_json and bool(_OWN_REPORT.match(Log(file, head_size=64).head_bytes))
