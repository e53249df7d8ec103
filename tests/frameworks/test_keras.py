"""Keras's console gives the history that `fit` returns."""

import json

import pytest

from frameworks import live

pytestmark = live.needs("keras")

SCENARIOS = {"bar": [], "resumed-lines": ["--verbose", 2, "--initial-epoch", 2]}


@pytest.mark.parametrize("case", SCENARIOS)
def test_console_equals_the_history(case, tmp_path):
    console = live.train("keras", tmp_path, *SCENARIOS[case], buffered=case != "bar")
    printed = {
        name: [(epoch, float(f"{v:.4f}" if abs(v) > 1e-3 else f"{v:.4e}")) for epoch, v in points]
        for name, points in json.loads((tmp_path / "history.json").read_text()).items()
    }
    live.keep("keras-console", "keras", case, console, printed)
    assert live.read(console) == printed
