"""A console log has a run for each launch, where a file that each launch appends to has one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from logbridge.assembly.launches import is_later_launch
from logbridge.assembly.notes import Notes
from logbridge.assembly.twins import with_keys_of
from logbridge.assembly.twinship import Twin, as_twin, goes_back
from logbridge.run import Run, Series


def held_by(main: Run, launches: Sequence[Run]) -> list[Run]:
    """Those whose points it has one after another. Reruns with one seed each need their own."""
    if not (goes_back(main) and any(is_later_launch(run._identity.part) for run in launches)):
        return []
    if whole := as_twin(as_one_run(launches), main):
        sizes = [sum(len(run.series.get(name, ())) for name in whole.names) for run in launches]
        if _lacks_none(whole, sizes):
            return list(launches)
    twins = [twin for launch in launches if (twin := as_twin(launch, main))]
    runs, sizes = [twin.run for twin in twins], [len(twin.moments) for twin in twins]
    whole = as_twin(as_one_run(runs), main) if len(runs) > 1 else None
    return runs if whole and _lacks_none(whole, sizes) else []


def _lacks_none(whole: Twin, sizes: Sequence[int]) -> bool:
    """Fewer points are without a counterpart than half of the shortest launch has."""
    return sum(sizes) - len(whole.moments) < min(sizes) / 2


def as_one_run(launches: Sequence[Run]) -> Run:
    first, last = launches[0], launches[-1]
    names = dict.fromkeys(name for run in launches for name in run.series)
    return replace(
        first,
        series={
            name: Series.of(chain.from_iterable(run.series.get(name, ()) for run in launches))
            for name in names
        },
        params={name: value for run in launches for name, value in run.params.items()},
        tags=last.tags,
        outcome=last.outcome,
        end=last.end,
        notes=list(Notes(note for run in launches for note in run.notes)),
        _identity=with_keys_of(launches),
    )
