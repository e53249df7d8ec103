"""An `mlruns` folder.

MLflow rewrites its files in place, and one that a kill leaves empty breaks every later search. So
runs are written here, each file replaced whole, and only read through MLflow.
"""

import math
import secrets
import shutil
import time
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path

import yaml
from mlflow.entities import Run, RunStatus
from mlflow.store.tracking.file_store import FileStore as MlflowFileStore
from mlflow.utils.file_utils import local_file_uri_to_path

from logbridge.locks import folder_lock
from logbridge.sinks import Sample
from logbridge_adapters._atomic import replacing, scratch_folder
from logbridge_adapters._folder_index import FolderIndex
from logbridge_adapters.sinks.mlflow.store import (
    GROUP_TAG,
    KEYS_TAG,
    Store,
    milliseconds,
    ui_command,
)

_INDEXED_TAGS = (KEYS_TAG, GROUP_TAG)


class FileStore(Store):
    limits = replace(
        Store.limits,
        batch_points=200_000,
        names_are_files=True,
        infinity=math.inf,
        lock_is_complete=True,
    )

    def __init__(self, uri: str) -> None:
        self.root = Path(local_file_uri_to_path(uri)).expanduser().absolute()
        self._folders: dict[str, Path] = {}
        self._index = FolderIndex(self.root, self.root / ".logbridge-hints", self._indexed_words)
        super().__init__(self.root.as_uri())

    def local_paths(self) -> list[str]:
        return [str(self.root)]

    def exists(self) -> bool:
        return self.root.exists()

    def initialise(self) -> None:
        with scratch_folder(self.root) as scratch:
            MlflowFileStore(str(scratch / "mlruns"), self.uri)
            with suppress(OSError):  # another importer was first
                (scratch / "mlruns").rename(self.root)

    def lock(self, experiment: str, keys: Collection[str]) -> AbstractContextManager[object]:
        if not self.exists():
            self.initialise()
        return folder_lock(self.root, ["one writer"])

    def create_experiment(self, name: str) -> None:
        id, now = str(secrets.randbelow(10**18)), milliseconds(time.time())
        meta = {
            "experiment_id": id,
            "name": name,
            "artifact_location": f"{self.uri}/{id}",
            "lifecycle_stage": "active",
            "creation_time": now,
            "last_update_time": now,
        }
        with replacing(self.root / id / "meta.yaml", self.root) as stream:
            stream.write(yaml.safe_dump(meta).encode())

    def search(self, experiment_id: str, tag: str, words: Collection[str] | None) -> Iterator[Run]:
        """MLflow's own search reads every point of every run."""
        home = self.root / experiment_id
        if words is not None and tag in _INDEXED_TAGS:
            folders = [one for one in self._index.candidates(words) if one.parent == home]
        else:
            folders = [path.parent.parent for path in home.glob(f"*/tags/{tag}")]
        for folder in folders:
            wanted = words is None or not set(words).isdisjoint(_words(folder / "tags" / tag))
            if wanted and (folder / "meta.yaml").exists():
                self._folders[folder.name] = folder
                yield self.client.get_run(folder.name)

    def create_run(
        self, experiment_id: str, name: str, start: float, tags: Mapping[str, str]
    ) -> Run:
        run_id = uuid.uuid4().hex
        artifacts = self.client.get_experiment(experiment_id).artifact_location
        # MLflow passes over `traces`, so a half-built run is never seen there.
        with scratch_folder(self.root / experiment_id / "traces" / "new") as scratch:
            folder = self._folders[run_id] = scratch
            for part in ("metrics", "params", "tags", "artifacts"):
                (folder / part).mkdir()
            self.set_tags(run_id, {**tags, "mlflow.runName": name})
            self._set_meta(
                run_id,
                run_id=run_id,
                run_uuid=run_id,
                run_name=name,
                experiment_id=experiment_id,
                user_id=tags.get("mlflow.user", "unknown"),
                artifact_uri=f"{artifacts}/{run_id}/artifacts",
                lifecycle_stage="active",
                status=RunStatus.RUNNING,
                start_time=milliseconds(start),
                end_time=None,
            )
            self._announce(self.root / experiment_id / run_id, tags)
            self._folders[run_id] = folder.rename(self.root / experiment_id / run_id)
        return self.client.get_run(run_id)

    def get_run(self, run_id: str) -> Run:
        run = super().get_run(run_id)
        self._folders[run_id] = self.root / run.info.experiment_id / run_id
        return run

    def set_tags(self, run_id: str, tags: Mapping[str, str]) -> None:
        if (folder := self._folders[run_id]).name == run_id:
            self._announce(folder, tags)
        for key, text in tags.items():
            self._put(run_id, f"tags/{key}", text)

    def set_params(self, run_id: str, params: Mapping[str, str]) -> None:
        for name, text in params.items():
            self._put(run_id, f"params/{name}", text)

    def reopen(self, run_id: str, name: str | None) -> None:
        if name:
            self.set_tags(run_id, {"mlflow.runName": name})
        self._set_meta(run_id, status=RunStatus.RUNNING, **({"run_name": name} if name else {}))

    def terminate(self, run_id: str, status: str, end: float) -> None:
        self._set_meta(run_id, status=RunStatus.from_string(status), end_time=milliseconds(end))

    def append(self, run_id: str, samples: Sequence[Sample]) -> None:
        lines: defaultdict[str, list[str]] = defaultdict(list)
        for moment, step, values in samples:
            for name, value in values.items():
                lines[name].append(f"{milliseconds(moment)} {value!r} {step}\n")
        folder = self._folders[run_id]
        for name, new in lines.items():
            path = folder / "metrics" / name
            with replacing(path, folder) as stream:
                with suppress(FileNotFoundError), path.open("rb") as old:
                    shutil.copyfileobj(old, stream)
                stream.write("".join(new).encode())

    def set_deleted(self, run_id: str, deleted: bool) -> None:
        stage, now = ("deleted", milliseconds(time.time())) if deleted else ("active", None)
        self._set_meta(run_id, lifecycle_stage=stage, deleted_time=now)

    def viewer(self, experiment_id: str | None) -> str:
        return ui_command(str(self.root)).replace(
            "mlflow ui", "MLFLOW_ALLOW_FILE_STORE=true mlflow ui"
        )

    def _indexed_words(self) -> Iterator[tuple[Path, list[str]]]:
        for tag in _INDEXED_TAGS:
            for path in self.root.glob(f"*/*/tags/{tag}"):
                yield path.parent.parent, _words(path)

    def _announce(self, folder: Path, tags: Mapping[str, str]) -> None:
        if words := [word for tag in _INDEXED_TAGS for word in tags.get(tag, "").split()]:
            self._index.announce(folder, words)

    def _set_meta(self, run_id: str, /, **changes: object) -> None:
        path = self._folders[run_id] / "meta.yaml"
        meta = yaml.safe_load(path.read_bytes()) if path.exists() else {}
        self._put(run_id, "meta.yaml", yaml.safe_dump(meta | changes, allow_unicode=True))

    def _put(self, run_id: str, relative: str, text: str) -> None:
        folder = self._folders[run_id]
        with replacing(folder / relative, folder) as stream:
            stream.write(text.encode())


def _words(tag: Path) -> list[str]:
    return tag.read_text("utf-8").split() if tag.is_file() else []
