"""The records in a `.wandb` file, as far as it is intact."""

from collections.abc import Iterator
from typing import Any

from logbridge.errors import InputError
from logbridge.events import Note
from logbridge.sources import Log
from logbridge_adapters import _wandb_file
from logbridge_adapters._tfrecord import CorruptRecord, TornRecord
from logbridge_adapters._wandb_schema import record_class

_NEWEST_VERSION = 1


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
            yield from map(record_class().FromString, _wandb_file.records(stream))
    except TornRecord:
        yield Note("the file ends inside a record, which was left out")
    except CorruptRecord as error:
        text = f"the file is damaged at byte {error.offset:,}; the rest of it was skipped"
        yield Note(text, warning=True)
    except DecodeError:
        yield Note("a record cannot be decoded; the rest of the file was skipped", warning=True)
