"""Every fixture is recognised as its own format, among all formats, and decodes as expected."""

import shutil
from datetime import UTC

import pytest

import logbridge
from fixture_logs import CASES, FIXTURES, case_id, expected, points
from logbridge import registry

IN_UTC = logbridge.Options(timezone=UTC)


@pytest.mark.parametrize("case", CASES, ids=case_id)
def test_decodes_as_expected(case):
    runs = logbridge.read(case, options=IN_UTC)
    for run, wanted in zip(runs, expected(case), strict=True):
        assert run.format == wanted.get("format", case.parent.name)
        assert points(run) == {
            name: [[step, repr(float(value))] for step, value in series]
            for name, series in wanted["series"].items()
        }
        assert wanted.get("params", {}).items() <= run.params.items()
        for field in wanted.keys() & {"outcome", "time_kind", "name"}:
            assert getattr(run, field) == wanted[field]
        if "first_time" in wanted:
            first = min(series.times[0] for series in run.series.values())
            assert first == pytest.approx(wanted["first_time"], abs=0.01)


@pytest.mark.parametrize("case", [case for case in CASES if case.is_file()], ids=case_id)
def test_is_recognised_by_content_under_any_name(case, tmp_path):
    copy = shutil.copy(case, tmp_path / "copy")
    formats = [run.format for run in logbridge.read(copy)]
    assert formats == [run.format for run in logbridge.read(case)]


@pytest.mark.parametrize("case", sorted(FIXTURES.glob("not-logs/*")), ids=case_id)
def test_other_files_give_no_run(case):
    with pytest.raises(logbridge.InputError):
        logbridge.read(case)


def test_every_format_has_a_fixture():
    for_files = {name for name, source in registry.sources().items() if not source.schemes}
    assert for_files <= {case.parent.name for case in CASES}
