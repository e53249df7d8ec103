"""Lines that open with a verdict, as in `[BEST] Epoch 3 loss 0.5`.

Such a line either stands in for the plain one, or quotes what another line has already said.
"""

from bisect import bisect_right
from collections.abc import Iterable

from logbridge.scanning import vocabulary
from logbridge.scanning.numbers import compiled
from logbridge_adapters.sources.console.generic._tracks import Track

_OF_ANOTHER_TIME = r"(?i)prev|final|test|so far|load|resum|restor"
_OPENING = r"[^\d:!\])|,]{1,50}+[:!\])|,]+[ *>-]*"


def without_mark(text: str) -> str:
    opening = compiled(_OPENING).match(text)
    if not opening or compiled(_OF_ANOTHER_TIME).search(opening[0]):
        return text
    is_mark = "best" in opening[0].lower() or vocabulary.is_remark(opening[0])
    return text[opening.end() :] if is_mark else text


def without_quotes(track: Track, tracks: Iterable[Track]) -> Track:
    if not track.marked:
        return track
    plain = [index for index in range(len(track)) if index not in track.marked]
    layouts = {_names(track, index) for index in plain}
    if not layouts:
        return track.take(())
    stand_ins = (
        index
        for index in (_new_counts(track) if track.counts else _alone(track, plain, tracks))
        if _names(track, index) in layouts
        if not index or track.line(index)[1] != track.line(index - 1)[1]
    )
    return track.take(sorted([*plain, *stand_ins]))


def _names(track: Track, index: int) -> tuple[tuple[str, str], ...]:
    return tuple((one.name, one.unit) for one in track.line(index)[0].values)


def _new_counts(track: Track) -> list[int]:
    counts = list(zip(*track.counts.values(), strict=True))
    found: list[int] = []
    before: tuple[float, ...] = ()
    for index, count in enumerate(counts):
        after = counts[index + 1] if index + 1 < len(counts) else ()
        is_repeated = count == after and index + 1 not in track.marked
        if index not in track.marked:
            before = count
        elif not is_repeated and (count > before or count < after <= before):
            found.append(index)
            before = count
    return found


def _alone(track: Track, plain: list[int], tracks: Iterable[Track]) -> list[int]:
    """Those with a new value, and with no plain line between the same two counters."""
    counted = sorted(place for other in tracks if other.counts for place in other.places)
    taken = {bisect_right(counted, track.places[index]) for index in plain}
    said = {track.line(index)[1][0] for index in plain}
    return [
        index
        for index in sorted(track.marked)
        if bisect_right(counted, track.places[index]) not in taken
        if track.line(index)[1][0] not in said
    ]
