"""A tracker: one JSON file for each run, rewritten whole by each write."""

import json
import uuid
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from logbridge import Series
from logbridge.events import Attachment, Outcome
from logbridge.sinks import Description, Limits, Sample, Setting, StoredRun, Tracker, folder_lock


class Shelf:
    limits = Limits(lock_is_complete=True)

    def __init__(self, shelf: str = "shelf") -> None:
        self.folder = Path(shelf)

    def lock(self, keys: Collection[str]) -> AbstractContextManager[object]:
        return folder_lock(self.folder / ".locks", keys)

    def find(self, keys: Collection[str] | None) -> Iterator[StoredRun]:
        for path in self.folder.glob("*.json"):
            held = self._load(path.stem)
            if keys is None or set(keys) & set(held["keys"]):
                yield self._stored(path.stem, held)

    def create(self, description: Description) -> StoredRun:
        id = uuid.uuid4().hex
        held = {**vars(description), "series": {}, "outcome": None}
        self._save(id, held)
        return self._stored(id, held)

    def update(self, run: StoredRun, description: Description) -> None:
        self._change(
            run,
            record=description.record,
            keys=description.keys,
            name=description.name or run.name,
            params={**run.params, **description.params},
            tags={**run.tags, **description.tags},
        )

    def read(self, run: StoredRun) -> Mapping[str, Series]:
        return {name: Series.of(points) for name, points in self._load(run.id)["series"].items()}

    def append(self, run: StoredRun, samples: Sequence[Sample]) -> None:
        series = self._load(run.id)["series"]
        for time, step, values in samples:
            for name, value in values.items():
                series.setdefault(name, []).append((step, value, time))
        self._change(run, series=series)

    def attach(self, run: StoredRun, attachment: Attachment) -> None:
        files = self._load(run.id).get("files", {})
        with attachment.open() as stream:
            self._change(run, files={**files, attachment.name: stream.read().hex()})

    def seal(self, run: StoredRun, outcome: Outcome | None, end: float, record: str) -> None:
        self._change(run, outcome=outcome, end=end, record=record)

    def remove(self, run: StoredRun) -> None:
        (self.folder / f"{run.id}.json").unlink()

    def viewer(self) -> str:
        return str(self.folder)

    def close(self) -> None:
        pass

    def _stored(self, id: str, held: Mapping[str, Any]) -> StoredRun:
        facts = {fact: held[fact] for fact in ("name", "record", "params", "tags")}
        return StoredRun(id=id, link=str(self.folder / f"{id}.json"), **facts)

    def _load(self, id: str) -> Any:
        return json.loads((self.folder / f"{id}.json").read_text())

    def _change(self, run: StoredRun, **changes: object) -> None:
        self._save(run.id, self._load(run.id) | changes)

    def _save(self, id: str, held: Mapping[str, object]) -> None:
        """Through a rename, so that a kill leaves the old file or the new one."""
        draft = self.folder / f"{id}.draft"
        draft.write_text(json.dumps(held))
        draft.replace(draft.with_suffix(".json"))


TRACKER = Tracker(
    name="shelf", settings=[Setting("shelf", "Where the files go.", "DIR")], open=Shelf
)
