"""A few of the fuzzer's tries: a damaged file is read or refused, and is never a fault of ours."""

from random import Random

from fixture_logs import CASES
from properties import mutations
from properties.samples import EXAMPLES, over, seeded


def damage(subjects, random):
    for subject in subjects:
        subject.try_with(mutations.mutated(subject.file.read_bytes(), random))


@over(CASES)
def test_a_damaged_log_is_imported_once_or_refused(case):
    random = seeded(case)
    damage(random.choices(mutations.subjects_of(case), k=EXAMPLES // 2), random)


def test_damaged_archives_and_options_are_used_or_refused():
    damage(mutations.other_subjects() * EXAMPLES, Random(0))
