"""`trainer_state.json`, which the Hugging Face Trainer saves with each checkpoint."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from logbridge.errors import InputError
from logbridge.events import End, Event, Note, Params, Row
from logbridge.reading.settings import sibling_params
from logbridge.reading.values import Numbers, as_number, as_step
from logbridge.sources import Confidence, Location, Log, Source
from logbridge_adapters.sources._transformers import native_name
from logbridge_adapters.sources.structured._tables.json import head_document, json_document

_SETTINGS = (
    "max_steps",
    "num_train_epochs",
    "train_batch_size",
    "logging_steps",
    "eval_steps",
    "save_steps",
    "trial_name",
    "trial_params",
)
_LABEL_MAPS = {"id2label", "label2id"}


def detect(log: Log) -> Confidence:
    state = head_document(log.head_text) if '"log_history"' in log.head_text else None
    ours = isinstance(state, dict) and isinstance(state.get("log_history"), list)
    return Confidence.CERTAIN if ours else Confidence.NONE


def decode(log: Log) -> Iterator[Event]:
    state, damage = json_document(log.text())
    if not isinstance(state, dict) or not isinstance(state.get("log_history"), list):
        raise InputError('it has no "log_history" list, so it is no Trainer state')
    if damage:
        yield damage
    yield from _model_settings(log.location.parent, state)
    yield Params({name: state[name] for name in _SETTINGS if state.get(name) is not None})

    numbers = Numbers()
    planned = as_step(state.get("max_steps")) or 0
    end: End | None = None
    clocked = False
    for entry in state["log_history"]:
        if not isinstance(entry, dict) or (step := as_step(entry.pop("step", None))) is None:
            yield Note("an entry of log_history has no step and was skipped", warning=True)
            continue
        values = numbers.of(entry)
        runtime = values.get("train_runtime")
        if "loss" in values:
            end = None
            clocked = runtime is not None  # counting tokens puts it on every training row
        # Evaluating on the training set gives a `train_runtime` too.
        elif "total_flos" in values or (runtime and step >= planned and not (end or damage)):
            end = End("finished", duration=runtime)
        elif not end:
            runtime = None
        yield Row(step, values, elapsed=runtime if clocked else None, closing=end is not None)
    yield from numbers.notes()
    if end:
        yield end
    elif _stopped_short(state, planned):
        yield End("killed")


def _stopped_short(state: Mapping[str, Any], planned: int) -> bool:
    control: Any = state
    for key in ("stateful_callbacks", "TrainerControl", "args", "should_training_stop"):
        control = control.get(key) if isinstance(control, dict) else None
    stopped_early_on_purpose = control is True
    reached = as_number(state.get("global_step"))
    return reached is not None and reached < planned and not stopped_early_on_purpose


def _model_settings(folder: Location, state: Mapping[str, Any]) -> Iterator[Event]:
    last_checkpoint = folder / f"checkpoint-{as_step(state.get('global_step'))}"
    for place in (last_checkpoint, folder):
        for event in sibling_params(place, "config.json", "adapter_config.json"):
            if isinstance(event, Params) and _LABEL_MAPS & event.values.keys():
                yield Note("the model's lists of labels were left out of the parameters")
                event = Params({k: v for k, v in event.values.items() if k not in _LABEL_MAPS})
            yield event


def run_folder(location: Location) -> Location | None:
    if re.fullmatch(r"(?:tmp-)?checkpoint-[\w-]+|last-checkpoint", location.parent.name):
        return location.parent.parent
    return location.parent if location.name.startswith("trainer_state.") else None


SOURCE = Source(
    name="hf-trainer-state",
    summary="Hugging Face Trainer's trainer_state.json",
    steps="each entry's `step`",
    times="`train_runtime`, if the run finished or counts tokens",
    detect=detect,
    decode=decode,
    own_names=("trainer_state.json",),
    folder=run_folder,
    native=native_name,
)
