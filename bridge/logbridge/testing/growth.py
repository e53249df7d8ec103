"""A run that is imported more than once, with more or with other things each time."""

import os
from itertools import pairwise

from logbridge.testing.scene import EPOCH, Cases, Scene, curve, points_in, points_of


class GrowthCases(Cases):
    def test_a_grown_log_is_appended_and_its_outcome_follows(self, scene: Scene) -> None:
        scene.send(scene.log(curve(3), outcome="killed"))
        before = scene.only_run()
        grown = scene.log(curve(7), "moved/train.jsonl", outcome="failed")
        os.utime(grown, (EPOCH, EPOCH))
        assert not scene.verify(grown).ok
        result = scene.send(grown)
        assert (result.action, result.written) == ("appended", 8)
        scene.holds(curve(7))
        after = scene.only_run()
        assert (after.failed, after.start) == (True, before.start)
        assert list(after.series["loss"][:3]) == list(before.series["loss"])
        assert all(0 < b[2] - a[2] < 1 for a, b in pairwise(after.series["loss"]))
        assert scene.verify(grown).action == "verified"

    def test_an_outcome_follows_with_no_new_point(self, scene: Scene) -> None:
        scene.send(scene.log(curve(3)))
        assert scene.send(scene.log(curve(3), outcome="failed")).action == "updated"
        scene.is_unchanged_by(scene.log(curve(3)))
        assert scene.only_run().failed

    def test_an_earlier_checkpoint_writes_nothing(self, scene: Scene) -> None:
        scene.send(scene.log(curve(120), outcome="finished"))
        for at in ("here/train.jsonl", "elsewhere/train.jsonl"):
            earlier = scene.log(curve(77), at, outcome="killed")
            scene.is_unchanged_by(earlier)
            assert scene.verify(earlier).action == "verified"

    def test_a_settled_point_follows_the_provisional_one(self, scene: Scene) -> None:
        half = {"step": 3, "time": EPOCH + 30, "values": {"loss": 99.0}, "provisional": True}
        cut, whole = [*curve(2, clock=EPOCH), half], curve(4, clock=EPOCH)
        scene.send(scene.log(cut))
        assert scene.send(scene.log(whole)).action == "appended"
        scene.holds([*cut, *whole[2:]])
        assert scene.verify(scene.log(whole)).action == "verified"
        scene.is_unchanged_by(scene.log(cut))

    def test_a_finished_run_resumes_in_place_with_a_changed_parameter(self, scene: Scene) -> None:
        closing = {"step": 3, "values": {"loss": 50.0, "runtime": 9.0}, "closing": True}
        scene.send(scene.log([*curve(3), closing], params={"max_steps": 3}, outcome="finished"))
        resumed = scene.log(curve(6), params={"max_steps": 6}, outcome="finished")
        assert scene.send(resumed).action == "appended"
        scene.holds([*curve(3), closing, *curve(6)[3:]])
        run = scene.only_run()
        assert (float(str(run.params["max_steps"])), run.tags["logbridge.changed.max_steps"]) == (
            3,
            "6",
        )
        assert scene.verify(resumed).action == "verified"
        scene.is_unchanged_by(resumed.rename(scene.folder / "moved.jsonl"))

    def test_reading_more_adds_series_and_parameters(self, scene: Scene) -> None:
        scene.send(scene.log(curve(4)), include=["loss"])
        before = scene.only_run().series["loss"]
        richer = [{**row, "values": {**row["values"], "new": 1.0}} for row in curve(4)]
        log = scene.log(richer, params={"seed": 1})
        assert scene.send(log).action == "appended"
        scene.holds(richer)
        run = scene.only_run()
        assert (run.series["loss"], list(run.params)) == (before, ["seed"])
        assert [time for _, _, time in run.series["new"]] == [time for _, _, time in before]
        scene.is_unchanged_by(log, include=["lr"])
        assert scene.verify(log, include=["lr"]).action == "verified"

    def test_new_labels_update_the_run_and_then_stay(self, scene: Scene) -> None:
        log = scene.log(curve(3), outcome="finished")
        scene.send(log)
        result = scene.send(log, name="better", tags={"team": "vision"}, status="failed")
        assert (result.action, result.name) == ("updated", "better")
        scene.is_unchanged_by(log, name="better", tags={"team": "vision"}, status="failed")
        scene.is_unchanged_by(log)
        scene.send(log, tags={"team": "speech"})
        run = scene.only_run()
        assert (run.name, run.tags["team"], run.failed) == ("better", "speech", True)
        scene.holds(curve(3))

    def test_stored_points_never_change_but_can_be_replaced(self, scene: Scene) -> None:
        rollback = [*curve(4), *curve(5, fork=2)[2:]]
        log = scene.log(rollback)
        scene.send(log)
        for options in ({"rename": {"loss": "cost"}}, {"on_restart": "last"}):
            result = scene.send(log, **options)
            assert (result.action, scene.writes) == ("failed", 0)
            assert "--replace" in str(result.message)
        assert "at step 3" in str(result.message)
        scene.holds(rollback)
        assert scene.send(log, on_restart="last", replace=True).action == "replaced"
        assert points_in(scene.only_run()) == points_of(curve(5, fork=2))
        scene.is_unchanged_by(log, on_restart="last")

    def test_a_dry_run_writes_nothing(self, scene: Scene) -> None:
        result = scene.send(scene.log(curve(3)), dry_run=True)
        assert (result.action, result.written, scene.writes) == ("created", 6, 0)
        scene.send(scene.log(curve(3)))
        result = scene.send(scene.log(curve(4)), dry_run=True)
        assert (result.action, result.written, scene.writes) == ("appended", 2, 0)
        scene.holds(curve(3))
