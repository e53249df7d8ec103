"""The events that the sink writes, as serialized protocol buffers."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.types_pb2 import DT_STRING
from tensorboard.plugins.hparams import api_pb2
from tensorboard.plugins.hparams.plugin_data_pb2 import HParamsPluginData

from logbridge.events import Outcome, ParamValue
from logbridge.sinks import Sample

SESSION_START = "_hparams_/session_start_info"
SESSION_END = "_hparams_/session_end_info"
ABOUT = "logbridge/about"

_STATUS = {"finished": api_pb2.STATUS_SUCCESS, "failed": api_pb2.STATUS_FAILURE}


def header(time: float) -> bytes:
    """Without it, the Python loader drops points whenever a step goes back."""
    return _serialized(Event(wall_time=time, file_version="brain.Event:2"))


def scalars(samples: Iterable[Sample]) -> Iterator[bytes]:
    """`simple_value`, because the default loader does not list float64 tensors at all."""
    # Refilling the last event with the same names is several times faster than making one.
    blanks: dict[tuple[str, ...], tuple[Any, list[Any]]] = {}
    for time, step, values in samples:
        if (names := tuple(values)) not in blanks:
            event = Event()
            blanks[names] = event, [event.summary.value.add(tag=name) for name in names]
        event, slots = blanks[names]
        event.wall_time, event.step = time, step
        for slot, value in zip(slots, values.values(), strict=True):
            slot.simple_value = value
        yield event.SerializeToString()


def session_start(time: float, params: Mapping[str, ParamValue]) -> bytes:
    data = HParamsPluginData()
    data.session_start_info.start_time_secs = time
    for name, value in params.items():
        kind = {bool: "bool_value", str: "string_value"}.get(type(value), "number_value")
        setattr(data.session_start_info.hparams[name], kind, value)
    return _hparams(SESSION_START, time, data)


def session_end(time: float, outcome: Outcome | None) -> bytes | None:
    """Only a known finish or crash has one: the first such record is final."""
    if outcome not in _STATUS:
        return None
    data = HParamsPluginData()
    data.session_end_info.status = _STATUS[outcome]
    data.session_end_info.end_time_secs = time
    return _hparams(SESSION_END, time, data)


def about(time: float, tags: Mapping[str, str]) -> bytes:
    """The tags, for the Text tab. Indented, so that no Markdown in them is rendered."""
    text = "\n".join(f"{key}: {value}" for key, value in sorted(tags.items()))
    event = Event(wall_time=time)
    value = event.summary.value.add(tag=ABOUT)
    value.metadata.plugin_data.plugin_name = "text"
    value.tensor.dtype = DT_STRING
    value.tensor.string_val.append("\n".join(f"    {line}" for line in text.splitlines()).encode())
    return _serialized(event)


def parse(payload: bytes) -> Any:
    return Event.FromString(payload)


def session_tag(payload: bytes) -> str | None:
    """Which hparams record this is, if it is one."""
    if b"_hparams_/" not in payload:
        return None
    tags = (value.tag for value in parse(payload).summary.value)
    return next((tag for tag in tags if tag in (SESSION_START, SESSION_END)), None)


def _hparams(tag: str, time: float, data: Any) -> bytes:
    event = Event(wall_time=time)
    plugin = event.summary.value.add(tag=tag).metadata.plugin_data
    plugin.plugin_name = "hparams"
    plugin.content = data.SerializeToString(deterministic=True)
    return _serialized(event)


def _serialized(event: Any) -> bytes:
    payload: bytes = event.SerializeToString()
    return payload
