"""One event file's records, as neutral events."""

import io
import json
import re
import struct
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from google.protobuf.message import DecodeError
from tensorboard.compat.proto import event_pb2, types_pb2

from logbridge.events import End, Event, Note, Outcome, Params, Row, Start
from logbridge.sources import Log
from logbridge_adapters._tfrecord import BadRecord, CorruptRecord, TornRecord, records
from logbridge_adapters.sources.trackers._common import labels, left_out

_FLOAT = struct.Struct("<f")
# An event's time, its step unless that is 0, and a summary that ends in a float
_LONE_SCALAR = re.compile(rb"(?s)\x09.{8}((?:\x10[\x80-\xff]{0,8}[\0-\x7f])?)(\x2a.*).{4}")
_TIME_AND_VALUE = struct.Struct("<xdf")
_KINDS = {
    "image": "images",
    "histo": "histograms",
    "obsolete_old_style_histogram": "histograms",
    "audio": "audio clips",
    "text": "texts",
    "graph_def": "graphs",
    "meta_graph_def": "graphs",
    "graph_keras_model": "graphs",
    "tagged_run_metadata": "profiles",
    "pr_curves": "precision-recall curves",
    "images": "images",
    "histograms": "histograms",
}
# What Trainer logs as text. Its arguments win over the model's settings.
_SETTINGS_TAGS = ("model_config/text_summary", "args/text_summary")
_TRAINER_CLOSING_TAG = "train/total_flos"


def opens_with_an_event(head: bytes) -> bool:
    """Data sets use the same framing, so the first record has to be an event."""
    try:
        event = event_pb2.Event.FromString(next(records(io.BytesIO(head))))
    except TornRecord:  # longer than the head, but its length has the right checksum
        return head[12:13] == b"\x09"
    except (BadRecord, DecodeError):
        return False
    return bool(event.wall_time or event.file_version)


def read_events(
    log: Log, rename: Callable[[str], str] = str, validation: bool = False
) -> Iterator[Event]:
    reader = _Reader(rename, validation)
    damaged: list[int] = []
    with log.open() as stream:
        try:
            yield from reader.events(records(stream, damaged.append))
        except TornRecord:
            yield Note("an event file ends inside a record, which was left out")
        except CorruptRecord as error:
            place = f"{log.location.name} is damaged at byte {error.offset:,}"
            yield Note(f"{place}; the rest of it was skipped", warning=True)
    if damaged:
        text = f"a damaged record was skipped in {log.location.name}, first at byte {damaged[0]:,}"
        yield Note(text, count=len(damaged), warning=True)
    yield from reader.closing()


class _Reader:
    def __init__(self, rename: Callable[[str], str], validation: bool) -> None:
        self._rename, self._validation = rename, validation
        self._names: dict[str, str] = {}
        self._names_by_summary: dict[bytes, str] = {}
        self._plugins: dict[str, str] = {}
        """Only a tag's first value has to say what it is."""
        self._settings: dict[str, dict[str, object]] = {}
        self._left_out: Counter[str] = Counter()

    def events(self, payloads: Iterator[bytes]) -> Iterator[Event]:
        """Most records differ from an earlier one only in time, step and value: no parsing then."""
        names, validation = self._names_by_summary, self._validation
        step, step_field = 0, b""
        for payload in payloads:
            if (parts := _LONE_SCALAR.fullmatch(payload)) and (name := names.get(parts[2])):
                if parts[1] != step_field:
                    step_field = parts[1]
                    step = event_pb2.Event.FromString(step_field).step
                time, value = _TIME_AND_VALUE.unpack(payload[:9] + payload[-4:])
                yield Row(step, {name: value}, time or None, None, validation)
                continue
            try:
                yield from self._of_event(event_pb2.Event.FromString(payload))
            except DecodeError:
                yield Note("a record that is no event was skipped", warning=True)

    def closing(self) -> Iterator[Event]:
        yield from (Params(self._settings[tag]) for tag in _SETTINGS_TAGS if tag in self._settings)
        yield from left_out(self._left_out)
        if self._settings and _TRAINER_CLOSING_TAG in self._names:
            yield End("finished")

    def _of_event(self, event: Any) -> Iterator[Event]:
        kind = event.WhichOneof("what")
        if kind == "file_version" and event.wall_time:
            yield Start(time=event.wall_time)
        elif kind in _KINDS:
            self._left_out[_KINDS[kind]] += 1
        values: dict[str, float] = {}
        for value in event.summary.value:
            number = value.simple_value if value.HasField("simple_value") else self._tensor(value)
            if number is None:
                yield from self._of_other(value)
                continue
            if (name := self._names.get(value.tag) or self._new_name(value.tag)) in values:
                yield Row(event.step, values, event.wall_time or None, None, self._validation)
                values = {}
            values[name] = number
        if values:
            yield Row(event.step, values, event.wall_time or None, None, self._validation)

    def _new_name(self, tag: str) -> str:
        alone = event_pb2.Event(summary={"value": [{"tag": tag, "simple_value": 0}]})
        name = self._names[tag] = self._rename(tag)
        self._names_by_summary[alone.SerializeToString()[: -_FLOAT.size]] = name
        return name

    def _plugin(self, value: Any) -> str:
        if value.tag not in self._plugins:
            self._plugins[value.tag] = value.metadata.plugin_data.plugin_name
        return self._plugins[value.tag]

    def _tensor(self, value: Any) -> float | None:
        if self._plugin(value) not in ("scalars", "") or not value.HasField("tensor"):
            return None
        tensor = value.tensor
        if any(dimension.size != 1 for dimension in tensor.tensor_shape.dim):
            return None
        if tensor.dtype == types_pb2.DT_FLOAT and len(tensor.tensor_content) == _FLOAT.size:
            return float(_FLOAT.unpack(tensor.tensor_content)[0])
        from tensorboard.util.tensor_util import make_ndarray

        try:
            number = make_ndarray(tensor).item()
        except (TypeError, ValueError, KeyError):
            return None
        return float(number) if isinstance(number, int | float) else None

    def _of_other(self, value: Any) -> Iterator[Event]:
        plugin = self._plugin(value)
        if plugin == "hparams":
            yield from _hparams(value.metadata.plugin_data.content)
        elif value.tag in _SETTINGS_TAGS and (settings := _json_object(value.tensor.string_val)):
            self._settings[value.tag] = settings
        elif not value.tag.startswith("logbridge/"):
            self._left_out[_KINDS.get(plugin or value.WhichOneof("value"), "other summaries")] += 1


def _json_object(texts: list[bytes]) -> dict[str, object] | None:
    try:
        parsed = json.loads(b"".join(texts))
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def _hparams(content: bytes) -> Iterator[Event]:
    from tensorboard.plugins.hparams import api_pb2, plugin_data_pb2

    data = plugin_data_pb2.HParamsPluginData.FromString(content)
    if data.HasField("session_start_info"):
        start = data.session_start_info
        yield from labels({name: _plain(start.hparams[name]) for name in sorted(start.hparams)}, {})
    # PyTorch declares success, with no time, whenever it logs settings: often before step 1.
    elif (end := data.session_end_info).end_time_secs or end.status == api_pb2.STATUS_FAILURE:
        outcomes: dict[int, Outcome] = {
            api_pb2.STATUS_SUCCESS: "finished",
            api_pb2.STATUS_FAILURE: "failed",
        }
        yield End(outcomes.get(end.status), end.end_time_secs or None)


def _plain(value: Any) -> object:
    if value.HasField("number_value"):  # integers are stored as floats too
        number = value.number_value
        return int(number) if number.is_integer() and abs(number) <= 2**53 else number
    kind = value.WhichOneof("kind")
    return getattr(value, kind) if kind in ("string_value", "bool_value") else None
