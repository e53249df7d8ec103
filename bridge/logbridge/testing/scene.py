"""Write logs, import them, and compare what the tracker shows."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeAlias, cast

import pytest

from logbridge.api import read
from logbridge.dump_format import HEADER_KEY, VERSION
from logbridge.options import Options
from logbridge.progress import Progress
from logbridge.report import Result
from logbridge.sinks import Sink
from logbridge.sync.destination import Destination
from logbridge.sync.reconcile import reconcile
from logbridge.sync.verification import verify_run
from logbridge.testing.faults import Interrupted, Killed
from logbridge.testing.place import HeldRun, Place

Rows: TypeAlias = Sequence[Mapping[str, Any]]

EPOCH = 1_700_000_000.0


def curve(length: int, *, fork: int | None = None, clock: float | None = None) -> list[Any]:
    """Training rows. Curves with a `fork` agree with the others up to that step only."""
    return [
        {
            "step": step,
            "values": {"loss": 64 / (step + 1) + (step > (fork or length)), "lr": step / 1024},
            **({} if clock is None else {"time": clock + 10 * step}),
        }
        for step in range(1, length + 1)
    ]


def comparable(points: Iterable[Sequence[float]]) -> list[tuple[float, str]]:
    """Steps and values, at the precision that every tracker keeps."""
    return [
        (step, f"{math.copysign(math.inf, value) if abs(value) > 1e308 else value:.5g}")
        for step, value, *_ in points
    ]


def points_of(rows: Rows) -> dict[str, list[tuple[float, str]]]:
    names = {name for row in rows for name in row["values"]}
    return {
        name: comparable((r["step"], r["values"][name]) for r in rows if name in r["values"])
        for name in names
    }


def points_in(run: HeldRun) -> dict[str, list[tuple[float, str]]]:
    return {name: comparable(points) for name, points in run.series.items()}


class Scene:
    def __init__(self, place: Place, folder: Path) -> None:
        self.place, self.folder = place, folder
        self.writes = 0
        """How many the latest import made."""

    def log(
        self,
        rows: Rows,
        at: str = "here/train.jsonl",
        params: Mapping[str, object] | None = None,
        outcome: str | None = None,
        id: str | None = None,
    ) -> Path:
        records = [
            {HEADER_KEY: VERSION, "id": id},
            {"event": "params", "values": params or {}},
            *rows,
            {"event": "end", "outcome": outcome},
        ]
        path = self.folder / at
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
        return path

    def send(
        self,
        path: Path,
        *,
        moment: int | None = None,
        fault: BaseException | None = None,
        batch_points: int | None = None,
        **options: Any,
    ) -> Result:
        with closing(self.place.open()) as sink:
            watched = Interrupted(sink, moment, fault or Killed(), batch_points)
            try:
                return self._work(reconcile, cast(Sink, watched), path, Options(**options))
            finally:
                self.writes = watched.moments // 2

    def kill(self, path: Path, moment: int, **options: Any) -> None:
        with pytest.raises(Killed):
            self.send(path, moment=moment, **options)

    def verify(self, path: Path, **options: Any) -> Result:
        with closing(self.place.open()) as sink:
            return self._work(verify_run, sink, path, Options(**options))

    def only_run(self) -> HeldRun:
        runs = self.place.runs()
        assert len(runs) == 1
        return runs[0]

    def holds(self, *logs: Rows) -> None:
        """The tracker has one run for each log, with its points and no others."""

        def in_order(points: Iterable[Mapping[str, object]]) -> list[Mapping[str, object]]:
            return sorted(points, key=lambda series: repr(sorted(series.items())))

        assert in_order(map(points_in, self.place.runs())) == in_order(map(points_of, logs))

    def is_unchanged_by(self, path: Path, **options: Any) -> None:
        result = self.send(path, **options)
        assert (result.action, result.message, self.writes) == ("unchanged", None, 0)

    def _work(
        self, work: Callable[..., Result], sink: Sink, path: Path, options: Options
    ) -> Result:
        (run,) = read(path, options=options)
        return work(run, Destination("sink", sink, options, Progress()))


class Cases:
    @pytest.fixture
    def scene(self, new_place: Callable[[], Place], tmp_path: Path) -> Scene:
        return Scene(new_place(), tmp_path / "logs")
