"""The text that a run was read from. It identifies the run even once it is read differently."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from logbridge.assembly.history import digest
from logbridge.locations import Location
from logbridge.reading.log import CHUNK_BYTES, Extent, Log


@dataclass(frozen=True)
class Text:
    location: Location
    reading: str
    """A digest of its address, of which of its runs is meant, and of the options that decode it."""
    extent: Extent

    @classmethod
    def of(cls, log: Log, *which_run: object) -> "Text | None":
        address, options = log.location.address(), log.options
        if not (address and log.extent):
            return None
        reading = digest(address, options.format, options.formats or None, *which_run, length=8)
        return cls(log.location, reading, log.extent)

    @property
    def key(self) -> str:
        return self._key(self.extent)

    def openings_among(self, keys: Iterable[str]) -> set[str]:
        """The keys of this very text, as it is now or as it was before it grew."""
        own = {key for key in keys if key.startswith(f"{self.reading}.")}
        sizes = sorted({size for key in own if (size := int(key.split(".")[1])) < self.extent.size})
        return own & {self.key, *map(self._key, self._extents(sizes) if sizes else ())}

    def _key(self, extent: Extent) -> str:
        return f"{self.reading}.{extent.size}.{extent.checksum:08x}"

    def _extents(self, sizes: Iterable[int]) -> Iterator[Extent]:
        extent = Extent()
        with suppress(OSError), Log(self.location).open() as stream:  # it may be gone by now
            for size in sizes:
                while chunk := stream.read(min(CHUNK_BYTES, size - extent.size)):
                    extent = extent.after(chunk)
                yield extent
