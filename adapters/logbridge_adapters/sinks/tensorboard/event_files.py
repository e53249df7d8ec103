"""One run's event files. They are the checkpoint: what they hold is what was imported.

A running TensorBoard follows only two kinds of change: an append to the last file, and a new file
with a later name. So after any other change, writing goes on in a new file.
"""

import os
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from logbridge.errors import TrackerError
from logbridge.run import Series
from logbridge_adapters._atomic import replacing
from logbridge_adapters._tfrecord import CorruptRecord, TornRecord, frame, records
from logbridge_adapters.sinks.tensorboard import messages


def own_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("events.out.tfevents.*.logbridge.*"))


def read_series(folder: Path) -> dict[str, Series]:
    """The scalars of every event file there, as TensorBoard would load them all."""
    series: defaultdict[str, Series] = defaultdict(lambda: Series.of(()))
    for path in sorted(filter(Path.is_file, folder.glob("*tfevents*"))):
        for event in map(messages.parse, _payloads(path)):
            step, time = event.step, event.wall_time
            for value in event.summary.value:
                number = value.simple_value if value.HasField("simple_value") else _tensor(value)
                if number is not None:
                    one = series[value.tag]
                    one.steps.append(step)
                    one.values.append(number)
                    one.times.append(time)
    return dict(series)


class EventFiles:
    """A run's files, open for appending."""

    def __init__(self, folder: Path, start: float) -> None:
        self._folder, self._start = folder, start
        self._session: dict[str, tuple[Path, bytes]] = {}
        files = own_files(folder)
        whole = [self._survey(path) for path in files]
        self._path = files[-1] if files and whole[-1] else self._new_file()

    def append(self, payloads: Iterable[bytes]) -> None:
        with self._path.open("ab") as stream:
            stream.write(b"".join(map(frame, payloads)))

    def state(self, session: Mapping[str, bytes | None]) -> None:
        """Make these the run's hparams records. The first for a tag wins, so an old one must go."""
        for tag, payload in session.items():
            path, held = self._session.get(tag, (None, None))
            if held == payload:
                continue
            if path:
                self._drop(path, tag)
                del self._session[tag]
            if payload:
                self.append([payload])
                self._session[tag] = self._path, payload

    def sync(self) -> None:
        for path in own_files(self._folder):
            with path.open("ab") as stream:
                os.fsync(stream.fileno())

    def _survey(self, path: Path) -> bool:
        """Note the file's hparams records, and cut off a torn tail. False if it had one."""
        torn: list[int] = []
        for payload in _payloads(path, torn):
            if tag := messages.session_tag(payload):
                self._session.setdefault(tag, (path, payload))
        if torn:
            os.truncate(path, torn[0])
        return not torn

    def _drop(self, path: Path, tag: str) -> None:
        with replacing(path) as stream:
            stream.writelines(frame(p) for p in _payloads(path) if messages.session_tag(p) != tag)
        if path == self._path:
            self._path = self._new_file()

    def _new_file(self) -> Path:
        numbers = (path.suffix[1:] for path in own_files(self._folder))
        number = max((int(text) for text in numbers if text.isdigit()), default=-1) + 1
        path = self._folder / f"events.out.tfevents.{int(self._start):010}.logbridge.{number:06}"
        with replacing(path) as stream:
            stream.write(frame(messages.header(self._start)))
        return path


def _payloads(path: Path, torn: list[int] | None = None) -> Iterator[bytes]:
    with path.open("rb") as stream:
        try:
            yield from records(stream)
        except TornRecord as error:
            if torn is not None:
                torn.append(error.offset)
        except CorruptRecord as error:
            raise TrackerError(
                f"{path} is damaged at byte {error.offset:,}; --replace imports the run anew"
            ) from error


def _tensor(value: Any) -> float | None:
    """A scalar that another writer added to the folder."""
    tensor = value.tensor
    if tensor.tensor_shape.dim:
        return None
    if len(tensor.tensor_content) == 4:
        return float(struct.unpack("<f", tensor.tensor_content)[0])
    return next(iter([*tensor.float_val, *tensor.double_val]), None)
