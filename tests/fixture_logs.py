"""The sample logs: `fixtures/<format>/<case>`, each beside `<case>.expected.json`.

A case is a file or a folder. Its expectation is a list with one object for each run, which holds
`series` (every name, with all its `[step, value]` points) and any of `params` (a subset),
`outcome`, `time_kind`, `first_time` (with clocks read as UTC), `name` and `format`.
"""

import json
from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"
CASES = sorted(
    path.with_name(path.name.removesuffix(".expected.json"))
    for path in FIXTURES.glob("*/*.expected.json")
)


def case_id(case):
    return f"{case.parent.name}/{case.name}"


def expected(case):
    return json.loads(case.with_name(f"{case.name}.expected.json").read_text(encoding="utf-8"))


def points(run):
    """Each series as [step, value] pairs that compare equal, NaN included."""
    return {
        name: [[step, repr(value)] for step, value, _ in series]
        for name, series in run.series.items()
    }
