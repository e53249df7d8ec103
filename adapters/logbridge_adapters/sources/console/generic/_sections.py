"""Whether a line stands under a heading such as `Validation:`."""

import re
from collections.abc import Container, Sequence
from math import inf

from logbridge.scanning.labels import Labels
from logbridge.scanning.vocabulary import Phase, is_result, phase, words
from logbridge_adapters.sources.console.generic._tracks import Kind, Track


class Section:
    def __init__(self) -> None:
        self.phase: Phase = ""
        self._is_any_evaluation = False
        """Its heading is one such as `Evaluating...`, which names no data set."""
        self._has_reported = False
        """It has had a result, so the next step is training's again."""
        self._validated: set[str] = set()
        """The `loss` of a `val loss` in it."""
        self._latest: tuple[str, Phase, bool] = ("", "", False)
        """A message, and how things stood above it."""

    def see(self, message: str) -> None:
        """A second logging handler, or another process, says it again in the same section."""
        if message == self._latest[0]:
            self.phase, self._has_reported = self._latest[1:]
        self._latest = message, self.phase, self._has_reported

    def enter(self, text: str, *, is_heading: bool) -> None:
        data_set = phase(re.sub(r"(?i)eval\w*", "", text[:200]))
        self._open(phase(text) if is_heading else "", is_any_evaluation=not data_set)

    def take_heading(self, counted: Labels) -> Phase:
        """A line with a counter ends the section, and may be what the heading announced."""
        has_step = any(counter.role != "epoch" for counter in counted.counters)
        heading, self.phase = self.phase, ""
        return "" if self._has_reported and has_step else heading

    def of(self, found: Labels, first: str, known: Container[Kind]) -> Phase:
        """For a line whose first value has this name."""
        if not self.phase:
            return ""
        own = phase(first)
        if own:
            self._validated.add(words(first).partition(" ")[2])
        outside = Kind((), found.lead, first, "", None)
        is_plain_again = words(first) in self._validated and outside in known
        if first.lower().startswith("train") or own == "train" or is_plain_again:
            self.phase = ""
        # A name with a phase says more, and is the same if the heading is missing.
        says_more = self._is_any_evaluation and own
        return self.phase if found.values and not (found.values[0].group or says_more) else ""

    def after(self, found: Labels, *, is_bar: bool) -> None:
        if not found.values:
            return
        if not found.counters:
            self._has_reported |= bool(self.phase) and is_result(found.values[0].name)
        elif not is_bar and any(place.total for place in found.counters.values()):
            self._open(found.values[0].group, is_any_evaluation=True)  # `Test: [3/10]`, its sum
            self._has_reported = True

    def _open(self, said: Phase, *, is_any_evaluation: bool) -> None:
        self.phase, self._is_any_evaluation = unless_training(said), is_any_evaluation
        self._has_reported, self._validated = False, set()


def with_headed_passes(tracks: Sequence[Track]) -> list[Track]:
    """A loop beside training's is validation's, if each of its passes has such a heading."""
    loops = (one for one in tracks if one.has_loss and _batch_counts(one) and not one.headings)
    training = next((one.places[0] for one in loops if not one.validates), inf)
    return [_under_its_heading(one) if one.places[0] > training else one for one in tracks]


def _under_its_heading(track: Track) -> Track:
    counts, phases = _batch_counts(track), set(track.headings.values())
    if len(phases) != 1 or not counts or track.validates or _says_training(track):
        return track
    starts = {at for at in range(len(counts)) if not at or counts[at] < counts[at - 1]}
    if starts != track.headings.keys() or len(starts) == len(counts):
        return track
    return track.take(range(len(track)), track.kind._replace(section=phases.pop()))


def _says_training(track: Track) -> bool:
    labels = (track.kind.lead, track.kind.first_value, *(one.label for one in track.counts))
    return "train" in map(phase, labels)


def _batch_counts(track: Track) -> Sequence[float]:
    inner = (one for one in track.counts if one.role != "epoch" and track.totals[one][0])
    return next((track.counts[one] for one in inner), ())


def unless_training(said: Phase) -> Phase:
    return "" if said == "train" else said
