"""`trainer_state.json`: how it ended, its folder, and its siblings."""

import json
from pathlib import Path

import pytest

import logbridge
from logbridge import registry

SUMMARY = {"step": 30, "total_flos": 1e9, "train_loss": 1.5, "train_runtime": 60.0}


def history(last=30):
    return [{"step": step, "loss": 30 / step} for step in range(10, last + 1, 10)]


def save(path, entries, **fields):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    state = {"global_step": entries[-1]["step"], "log_history": entries, "max_steps": 30}
    path.write_text(json.dumps(state | fields, indent=2, sort_keys=True))
    return path


def read(entries, **fields):
    [run] = logbridge.read(save("trainer_state.json", entries, **fields))
    return run


STOPPED_EARLY = {"TrainerControl": {"args": {"should_training_stop": True}}}


@pytest.mark.parametrize(
    ("entries", "fields", "outcome"),
    [
        (history(20), {}, "killed"),
        (history(20), {"stateful_callbacks": STOPPED_EARLY}, None),
        (history(), {}, None),
        ([*history(), SUMMARY], {}, "finished"),
        ([*history(), SUMMARY, {"step": 30, "eval_loss": 1.0}], {}, "finished"),
        ([*history(), SUMMARY, {"step": 40, "loss": 0.5}], {"max_steps": 90}, "killed"),
        ([*history(20), {"step": 20, "train_loss": 1.0, "train_runtime": 2.0}], {}, "killed"),
    ],
    ids=[
        "checkpoint",
        "early stop",
        "last checkpoint",
        "summary",
        "evaluated afterwards",
        "trained further",
        "evaluated on the training set",
    ],
)
def test_outcome(entries, fields, outcome):
    assert read(entries, **fields).outcome == outcome


def test_a_cut_file_gives_whole_entries_and_never_claims_to_have_finished():
    entries = [*history(), {"step": 30, "train_loss": 1.0, "train_runtime": 2.0}]
    text = save("whole.json", [*entries[:1], entries[3] | {"step": 10}, *entries[1:3]]).read_text()
    for size in range(text.index("}") + 1, len(text)):
        Path("cut.json").write_text(text[:size])
        [run] = logbridge.read("cut.json")
        loss = [point[:2] for point in run.series["loss"]]
        assert loss == [(10, 3.0), (20, 1.5), (30, 1.0)][: len(loss)]
        assert run.outcome != "finished", size


def test_rows_are_spread_over_the_runtime_unless_each_has_its_own():
    spread = read([*history(), SUMMARY])
    assert [time - spread.start for time in spread.series["loss"].times] == [20, 40, 60]
    timed = read([row | {"train_runtime": row["step"] ** 2} for row in history()])
    assert [round(time - timed.start) for time in timed.series["loss"].times] == [100, 400, 900]


def test_progress_is_no_parameter_and_siblings_are():
    save("qlora/checkpoint-30/trainer_state.json", history())
    Path("qlora/checkpoint-30/config.json").write_text('{"n_layer": 2, "id2label": {"0": "a"}}')
    Path("qlora/adapter_config.json").write_text('{"r": 8}')
    save("qlora/trainer_state.json", [*history(), SUMMARY], best_metric=0.5)
    [run] = logbridge.read("qlora")
    assert (run.name, run.outcome) == ("qlora", "finished")
    assert run.params == {"n_layer": 2, "r": 8, "max_steps": 30}


def test_a_reused_folder_holds_two_runs():
    save("out/checkpoint-30/trainer_state.json", history())
    save("out/checkpoint-10/trainer_state.json", [{"step": 10, "loss": 7.0}])
    assert sorted(len(run.series["loss"]) for run in logbridge.read("out")) == [1, 3]


def test_an_entry_without_a_step_is_a_warning():
    run = read([{"loss": 9.0}, *history()])
    assert len(run.series["loss"]) == 3
    assert [note.warning for note in run.notes] == [True]


@pytest.mark.parametrize("format", ["hf-trainer-state", "hf-console"])
@pytest.mark.parametrize(
    ("tracker", "name", "native"),
    [
        ("mlflow", "eval_recall@5", "eval_recall_5"),
        ("tensorboard", "eval_g0_loss", "eval/g0_loss"),
        ("tensorboard", "train_loss", "train/train_loss"),
        ("wandb", "test_f1", "test/f1"),
        ("wandb", "epoch", "train/epoch"),
        ("wandb", "train_loss", "train_loss"),
    ],
)
def test_native_names(format, tracker, name, native):
    assert registry.source(format).native(tracker, name) == (native, 0)
