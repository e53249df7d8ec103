"""Interruptions and company make no difference to the end result."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import pytest
from hypothesis import HealthCheck, settings, stateful, strategies

from logbridge.errors import TransientError
from logbridge.testing.faults import Killed
from logbridge.testing.place import HeldRun, Place
from logbridge.testing.scene import EPOCH, Cases, Scene, curve


class SurvivalCases(Cases):
    examples = 10
    """How many histories the state machine tries. Lower it for a slow tracker."""

    @pytest.mark.parametrize("fault", [Killed(), TransientError("lost", 0)], ids=["kill", "error"])
    @pytest.mark.parametrize("situation", ["new", "grown", "replaced"])
    def test_an_interruption_before_or_after_each_write(
        self, new_place: Callable[[], Place], tmp_path: Path, situation: str, fault: BaseException
    ) -> None:
        options: dict[str, Any] = {"batch_points": 6, "name": "final", "tags": {"a": "b"}}
        options["replace"] = situation == "replaced"

        def outcome(moment: int | None) -> tuple[HeldRun, int]:
            scene = Scene(new_place(), tmp_path)
            if situation != "new":
                scene.send(_dated(scene.log(curve(2)), EPOCH))
            log = _dated(scene.log(curve(6), params={"lr": 1}, outcome="failed"), EPOCH + 60)
            try:
                assert scene.send(log, moment=moment, fault=fault, **options).ok
            except Killed:
                assert scene.send(log, **options).ok
            scene.holds(curve(6))
            assert scene.verify(log).action == "verified"
            return scene.only_run(), scene.writes

        clean, writes = outcome(None)
        for moment in range(2 * writes):
            assert outcome(moment)[0] == clean, f"interrupted at moment {moment}"

    def test_made_up_times_keep_their_anchor_on_another_machine(self, scene: Scene) -> None:
        scene.kill(_dated(scene.log(curve(3)), EPOCH), 1)
        scene.send(_dated(scene.log(curve(3), "copy/train.jsonl"), EPOCH + 9_000))
        assert scene.only_run().series["loss"][-1][2] == pytest.approx(EPOCH, abs=1e-4, rel=0)

    def test_several_importers_at_once(self, scene: Scene) -> None:
        log = scene.log(curve(20))
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda _: scene.send(log, batch_points=10), range(4)))
        assert sorted(result.action for result in results) == ["created", *["unchanged"] * 3]
        scene.holds(curve(20))

    def test_any_history_ends_like_one_clean_import(
        self, new_place: Callable[[], Place], tmp_path: Path
    ) -> None:
        folders = (tmp_path / str(number) for number in count())
        seeded = settings(
            max_examples=self.examples,
            stateful_step_count=10,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )

        class Life(_Life):
            def __init__(self) -> None:
                super().__init__(Scene(new_place(), next(folders)))

        stateful.run_state_machine_as_test(Life, settings=seeded)


def _dated(path: Path, time: float) -> Path:
    os.utime(path, (time, time))
    return path


class _Life(stateful.RuleBasedStateMachine):
    """One log grows and moves, while imports of it succeed and crash."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.scene = scene
        self.length = self.moves = 1
        self.sealed_length = 0

    @property
    def log(self) -> Path:
        return self.scene.log(curve(self.length), f"{self.moves}/train.jsonl")

    @stateful.rule(rows=strategies.integers(1, 4))
    def grow(self, rows: int) -> None:
        self.length += rows

    @stateful.rule()
    def move(self) -> None:
        self.moves += 1

    @stateful.rule()
    def send(self) -> None:
        assert self.scene.send(self.log).ok
        self.scene.holds(curve(self.length))
        self.sealed_length = self.length

    @stateful.rule(moment=strategies.integers(0, 9))
    def crash(self, moment: int) -> None:
        with suppress(Killed):
            self.scene.send(self.log, moment=moment, batch_points=3)

    @stateful.rule()
    def verify(self) -> None:
        if self.scene.verify(self.log).ok:
            self.scene.holds(curve(self.length))
        else:
            assert self.sealed_length < self.length

    def teardown(self) -> None:
        self.send()
        assert self.scene.verify(self.log).ok
