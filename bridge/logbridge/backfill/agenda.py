"""All the bundles of a job, found before the first is imported and kept on disk."""

import pickle
import tempfile
from array import array
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from logbridge.backfill.families import Kin, families, kin_of
from logbridge.backfill.pools import Pool
from logbridge.discovery.bundles import Bundle
from logbridge.options import Options

_BUNDLES_A_SURVEY = 16


class Agenda:
    def __init__(self, scratch: Path) -> None:
        # The file has no name, so only this process's own bundles are ever unpickled.
        self._file = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115
        self._offsets = array("q")

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, number: int) -> Bundle:
        self._file.seek(self._offsets[number])
        bundle: Bundle = pickle.load(self._file)
        return bundle

    def __iter__(self) -> Iterator[Bundle]:
        return map(self.__getitem__, range(len(self)))

    def add(self, bundle: Bundle) -> None:
        self._offsets.append(self._file.seek(0, 2))
        pickle.dump(bundle, self._file)

    def families(self, options: Options, pool: Pool | None) -> list[list[int]]:
        """The numbers of the bundles that this shard takes. Each list has to keep its order."""
        if len(self) == 1 and not options.shard:
            return [[0]]
        bundles = iter(self)
        shares = iter(lambda: list(islice(bundles, _BUNDLES_A_SURVEY)), [])
        survey = partial(_survey, options=options, spread=bool(pool or options.shard))
        kins = [kin for share in (pool.map if pool else map)(survey, shares) for kin in share]
        return families(kins, options.shard)

    def close(self) -> None:
        self._file.close()


def _survey(bundles: list[Bundle], options: Options, spread: bool) -> list[Kin]:
    """One process keeps the walk's order anyway, and has only to find a store's nested runs."""
    return [
        kin_of(bundle, options) if spread or bundle.logs[0].part is not None else Kin()
        for bundle in bundles
    ]
