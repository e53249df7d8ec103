"""A run as one tracker can hold it."""

import io
import json
import math
from array import array
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import islice

from logbridge import registry
from logbridge._version import __version__
from logbridge.assembly.history import digest
from logbridge.assembly.launch_keys import are_the_same_launches, file_keys
from logbridge.assembly.notes import Notes, listed
from logbridge.assembly.params import storable
from logbridge.errors import InputError
from logbridge.events import Attachment, Note, ParamValue
from logbridge.options import Options
from logbridge.run import Run, Series, rises
from logbridge.sinks import Limits
from logbridge.sync.names import legal_names
from logbridge.sync.record import Record

_FLOAT32_MAX = 3.4028234663852886e38


class Plan:
    def __init__(self, run: Run, tracker: str, limits: Limits, options: Options) -> None:
        self.run, self.limits = run, limits
        self.identity = run._identity
        self.notes = Notes(run.notes)
        self.attachments = list(run.attachments)
        self.naming = self.identity.naming
        self.loose = dict(self.identity.loose)
        series = self._native(tracker, options) if options.names == "native" else run.series
        names = self._legal("series", series, limits.reserved_names)
        self.series = {names[name]: _told_apart(one) for name, one in series.items()}
        self.params = self._params()
        self._tag_names = self._legal("tags", run.tags)
        self.tags = {self._tag_names[key]: self.fit_tag(text) for key, text in run.tags.items()}
        self._note_lost_values()

    @cached_property
    def digest(self) -> str:
        """Of every point's name, step and value. Times are left out, as they may be made up."""
        ordered = sorted(self.series.items())
        columns = ((name, memoryview(one.steps), memoryview(one.values)) for name, one in ordered)
        return digest(*(part for column in columns for part in column))

    @cached_property
    def params_digest(self) -> str:
        return digest(
            sorted((name, str(value)) for name, value in self.run.params.items()), length=8
        )

    @property
    def asked_tags(self) -> dict[str, str]:
        keys = (self._tag_names[key] for key in self.run._asked.tags)
        return {key: self.tags[key] for key in keys}

    def is_read_like(self, record: Record) -> bool:
        return (record.format, record.decoding) == (self.run.format, self.identity.decoding)

    def has_the_options_of(self, record: Record) -> bool:
        return (record.decoding, record.naming) == (self.identity.decoding, self.naming)

    def shares_a_launch_with(self, record: Record) -> bool:
        """Both were read from one launch in one file, perhaps as a twin of another file."""
        return bool(are_the_same_launches(self.identity.launches, record.launches))

    def is_among_the_files_of(self, record: Record) -> bool:
        """A first row alone does not show it, since a twin's can be the same."""
        return file_keys(self.identity.launches) <= file_keys(record.launches)

    def is_mixed_with(self, record: Record) -> bool:
        """Whether files of several formats are involved, each with its own names and rounding."""
        return record.mixed or self.identity.mixed or record.format != self.run.format

    def has_a_file_unknown_to(self, record: Record) -> bool:
        return not set(self.identity.openings) <= set(record.keys)

    def provenance(self, with_times: bool) -> dict[str, str]:
        """Where the run came from, and what was done to it on the way."""
        run = self.run
        tags = {
            "source": run.source,
            "format": run.format,
            "version": __version__,
            "steps_from": run.steps_from,
            "notes": "\n".join(map(str, self.notes)) or "none",
        }
        if with_times:
            tags |= {"time_kind": run.time_kind, "times_from": run.times_from}
        return {f"logbridge.{key}": self.fit_tag(text) for key, text in tags.items()}

    def fit_tag(self, text: str) -> str:
        return self._fit(storable(text), self.limits.tag_length)

    def _fit(self, text: str, length: int) -> str:
        if len(text) <= length:
            return text
        self.notes.add(Note(f"a parameter or tag was cut to the tracker's {length:,} characters"))
        return text[: length - 3] + "..."

    def _native(self, tracker: str, options: Options) -> Mapping[str, Series]:
        native = registry.source(self.run.format, options).native
        if native is None:
            self.notes.add(Note(f"{self.run.format} has no other native names than its own"))
            return self.run.series
        series = {}
        first = min((one.steps[0] for one in self.run.series.values()), default=0)
        for name, one in self.run.series.items():
            renamed, offset = (
                (name, 0) if name in options.rename.values() else native(tracker, name)
            )
            offset = max(offset, -first) if first >= 0 else offset  # it may count from 0 already
            if renamed in series:
                raise InputError(f"--names native would make two series one, {renamed!r}")
            steps = array("q", (step + offset for step in one.steps)) if offset else one.steps
            series[renamed] = replace(one, steps=steps)
            if offset:
                self.loose = {step + offset: n for step, n in self.identity.loose.items()}
            if renamed != name:
                self.naming = f"{self.identity.naming}native"
        self.notes.add(Note("names and steps are those of the framework's own integration"))
        return series

    def _legal(
        self, kind: str, named: Mapping[str, object], reserved: str | None = None
    ) -> dict[str, str]:
        names = legal_names(named, self.limits, reserved)
        if changed := [f"{old} to {new}" for old, new in names.items() if old != new]:
            self.notes.add(Note(f"{kind} were renamed for the tracker: {listed(changed)}"))
        return names

    def _params(self) -> dict[str, ParamValue]:
        names = self._legal("parameters", self.run.params)
        params = {
            names[name]: self._fit(value, self.limits.param_length)
            if isinstance(value, str)
            else value
            for name, value in islice(self.run.params.items(), self.limits.param_count)
        }
        if excess := len(self.run.params) - len(params):
            data = json.dumps(self.run.params, indent=1).encode()
            self.attachments.append(Attachment("parameters.json", lambda: io.BytesIO(data)))
            text = (
                f"the tracker takes {len(params):,} parameters; the other {excess:,} are only in "
                "the attached parameters.json"
            )
            self.notes.add(Note(text))
        return params

    def _note_lost_values(self) -> None:
        if self.limits.infinity < math.inf:
            count = sum(
                one.values.count(math.inf) + one.values.count(-math.inf)
                for one in self.series.values()
                if not math.isfinite(sum(one.values))
            )
            if count:
                text = "the tracker stores an infinite value as its largest number"
                self.notes.add(Note(text, count=count))
        elif self.limits.float32:
            huge = [
                name
                for name, one in self.series.items()
                if not sum(map(abs, one.values)) <= _FLOAT32_MAX
                and any(_FLOAT32_MAX < abs(value) < math.inf for value in one.values)
            ]
            if huge:
                self.notes.add(Note(f"values beyond float32 became infinite in {listed(huge)}"))


def _told_apart(series: Series) -> Series:
    """Some trackers merge points with equal step, value and millisecond: move such a twin on."""
    if rises(series.steps):
        return series
    latest: dict[tuple[int, str], float] = {}
    times = array("d")
    for step, value, time in series:
        earlier = latest.get((step, repr(value)))
        times.append(
            time if earlier is None or abs(time - earlier) > 1 else max(time, earlier + 0.001)
        )
        latest[step, repr(value)] = times[-1]
    return replace(series, times=times)
