"""An MLflow experiment as a sink."""

import getpass
import re
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow.entities import Run

from logbridge.errors import TrackerError, TransientError
from logbridge.events import Attachment, Outcome
from logbridge.run import Series
from logbridge.sinks import Address, Description, Sample, StoredRun
from logbridge_adapters._atomic import inside
from logbridge_adapters._mlflow_client import RefusedError, calling_mlflow, shown_uri
from logbridge_adapters.sinks.mlflow.experiment import Experiment, open_store
from logbridge_adapters.sinks.mlflow.lanes import REQUEST_POINTS
from logbridge_adapters.sinks.mlflow.nesting import flag_parent, group_run, tidy_groups
from logbridge_adapters.sinks.mlflow.store import KEYS_TAG, PARENT_TAG, RECORD_TAG, REMOVED_TAG

_OUTCOMES: dict[str, Outcome] = {"FINISHED": "finished", "FAILED": "failed", "KILLED": "killed"}
_PAIRS_A_WRITE = 90
_OVER_A_LIMIT = r"(?i)limit|at most|exceed|too (many|large|long)|maximum|quota"
_HOSTED_PARAM_LENGTHS = (500, 250)


class MlflowSink:
    def __init__(self, uri: str | None, experiment: str | None, *, bulk: bool = True) -> None:
        self._store, self._bulk = open_store(uri, bulk=bulk), bulk
        self._experiment = Experiment(self._store, experiment)
        self.limits = self._store.limits
        self._start = 0.0
        """Of the run that is open."""

    @contextmanager
    def lock(self, keys: Collection[str]) -> Iterator[None]:
        with ExitStack() as held:
            with self._calling():
                held.enter_context(self._store.lock(self._experiment.name, keys))
            yield

    def find(self, keys: Collection[str] | None) -> Iterator[StoredRun]:
        if (experiment_id := self._experiment.look_up()) is None:
            return iter(())
        runs = self._search(experiment_id, keys)
        # All runs come page by page, since there may be too many to hold.
        return runs if keys is None else iter({run.id: run for run in runs}.values())

    def create(self, description: Description) -> StoredRun:
        experiment_id = self._experiment.ensure()
        tags = dict(islice(description.tags.items(), _PAIRS_A_WRITE)) | _bookkeeping(description)
        tags.setdefault("mlflow.source.name", description.tags.get("logbridge.source", "logbridge"))
        with suppress(KeyError, OSError):
            tags.setdefault("mlflow.user", description.tags.get("owner") or getpass.getuser())
        with self._calling():
            if parent := self._parent(experiment_id, description):
                tags[PARENT_TAG] = parent
            name = (description.name or "run")[: self.limits.name_length]
            return self._stored(
                self._store.create_run(experiment_id, name, description.start, tags)
            )

    def update(self, run: StoredRun, description: Description) -> None:
        self._start = description.start
        with self._calling():
            if description.record != run.record:
                self._store.set_tags(run.id, _bookkeeping(description))
            if run.outcome or description.name:
                self._store.reopen(
                    run.id, description.name and description.name[: self.limits.name_length]
                )
        self._send(run.id, self._store.set_tags, description.tags)
        self._set_params(run, {name: str(value) for name, value in description.params.items()})

    def read(self, run: StoredRun) -> Mapping[str, Series]:
        with self._calling():
            return self._store.read(run.id)

    def append(self, run: StoredRun, samples: Sequence[Sample]) -> None:
        try:
            with self._calling():
                self._store.append(run.id, samples)
        except RefusedError as error:
            size = min(REQUEST_POINTS, sum(len(sample.values) for sample in samples))
            if size == 1 or not _is_over_a_limit(error):
                # The run is full, perhaps. That is no reason to send the next one point by point.
                self.limits = replace(self.limits, batch_points=self._store.limits.batch_points)
                raise
            self.limits = replace(self.limits, batch_points=size // 2)
            raise TransientError(f"the server takes fewer than {size:,} values a write") from error

    def attach(self, run: StoredRun, attachment: Attachment) -> None:
        with TemporaryDirectory() as scratch:
            path = inside(Path(scratch), attachment.name)
            path.parent.mkdir(parents=True, exist_ok=True)
            with attachment.open() as source, path.open("wb") as copy:
                shutil.copyfileobj(source, copy)
            with self._calling():
                self._store.attach(run.id, scratch)

    def seal(self, run: StoredRun, outcome: Outcome | None, end: float, record: str) -> None:
        with self._calling():
            self._store.terminate(run.id, (outcome or "finished").upper(), end)
            if parent := run.tags.get(PARENT_TAG):
                flag_parent(self._store, parent, (self._start, end))
            self._store.set_tags(run.id, {RECORD_TAG: record})

    def remove(self, run: StoredRun) -> None:
        with self._calling():
            if parent := run.tags.get(PARENT_TAG):
                flag_parent(self._store, parent, None)
            if run.deleted:  # a deleted run takes no tag
                self._store.set_deleted(run.id, False)
            self._store.set_tags(run.id, {REMOVED_TAG: "true"})
            self._store.set_deleted(run.id, True)

    def tidy_groups(self) -> None:
        if (experiment_id := self._experiment.look_up()) is not None:
            with self.lock(()), self._calling():
                tidy_groups(self._store, experiment_id)

    def address(self) -> Address:
        uri, experiment = self._store.uri, self._experiment.known_name()
        return Address(
            {"tracking_uri": uri, "experiment": experiment, "no_bulk": not self._bulk or None},
            {"tracking_uri": shown_uri(uri), "experiment": experiment},
            self._store.local_paths(),
        )

    def viewer(self) -> str:
        with suppress(TrackerError):  # other processes may have done all the work
            self._experiment.look_up()
        return self._store.viewer(self._experiment.id)

    def close(self) -> None:
        self._store.close()

    def _calling(self) -> AbstractContextManager[None]:
        return calling_mlflow(self._store.uri)

    def _search(self, experiment_id: str, keys: Collection[str] | None) -> Iterator[StoredRun]:
        with self._calling():
            runs = map(self._stored, self._store.search(experiment_id, KEYS_TAG, keys))
            yield from (run for run in runs if not (run.deleted and REMOVED_TAG in run.tags))

    def _parent(self, experiment_id: str, description: Description) -> str | None:
        if description.parent:
            for run in self.find([description.parent]):
                if not run.deleted:
                    return run.id
        if description.group:
            return group_run(self._store, experiment_id, description.group, description.start)
        return None

    def _set_params(self, run: StoredRun, params: Mapping[str, str]) -> None:
        """Hosted servers take fewer and shorter ones. Their refusals show how many."""
        accepted = len(run.params)

        def send(run_id: str, some: Mapping[str, str]) -> None:
            nonlocal accepted
            self._store.set_params(run_id, some)
            accepted += len(some)

        try:
            self._send(run.id, send, params)
        except RefusedError as error:
            if not _is_over_a_limit(error):
                raise
            length = len(list(params.values())[accepted - len(run.params)])
            shorter = [limit for limit in _HOSTED_PARAM_LENGTHS if limit < length]
            if shorter and re.search(rf"(?i)length|too long|characters|\b{length}\b", error.reason):
                self.limits = replace(self.limits, param_length=shorter[0])
            elif self.limits.param_count is None or accepted < self.limits.param_count:
                self.limits = replace(self.limits, param_count=accepted)
            else:
                raise
            raise TransientError("the server takes fewer or shorter parameters") from error

    def _send(
        self, run_id: str, write: Callable[[str, Mapping[str, str]], None], pairs: Mapping[str, str]
    ) -> None:
        pending, size = list(pairs.items()), _PAIRS_A_WRITE
        while chunk := pending[:size]:
            try:
                with self._calling():
                    write(run_id, dict(chunk))
                del pending[:size]
            except RefusedError as error:
                if len(chunk) == 1 or not _is_over_a_limit(error):
                    raise
                size = len(chunk) // 2

    def _stored(self, run: Run) -> StoredRun:
        info, tags = run.info, run.data.tags
        return StoredRun(
            id=info.run_id,
            name=info.run_name,
            record=tags.get(RECORD_TAG, ""),
            params=run.data.params,
            tags=tags,
            link=self._store.link(info.experiment_id, info.run_id),
            outcome=_OUTCOMES.get(info.status),
            deleted=info.lifecycle_stage != "active",
        )


def _bookkeeping(description: Description) -> dict[str, str]:
    return {RECORD_TAG: description.record, KEYS_TAG: " ".join(description.keys)}


def _is_over_a_limit(error: RefusedError) -> bool:
    return error.status == 413 or bool(re.search(_OVER_A_LIMIT, error.reason))
