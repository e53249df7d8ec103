"""XGBoost's console gives the history that `train` returns."""

import json

import pytest

from frameworks import live

pytestmark = live.needs("xgboost")


@pytest.mark.parametrize("every", [1, 10])
def test_console_equals_the_history(every, tmp_path):
    console = live.train("xgboost", tmp_path, "--every", every)
    printed = {
        name: [(n, round(value, 5)) for n, value in points if n % every == 0 or n == points[-1][0]]
        for name, points in json.loads((tmp_path / "history.json").read_text()).items()
    }
    live.keep("boosting-console", "xgboost-cpu", f"every-{every}", console, printed)
    assert live.read(console) == printed
