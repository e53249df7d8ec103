"""Which bundles must be imported in order, by one worker after another or by one shard.

Two logs can be the same run only if they open alike or carry the same id. What the tracker ends up
with then depends on their order, as it does for a parent and the runs nested in it. So such logs
form a family, whose order is the same however the job is spread. All others are independent.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from logbridge import registry
from logbridge.assembly.draft import collect
from logbridge.assembly.history import digest
from logbridge.assembly.identity import opening_key
from logbridge.discovery.bundles import Bundle
from logbridge.events import Event, Row, Start
from logbridge.options import Options
from logbridge.sources import Log

_OPENING_ROWS = 8
_MAX_NESTING = 100


class Kin(NamedTuple):
    keys: tuple[str, ...] = ()
    id: str | None = None
    parent: str | None = None


def kin_of(bundle: Bundle, options: Options) -> Kin:
    """It decodes only the opening of each file."""
    keys, id, parent = set(), None, None
    for found in bundle.logs:
        with suppress(Exception):  # the import itself will say what is wrong
            source = registry.source(found.format, options)
            events = source.decode(Log(found.location, options, part=found.part))
            for draft in collect(_opening(events, ends_at_id=found.part is not None)):
                if draft.first_row:
                    keys.add(opening_key(draft.first_row))
                if draft.start.id:
                    id = digest("id", draft.start.id)
                    parent = draft.start.parent and digest("id", draft.start.parent)
                    keys.update(filter(None, (id, parent)))
    first = bundle.logs[0]
    # No whole path: shards may see the tree under different mount points.
    fallback = digest(first.location.parent.name, first.location.name, first.part)
    return Kin(tuple(sorted(keys)) or (fallback,), id, parent)


def _opening(events: Iterable[Event], ends_at_id: bool) -> Iterator[Event]:
    rows = 0
    for event in events:
        yield event
        rows += isinstance(event, Row)
        if rows >= _OPENING_ROWS or (ends_at_id and isinstance(event, Start) and event.id):
            return


def families(kins: Sequence[Kin], shard: tuple[int, int] | None) -> list[list[int]]:
    """The numbers of this shard's bundles, by family. Parents come first, then the walk's order."""
    above: dict[str, str] = {}

    def least(key: str) -> str:
        while (higher := above.get(key, key)) != key:
            above[key], key = above.get(higher, higher), higher
        return key

    for kin in kins:
        roots = {least(key) for key in kin.keys}
        above |= dict.fromkeys(roots - {min(roots, default="")}, min(roots, default=""))

    parents = {kin.id: kin.parent for kin in kins if kin.parent}

    def depth(number: int) -> int:
        parent, levels = kins[number].parent, 0
        while parent and levels < _MAX_NESTING:
            parent, levels = parents.get(parent), levels + 1
        return levels

    members: defaultdict[str, list[int]] = defaultdict(list)
    for number in sorted(range(len(kins)), key=depth):
        keys = kins[number].keys
        members[least(keys[0]) if keys else ""].append(number)
    return [numbers for key, numbers in members.items() if is_in_shard(key, shard)]


def is_in_shard(key: str, shard: tuple[int, int] | None) -> bool:
    return shard is None or int(digest("shard", key), 16) % shard[1] == shard[0] - 1
