"""Which logs are one run, and which are two."""

import gzip
import os

from logbridge.testing.scene import EPOCH, Cases, Scene, curve


class IdentityCases(Cases):
    def test_the_same_log_in_any_guise_writes_nothing(self, scene: Scene) -> None:
        log = scene.log(curve(5), params={"lr": 0.1}, outcome="finished")
        assert scene.send(log).action == "created"
        before = scene.only_run()
        scene.is_unchanged_by(log)

        compressed = scene.folder / "renamed.gz"
        compressed.write_bytes(gzip.compress(log.read_bytes()))
        os.utime(compressed, (EPOCH, EPOCH))
        scene.is_unchanged_by(compressed)
        pasted = scene.folder / "pasted.txt"
        pasted.write_text("".join(f"| {line} |\n" for line in log.read_text().splitlines()))
        scene.is_unchanged_by(pasted)
        assert scene.only_run() == before
        assert scene.verify(pasted).action == "verified"

    def test_another_run_at_the_same_path_is_new(self, scene: Scene) -> None:
        other = [{"step": 1, "values": {"loss": 7.0}}]
        scene.send(scene.log(curve(3)))
        assert scene.send(scene.log(other)).action == "created"
        scene.holds(curve(3), other)

    def test_runs_that_begin_alike_stay_apart(self, scene: Scene) -> None:
        logs = [curve(8), curve(8, fork=4), curve(6, fork=5), curve(10, fork=7)]
        for rows in logs:
            assert scene.send(scene.log(rows)).action == "created"
        scene.holds(*logs)

    def test_they_stay_apart_when_one_was_interrupted_in_the_shared_part(
        self, scene: Scene
    ) -> None:
        first = scene.log(curve(8), "a/train.jsonl")
        scene.kill(first, 6, batch_points=4)
        for at, rows in (("b/train.jsonl", curve(8, fork=6)), ("c/train.jsonl", curve(7, fork=6))):
            assert scene.send(scene.log(rows, at)).action != "appended"
        scene.send(first)
        scene.holds(curve(8), curve(8, fork=6))

    def test_a_finished_short_run_is_not_the_start_of_a_long_one(self, scene: Scene) -> None:
        scene.send(scene.log(curve(3), "short/train.jsonl", outcome="finished"))
        scene.send(scene.log(curve(9), "long/train.jsonl"))
        scene.send(scene.log(curve(2), "shorter/train.jsonl", outcome="finished"))
        scene.holds(curve(2), curve(3), curve(9))

    def test_the_same_numbers_with_other_parameters_are_two_runs(self, scene: Scene) -> None:
        logs = [scene.log(curve(3), f"{seed}/train.jsonl", {"seed": seed}) for seed in (1, 2)]
        assert [scene.send(log).action for log in logs * 2] == ["created"] * 2 + ["unchanged"] * 2
        assert sorted(str(run.params["seed"])[0] for run in scene.place.runs()) == ["1", "2"]

    def test_the_same_numbers_with_another_clock_are_two_runs(self, scene: Scene) -> None:
        scene.send(scene.log(curve(3, clock=EPOCH)))
        scene.send(scene.log(curve(3, clock=EPOCH + 3600)))
        scene.holds(curve(3), curve(3))

    def test_a_log_that_could_continue_several_runs_continues_none(self, scene: Scene) -> None:
        for seed in (1, 2):
            scene.send(scene.log(curve(3), f"{seed}/train.jsonl", {"seed": seed}))
        scene.is_unchanged_by(scene.log(curve(2), "early/train.jsonl"))
        result = scene.send(scene.log(curve(5), "late/train.jsonl"))
        assert any("begin like this log" in note for note in result.notes)
        scene.holds(curve(3), curve(3), curve(5))

    def test_an_id_decides(self, scene: Scene) -> None:
        log = scene.log(curve(3), outcome="finished")
        assert [scene.send(log, id=id).action for id in "aba"] == [
            "created",
            "created",
            "unchanged",
        ]
        assert scene.send(scene.log(curve(5), "far/train.jsonl"), id="b").action == "appended"
        scene.holds(curve(3), curve(5))

    def test_a_sources_own_id_decides(self, scene: Scene) -> None:
        scene.send(scene.log(curve(3), id="x", outcome="finished"))
        scene.send(scene.log(curve(3), id="y"))
        scene.send(scene.log(curve(5), "far/train.jsonl", id="x"))
        scene.holds(curve(3), curve(5))

    def test_a_run_that_the_user_deleted_stays_deleted(self, scene: Scene) -> None:
        log = scene.log(curve(3))
        scene.send(log)
        scene.place.delete_runs()
        if scene.place.remembers_deletions:
            result = scene.send(log)
            assert (result.action, result.ok, scene.writes) == ("skipped", True, 0)
            assert "--replace" in str(result.message)
            assert not scene.verify(log).ok
        assert scene.send(log, replace=scene.place.remembers_deletions).ok
        scene.is_unchanged_by(log)
        scene.holds(curve(3))
