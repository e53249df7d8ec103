"""The records in a `.wandb` file. W&B's package is an extra, so the fields in use are listed."""

from functools import cache
from typing import Any

# Each field is `number name type`, with `*` if it repeats. Text is bytes: it may not be UTF-8.
_SCHEMA = {
    "Record": "2 history History, 3 summary Changes, 4 output bytes, 5 config Changes, "
    "7 stats bytes, 8 artifact bytes, 12 metric Metric, 13 output_raw bytes, 17 run Run, "
    "6 files Files, 18 exit Exit, 27 output_logger bytes",
    "History": "1 item Item*, 2 step Step",
    "Step": "1 num int64",
    "Item": "1 key bytes, 2 nested_key bytes*, 4 boolean bool, 5 integer sint64, 6 number double, "
    "7 text bytes, 8 json bytes, 16 value_json bytes",
    "Changes": "1 update Setting*, 2 remove Setting*",
    "Setting": "1 key bytes, 2 nested_key bytes*, 16 value_json bytes",
    "Metric": "1 name bytes, 2 glob_name bytes, 4 step_metric bytes, 6 options Options",
    "Options": "2 hidden bool, 3 defined bool",
    "Files": "1 files File*",
    "File": "1 path bytes",
    "Run": "1 run_id bytes, 3 project bytes, 4 config Changes, 6 run_group bytes, "
    "7 job_type bytes, 8 display_name bytes, 9 notes bytes, 10 tags bytes*, 12 sweep_id bytes, "
    "2 entity bytes, 17 start_time Time, 24 resume bool",
    "Time": "1 seconds int64, 2 nanos int32",
    "Exit": "1 exit_code int32, 2 runtime int32, 3 not_complete bool",
}


@cache
def record_class() -> Any:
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
