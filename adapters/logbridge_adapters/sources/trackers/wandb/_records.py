"""The records in a `.wandb` file. W&B's package is an extra, so their fields are listed here."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from logbridge.errors import InputError
from logbridge.events import Note
from logbridge.sources import Log
from logbridge_adapters import _wandb_file
from logbridge_adapters._tfrecord import CorruptRecord, TornRecord

_NEWEST_VERSION = 1

# Each field is `number name type`, with `*` if it repeats. Text is bytes: it may not be UTF-8.
_SCHEMA = {
    "Record": "2 history History, 3 summary Changes, 4 output bytes, 5 config Changes, "
    "7 stats bytes, 8 artifact bytes, 12 metric Metric, 13 output_raw bytes, 17 run Run, "
    "18 exit Exit, 27 output_logger bytes",
    "History": "1 item Item*, 2 step Step",
    "Step": "1 num int64",
    "Item": "1 key bytes, 2 nested_key bytes*, 4 boolean bool, 5 integer sint64, 6 number double, "
    "7 text bytes, 8 json bytes, 16 value_json bytes",
    "Changes": "1 update Setting*, 2 remove Setting*",
    "Setting": "1 key bytes, 2 nested_key bytes*, 16 value_json bytes",
    "Metric": "1 name bytes, 2 glob_name bytes, 4 step_metric bytes",
    "Run": "1 run_id bytes, 3 project bytes, 4 config Changes, 6 run_group bytes, "
    "7 job_type bytes, 8 display_name bytes, 9 notes bytes, 10 tags bytes*, 12 sweep_id bytes, "
    "17 start_time Time",
    "Time": "1 seconds int64, 2 nanos int32",
    "Exit": "1 exit_code int32, 2 runtime int32, 3 not_complete bool",
}


def records(log: Log) -> Iterator[Any]:
    """Each record, and a `Note` where some were lost."""
    from google.protobuf.message import DecodeError

    if not log.head_bytes.startswith(_wandb_file.MAGIC):
        yield Note(f"{log.location.name} does not begin as a .wandb file does", warning=True)
        return
    if (version := sum(log.head_bytes[len(_wandb_file.MAGIC) :][:1])) > _NEWEST_VERSION:
        raise InputError(f"it is a .wandb file of version {version}; upgrade logbridge")
    try:
        with log.open() as stream:
            yield from map(_record_class().FromString, _wandb_file.records(stream))
    except TornRecord:
        yield Note("the file ends inside a record, which was left out")
    except CorruptRecord as error:
        text = f"the file is damaged at byte {error.offset:,}; the rest of it was skipped"
        yield Note(text, warning=True)
    except DecodeError:
        yield Note("a record cannot be decoded; the rest of the file was skipped", warning=True)


@cache
def _record_class() -> Any:
    from google.protobuf import descriptor_pb2, message_factory

    file = descriptor_pb2.FileDescriptorProto(name="wandb.proto")
    for message_name, fields in _SCHEMA.items():
        message = file.message_type.add(name=message_name)
        for number, name, kind in map(str.split, fields.split(",")):
            label = "LABEL_REPEATED" if kind.endswith("*") else "LABEL_OPTIONAL"
            kind = kind.rstrip("*")
            typed = {"type_name": kind} if kind in _SCHEMA else {"type": f"TYPE_{kind.upper()}"}
            message.field.add(name=name, number=int(number), label=label, **typed)
    return message_factory.GetMessages([file])["Record"]
