"""Whatever a log holds arrives."""

import math
from typing import Any

import pytest

from logbridge.testing.scene import EPOCH, Cases, Scene, comparable, curve

_AWKWARD_NAMES = [
    *("acc@1", "acc_at_1", "acc(1)", "acc[1]", "mfu %", "loss", "loss/a", "Loss", "a//b", "/a"),
    *("../up", "é ü 損失", "e\u0301", "_step", "elapsed", "step", "a.b", "x" * 300, "x" * 301, ""),
]


class ContentCases(Cases):
    def test_a_run_keeps_its_own_dates_and_labels(self, scene: Scene) -> None:
        log = scene.log(curve(3, clock=EPOCH + 0.25), params={"optimizer": {"name": "adam"}})
        scene.send(log, name="a/b <i>", tags={"owner": "vision team"}, attach=True)
        run = scene.only_run()
        times = [time for _, _, time in run.series["loss"]]
        assert times == pytest.approx(
            [EPOCH + 10.25, EPOCH + 20.25, EPOCH + 30.25], abs=1e-3, rel=0
        )
        assert run.start == pytest.approx(EPOCH + 10.25, abs=1, rel=0)
        assert (run.name, run.params, run.failed) == ("a/b <i>", {"optimizer/name": "adam"}, False)
        assert (run.tags["owner"], run.tags["logbridge.source"]) == ("vision team", str(log))
        scene.is_unchanged_by(log, attach=True)

    def test_awkward_names_stay_apart(self, scene: Scene) -> None:
        values = {name: float(number) for number, name in enumerate(_AWKWARD_NAMES)}
        log = scene.log([{"step": 1, "values": values}], params=values)
        assert scene.send(log).action == "created"
        run = scene.only_run()
        assert sorted(points[0][1] for points in run.series.values()) == list(values.values())
        assert len(run.params) == len(values)
        assert scene.verify(log).action == "verified"
        scene.is_unchanged_by(log)

    def test_non_finite_values_are_points(self, scene: Scene) -> None:
        values = [math.nan, math.inf, -math.inf, 0.0, 1e-30, math.nan, 3e38]
        rows = [{"step": step, "values": {"loss": value}} for step, value in enumerate(values)]
        scene.send(scene.log(rows[:3]))
        scene.send(scene.log(rows))
        scene.holds(rows)
        assert scene.verify(scene.log(rows)).action == "verified"

    def test_long_parameters_and_tags_arrive(self, scene: Scene) -> None:
        params = {"config": "x" * 20_000, "nul": "a\0b", **{f"p{n}": "v" for n in range(120)}}
        log = scene.log(curve(1), params=params)
        assert scene.send(log, tags={"note": "y" * 20_000}).action == "created"
        run = scene.only_run()
        assert run.params.keys() == params.keys()
        assert (str(run.params["config"])[:200], run.tags["note"][:200]) == ("x" * 200, "y" * 200)
        scene.is_unchanged_by(log.rename(scene.folder / "moved.jsonl"))

    @pytest.mark.parametrize(
        "steps", [[-2, 0, 5, 2**40], [1, 2, 3, 2, 3, 4], [7, 7, 7]], ids=["wide", "back", "same"]
    )
    def test_steps_are_the_logs_own(self, scene: Scene, steps: list[int]) -> None:
        rows = [{"step": step, "values": {"loss": 9.0 - at}} for at, step in enumerate(steps)]
        scene.send(scene.log(rows[:2]))
        scene.send(scene.log(rows))
        scene.holds(rows)
        assert scene.verify(scene.log(rows)).action == "verified"

    def test_series_may_count_on_different_scales(self, scene: Scene) -> None:
        rows: list[Any] = []
        for epoch in (1, 2):
            rows += [{"step": 100 * epoch, "values": {"loss": 1 / epoch}}]
            rows += [{"step": epoch, "values": {"accuracy": epoch / 4}}]
        scene.send(scene.log(rows))
        scene.holds(rows)

    def test_equal_points_within_one_second_both_arrive(self, scene: Scene) -> None:
        points = [(1, 2.0), (2, 3.0), (1, 2.0)]
        log = scene.log([{"step": s, "time": EPOCH, "values": {"loss": v}} for s, v in points])
        scene.send(log)
        assert sorted(comparable(scene.only_run().series["loss"])) == sorted(comparable(points))
        assert scene.verify(log).action == "verified"
